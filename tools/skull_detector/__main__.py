"""Rebuild the skull atlas and classifiers: `python -m tools.skull_detector [HEADS]`."""

import argparse
from pathlib import Path

from cranioface.engine.detect.skull_pose import CLASSIFIER_FILE
from cranioface.engine.model.atlas import ATLAS_FILE

from .build import build, study
from .classifiers import synthetic_examples
from .template import template_atlas


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.skull_detector", description=__doc__)
    parser.add_argument("heads", type=Path, nargs="?", default=Path("../shared/heads"))
    paths = sorted(parser.parse_args().heads.glob("openkbp-*/skull.ply"))
    if len(paths) < 20:
        parser.error("the atlas pools at least 20 skulls, from HEADS/openkbp-*/skull.ply")
    template = template_atlas()
    skulls = [study(template, path, seed) for seed, path in enumerate(paths)]
    atlas, classifiers = build(template, skulls, list(synthetic_examples(template)))
    atlas.write(ATLAS_FILE)
    classifiers.write(CLASSIFIER_FILE)


if __name__ == "__main__":
    main()
