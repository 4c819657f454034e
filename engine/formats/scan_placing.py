"""Putting a landmark file's points into the coordinates of the face scan they belong to."""

import numpy as np

from ..anatomy.landmarks import Landmarks
from ..anatomy.skin_sites import skin_label, skin_name
from ..base import Refusal
from ..geometry.mesh import Mesh
from ..geometry.surface import Surface
from .landmark_files import LandmarkFile

OFF_SKIN_MM = 6.0


def placed_on_scan(scan_mm: Mesh, file: LandmarkFile, mm_per_unit: float) -> tuple[Landmarks, tuple[str, ...]]:
    """As `placing.placed_on`, for the landmarks of the skin."""
    listed = file.landmarks.only(filter(skin_name, file.landmarks.names))
    renamed = Landmarks(tuple(str(skin_name(name)) for name in listed.names), listed.points, listed.confidence)
    known = Landmarks.of({}).overridden_by(renamed)  # sorted again, by the new names
    if not len(known):
        raise Refusal("The file names no landmark of the skin. Use names such as pronasale or endocanthion_left.")
    surface = Surface(scan_mm)
    readings = [
        known.scaled(scale).transformed(np.diag([turn, turn, 1.0, 1.0]))
        for turn in (1.0, -1.0)  # between RAS and LPS
        for scale in (mm_per_unit, file.mm_per_unit or 1.0)
    ]
    best = min(readings, key=lambda each: float(np.median(surface.distance(each.points))))
    gaps = surface.distance(best.points)
    if gaps.max() > OFF_SKIN_MM:
        worst = skin_label(best.names[gaps.argmax()])
        raise Refusal(f"{worst} lies {gaps.max():.0f} mm from the scan. Check that the file is this scan's.")
    others = [name for name in file.landmarks.names if name not in listed]
    more = f" and {len(others) - 6} more" if len(others) > 6 else ""
    return best, (f"Left out, as no landmarks of the skin: {', '.join(others[:6])}{more}.",) if others else ()
