"""Landmark files: CSV sheets and 3D Slicer's formats."""

from pathlib import Path

from ..anatomy.landmarks import Landmarks
from ..base import Refusal
from . import slicer
from .landmark_entries import Entry, LandmarkFile, System, gathered, point_in, rounded
from .output import write_text
from .reading import read_text
from .sheets import MM_PER_UNIT, parse_sheet, sheet_text

__all__ = ["LANDMARK_SUFFIXES", "LandmarkFile", "System", "read_landmarks", "write_landmarks"]

LANDMARK_SUFFIXES = (".csv", ".fcsv", ".mrk.json")

# Slicer's own table export heads the coordinates r, a, s or l, p, s.
_REQUIRED = {
    "name": ("name", "landmark", "landmarkname", "label"),
    "x": ("x", "r", "l"),
    "y": ("y", "a", "p"),
    "z": ("z", "s"),
}
_OPTIONAL = {"confidence": ("confidence",), "side": ("side",), "defined": ("defined",)}
_SYSTEMS: dict[str, System | None] = {"xyz": None, "ras": "RAS", "lps": "LPS"}
_NO_SIDE = ("", "m", "mid", "midline", "median", "-")


def read_landmarks(path: Path | str) -> LandmarkFile:
    path = Path(path)
    parsers = {".fcsv": slicer.parse_fcsv, ".json": slicer.parse_markups}
    parse = (dict.fromkeys((".csv", ".tsv", ".txt"), _parse_csv) | parsers).get(path.suffix.lower())
    if parse is None:
        raise Refusal(f"{path.name} is not a landmark file that can be read. Use {', '.join(LANDMARK_SUFFIXES)}.")
    return parse(read_text(path), path.name)


def write_landmarks(path: Path | str, landmarks: Landmarks, system: System = "LPS") -> None:
    """Writes points that are in their mesh's coordinates, which Slicer takes for LPS.

    `system` applies to Slicer's formats. A CSV states no system, so it holds the points as they are.
    """
    match Path(path).suffix.lower():
        case ".csv":
            text = _csv_text(landmarks)
        case ".fcsv":
            text = slicer.fcsv_text(landmarks, system)
        case ".json":
            text = slicer.markups_text(landmarks, system)
        case _:
            raise Refusal(f"Cannot tell the format of {Path(path).name}. End it in {', '.join(LANDMARK_SUFFIXES)}.")
    write_text(path, text)


def _parse_csv(text: str, file_name: str) -> LandmarkFile:
    sheet = parse_sheet(text, file_name, _REQUIRED, _OPTIONAL, ("x", "y", "z", "confidence"))
    axes = "".join(sheet.headings[axis] for axis in "xyz")
    if axes not in _SYSTEMS:
        raise Refusal(f"{file_name} heads its coordinates {', '.join(axes)}. Use x, y, z or r, a, s or l, p, s.")
    units = set(map(sheet.units.get, "xyz")) - {None}
    if len(units) > 1:
        raise Refusal(f"The coordinate columns of {file_name} have different units. Give all three in one unit.")
    entries = []
    for row in sheet.rows:
        if row["defined"] != "0" and (point := point_in(sheet, row, _SYSTEMS[axes])):
            name = row["name"] if row["side"].casefold() in _NO_SIDE else f"{row['name']} {row['side']}"
            confidence = sheet.number(row, "confidence")
            entries.append(Entry(f"line {row.line}", name, point, 1.0 if confidence is None else confidence))
    return LandmarkFile(gathered(file_name, entries), _SYSTEMS[axes], MM_PER_UNIT[str(units.pop())] if units else None)


def _csv_text(landmarks: Landmarks) -> str:
    rows = zip(landmarks.names, landmarks.points, landmarks.confidence, strict=True)
    body: list[list[str | float]] = [[name, *rounded([*point, confidence])] for name, point, confidence in rows]
    return sheet_text([["name", "x", "y", "z", "confidence"], *body])
