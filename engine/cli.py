"""The `cranioface` command: its arguments. The work is in `commands`, imported late so that --help is quick."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from .. import __version__
from .anatomy.profile import Estimate
from .base import Refusal
from .fit.methods import DEFAULT_METHOD, METHODS

UNITS = ("mm", "cm", "m", "in")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def _estimate(text: str) -> Estimate:
    """A number, a range such as 30-45, or `unknown`."""
    if text.strip().lower() == "unknown":
        return None
    number = r"\s*(\d+(?:[.,]\d+)?)\s*"
    if not (match := re.fullmatch(rf"{number}(?:(?:-|\u2013|to){number})?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor a range such as 30-45")
    low, *high = (float(part.replace(",", ".")) for part in match.groups() if part)
    return (low, high[0]) if high else low


def _sex(text: str) -> str:
    return {"f": "female", "m": "male"}.get(text.lower(), text.lower())


def _add_face_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write to")
    parser.add_argument("--sex", type=_sex, choices=("female", "male", "unknown"), default="unknown")
    parser.add_argument("--age", type=_estimate, metavar="N", help="years, or a range such as 30-45")
    parser.add_argument("--bmi", type=_estimate, metavar="N", help="body mass index, or a range")
    parser.add_argument("--posture", type=str.lower, choices=("upright", "supine"), default="upright")
    parser.add_argument("--method", type=str.lower, choices=METHODS, default=DEFAULT_METHOD)
    parser.add_argument("--model", type=Path, metavar="FILE", help="a face model other than the bundled one")


def _add_units(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--units", type=str.lower, choices=UNITS, help="inferred from the size if left out")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="cranioface", description="Approximate a face from a skull.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    _add_face_options(commands.add_parser("demo", help="reconstruct the bundled synthetic skull"))

    reconstruct = commands.add_parser("reconstruct", help="make the face of a skull")
    reconstruct.add_argument("skull", type=Path, metavar="SKULL", help="STL, OBJ, PLY, glTF or VRML")
    reconstruct.add_argument("--landmarks", type=Path, metavar="FILE", help="found on the skull if left out")
    reconstruct.add_argument("--mandible", type=Path, metavar="FILE", help="a separate jaw, in the skull's coordinates")
    _add_units(reconstruct)
    _add_face_options(reconstruct)

    landmarks = commands.add_parser("landmarks", help="find the landmarks of a skull or a face scan")
    landmarks.add_argument("mesh", type=Path, metavar="MESH")
    landmarks.add_argument("--kind", type=str.lower, choices=("skull", "face"), required=True)
    landmarks.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help=".csv, .fcsv or .mrk.json")
    _add_units(landmarks)

    compare = commands.add_parser("compare", help="measure a reconstruction against the true skin")
    compare.add_argument("face", type=Path, metavar="FACE")
    compare.add_argument("true_skin", type=Path, metavar="TRUE_SKIN")
    _add_units(compare)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    from . import commands

    try:
        getattr(commands, arguments.command)(arguments)
    except Refusal as refusal:
        print(f"cranioface: {refusal}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
