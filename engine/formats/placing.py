"""Putting a landmark file's points into the coordinates of the skull they belong to."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..anatomy.catalogue import canonical
from ..anatomy.landmarks import Landmarks
from ..anatomy.on_bone import OFF_BONE_MM, bone_only, check_on_bone
from ..base import Refusal
from ..fit.checks import MIN_LANDMARKS, check_arrangement
from ..geometry.mesh import Mesh
from ..geometry.surface import Surface
from ..model.file import default_model
from .landmark_entries import LandmarkFile, in_order, some

_HALF_TURN = np.diag([-1.0, -1.0, 1.0, 1.0])  # between RAS and LPS
_ALIKE_MM = 0.25  # readings whose mean gaps to the surface differ by less cannot be told apart
_HOW_TO_NAME = "Run `cranioface names SKULL LANDMARKS -o names.csv`, check that file, and add --names names.csv."


class Placed(NamedTuple):
    """A file's points in their mesh's millimetres."""

    named: Landmarks
    unnamed: Landmarks  # under the file's labels
    notes: tuple[str, ...]


def placed_on(skull_mm: Mesh, file: LandmarkFile, mm_per_unit: float) -> tuple[Landmarks, tuple[str, ...]]:
    """The named landmarks and notes, for a command, which cannot stop to ask about the unnamed."""
    named, unnamed, notes = on_skull(skull_mm, file, mm_per_unit)
    if not len(unnamed):
        return named, notes
    listed = some(in_order(unnamed.names))
    if len(bone_only(named)) < MIN_LANDMARKS:
        raise Refusal(f"Too few points have a landmark's name. These have none: {listed}. {_HOW_TO_NAME}")
    return named, (f"Left out, as unknown names: {listed}. To use them: {_HOW_TO_NAME}", *notes)


def on_skull(skull_mm: Mesh, file: LandmarkFile, mm_per_unit: float) -> Placed:
    known = [name for name in file.landmarks.names if canonical(name) == name]
    bone = bone_only(file.landmarks.only(known)).names
    surface = Surface(skull_mm)
    placed, unnamed, notes = best_reading(surface, file, mm_per_unit, known, bone, "skull")
    # A confidence of 0 marks a point that is not to be used, and its coordinates may be mere filler.
    if bone:
        fillers = (placed.confidence == 0) & (surface.distance(placed.points) > OFF_BONE_MM)
        if dropped := [name for name in bone if fillers[placed.names.index(name)]]:
            placed = placed.only(set(placed.names) - set(dropped))
            if not len(bone_only(placed)):
                raise Refusal("The landmarks do not lie on the skull, and all have a confidence of 0. Check the file.")
            notes += (f"Left out, as off the bone with a confidence of 0: {', '.join(dropped)}.",)
        _check(surface, placed)
    return Placed(placed, unnamed, notes)


def _check(surface: Surface, placed: Landmarks) -> None:
    try:
        check_on_bone(surface, placed)
    except Refusal:
        # Mirrored or coincident points miss the bone too, and that is the more useful cause to name.
        average = default_model().mean_landmarks
        check_arrangement(bone_only(placed).only(average.names), average)
        raise


def best_reading(
    surface: Surface, file: LandmarkFile, mm_per_unit: float, known: Collection[str], lying: Collection[str], what: str
) -> Placed:
    """The file's points, read so that they lie on the surface. Of the `known` labels, those in `lying` should.

    A mesh file does not say whether it is in RAS or LPS, and a landmark file may be in the mesh's units or
    in millimetres, before or after its own scale.
    """
    unnamed = set(file.landmarks.names) - {*known, *file.semilandmarks}
    judges = file.landmarks.only(lying if len(lying) >= MIN_LANDMARKS else {*lying, *unnamed})
    if not len(judges):
        raise Refusal(f"The file has no landmark that lies on a {what}. Check that it is the right file.")
    scales = dict.fromkeys(unit * own for own in (1.0, file.scale) for unit in (mm_per_unit, file.mm_per_unit or 1.0))
    readings = [(turn, scale) for turn in (np.eye(4), _HALF_TURN) for scale in scales]
    points = [judges.scaled(scale).transformed(turn).points for turn, scale in readings]
    gaps = np.array([surface.distance(each) for each in points])
    misfits = np.minimum(gaps, 2 * OFF_BONE_MM).mean(axis=1) + 1e-6 * np.median(gaps, axis=1)
    best = int(np.argmin(misfits))
    if not lying and np.median(gaps[best]) > OFF_BONE_MM:
        raise Refusal(
            f"The points do not lie on the {what}, in RAS or in LPS. Check that they belong to this mesh, in the same "
            "position and units, and have not been aligned to other specimens."
        )
    for misfit, other in zip(misfits, points, strict=True):
        apart = np.linalg.norm(other - points[best], axis=1).max()
        if misfit < min(misfits[best] + _ALIKE_MM, OFF_BONE_MM / 2) and apart > OFF_BONE_MM:
            raise Refusal(
                f"The points lie on the {what} in two ways, as in RAS and in LPS, so their sides are unclear. "
                "Add a landmark from the front of the face to the file."
            )
    turn, scale = readings[best]
    placed = file.landmarks.scaled(scale).transformed(turn)
    notes = [f"The landmarks were turned between RAS and LPS to lie on the {what}."] if turn is _HALF_TURN else []
    if curves := len(placed.only(file.semilandmarks)):
        notes.append(f"Left out: {curves} points of curves and patches.")
    return Placed(placed.only(known), placed.only(unnamed), tuple(notes))
