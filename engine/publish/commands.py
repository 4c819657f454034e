"""The command line's share of publishing: the results of a fit with their report and solids, and `rebuild`."""

from argparse import Namespace
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..anatomy.depths import DEFAULT_TABLE, published_tables
from ..anatomy.landmarks import Landmarks
from ..anatomy.profile import Profile
from ..anatomy.size import MM_PER_UNIT
from ..base import Refusal, finished
from ..checks.restored import restored_bone
from ..fit.result import Reconstruction
from ..formats.recipe import BONES, Recipe, ct_entry, file_entry, model_entry, read_record
from ..formats.results import FACE, LANDMARKS, RECORD, RESTORED, case_record, write_results
from ..geometry.mesh import Mesh
from ..jaw.command import SEATED_JAW, Arranged
from ..jaw.hinge import JawPose
from ..model.face_model import FaceModel
from ..model.file import default_model, read_model
from ..portrait.sitter import Sitter
from .measured import OVERLAY, report_file
from .rebuild import check_files, confirm, fresh_fit, placed_bone
from .report import REPORT
from .solids import HEAD, SKULL, stl_files
from .subject import Subject

if TYPE_CHECKING:
    from ..volume.ct import CtRecord


def outputs(arguments: Namespace) -> list[Path]:
    """The files that the command will write. Refuses to write into a release pack."""
    if (arguments.output / OVERLAY).exists():
        raise Refusal(f"{arguments.output} is a release pack, which is never overwritten. Choose another place for -o.")
    names = [FACE, LANDMARKS, RECORD, RESTORED, *[REPORT] * arguments.report, *[HEAD, SKULL] * arguments.stl]
    names += [SEATED_JAW] * (bool(arguments.mandible) or vars(arguments).get("jaw_opening") is not None)
    return [arguments.output / name for name in names]


def recipe_from(
    arguments: Namespace,
    inputs: Mapping[str, Path],
    ct: "CtRecord | None",
    units: str,
    landmarks: Landmarks,
    profile: Profile,
    jaw: JawPose | None,
) -> Recipe:
    """Of a `reconstruct` command."""
    entries = {role: file_entry(path) for role, path in inputs.items() if not (ct and role == "skull")}
    entries = ({"skull": ct_entry(asdict(ct))} if ct else {}) | entries | {"model": model_entry(arguments.model)}
    for role in entries.keys() & BONES:
        entries[role]["to_case_mm"] = np.diag([*[MM_PER_UNIT[units]] * 3, 1.0]).tolist()
    if jaw and jaw.closing_degrees is None:
        entries["mandible"]["to_case_mm"] = jaw.matrix.tolist()
    elif jaw:
        entries["skull"]["jaw"] = {"motion_mm": jaw.matrix.tolist(), "closing_degrees": jaw.closing_degrees}
    scale = (
        "The scan's own size" if ct else f"In {units}, {'as stated' if arguments.units else 'inferred from the size'}"
    )
    placed_by = dict.fromkeys(landmarks.names, "Landmark file" if arguments.landmarks else "Detector")
    return Recipe(entries, scale, landmarks, placed_by, profile, arguments.method, arguments.posture)


def write_case(
    arguments: Namespace,
    record: Mapping[str, Any],
    fit: Reconstruction,
    bone: Mesh,
    model: FaceModel,
    jaw: Arranged | None = None,
) -> None:
    table = published_tables()[DEFAULT_TABLE]
    sitter = Sitter(fit.topology, fit.face.skin, fit.face.eyes, fit.eye_radius_mm)
    subject = Subject(record, fit, sitter, bone, table, table.group_for(Recipe.of(record).profile))
    extras = finished(report_file(subject)) if arguments.report else {}
    extras |= finished(stl_files(subject)) if arguments.stl else {}
    extras |= jaw.files() if jaw else {}
    *names, last = write_results(arguments.output, fit, record, restored_bone(bone, fit.bone, model), extras)
    print(*fit.notes, f"Wrote {', '.join(names)} and {last} to {arguments.output}", sep="\n")


def rebuild(arguments: Namespace) -> None:
    record = read_record(arguments.record)
    recipe, files = Recipe.of(record), vars(arguments)
    check_files(recipe, files)
    model = read_model(arguments.model) if arguments.model else default_model()
    bone = placed_bone(recipe, files)
    fit = finished(fresh_fit(recipe, bone, model))
    agreed = f"Rebuilt from a record: the hashes match, and the face agrees with it to {confirm(record, fit):.3f} mm."
    fit = replace(fit, notes=(*fit.notes, agreed))
    write_case(
        arguments, case_record(fit, recipe, arguments.case or record["case"], arguments.operator), fit, bone, model
    )
