"""Putting a landmark file's points into the coordinates of the skull they belong to."""

import numpy as np

from ..anatomy.catalogue import canonical
from ..anatomy.landmarks import Landmarks
from ..anatomy.on_bone import OFF_BONE_MM, bone_only, check_on_bone
from ..base import Refusal
from ..fit.checks import check_arrangement
from ..geometry.mesh import Mesh
from ..geometry.surface import Surface
from ..model.file import default_model
from .landmark_files import LandmarkFile

_HALF_TURN = np.diag([-1.0, -1.0, 1.0, 1.0])  # between RAS and LPS


def placed_on(skull_mm: Mesh, file: LandmarkFile, mm_per_unit: float) -> tuple[Landmarks, tuple[str, ...]]:
    """The file's landmarks in the skull's millimetres, and notes for the artist.

    A mesh file does not say whether it is in RAS or LPS, and a landmark file may be in the mesh's units or
    in millimetres. The reading that lies on the bone is the right one.
    """
    known = file.landmarks.only(name for name in file.landmarks.names if canonical(name) == name)
    unknown = [name for name in file.landmarks.names if name not in known]
    listed = ", ".join(unknown[:6]) + (f" and {len(unknown) - 6} more" if len(unknown) > 6 else "")
    if not len(bone_only(known)):
        found = f"Its names are {listed}." if unknown else "It has no points on bone."
        raise Refusal(f"The file names no bone landmark. {found} Use names such as nasion or gonion_left.")
    notes = [f"Left out, as unknown names: {listed}."] if unknown else []

    surface = Surface(skull_mm)
    scales = dict.fromkeys([mm_per_unit, file.mm_per_unit or 1.0])
    readings = [known.scaled(scale).transformed(turn) for turn in (np.eye(4), _HALF_TURN) for scale in scales]
    best = int(np.argmin([np.median(surface.distance(bone_only(each).points)) for each in readings]))
    placed = readings[best]
    # A confidence of 0 marks a point that is not to be used, and its coordinates may be mere filler.
    fillers = (placed.confidence == 0) & (surface.distance(placed.points) > OFF_BONE_MM)
    if dropped := [name for name in bone_only(placed).names if fillers[placed.names.index(name)]]:
        placed = placed.only(set(placed.names) - set(dropped))
        if not len(bone_only(placed)):
            raise Refusal("The landmarks do not lie on the skull, and all have a confidence of 0. Check the file.")
        notes.append(f"Left out, as off the bone with a confidence of 0: {', '.join(dropped)}.")
    try:
        check_on_bone(surface, placed)
    except Refusal:
        # Mirrored or coincident points miss the bone too, and that is the more useful cause to name.
        average = default_model().mean_landmarks
        check_arrangement(bone_only(placed).only(average.names), average)
        raise
    if best >= len(scales):
        notes.append("The landmarks were turned between RAS and LPS to lie on the skull.")
    return placed, tuple(notes)
