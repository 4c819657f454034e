"""What `reconstruct` does with --mandible and --jaw-opening."""

from dataclasses import dataclass, replace

import numpy as np
from trimesh import Trimesh
from trimesh.exchange.ply import export_ply

from ..anatomy.catalogue import canonical, site_of
from ..anatomy.landmarks import Landmarks
from ..anatomy.on_bone import bone_only
from ..anatomy.size import MM_PER_UNIT
from ..base import Refusal, finished
from ..formats.landmark_entries import LandmarkFile
from ..formats.placing import on_skull, placed_on
from ..geometry.mesh import Mesh, joined
from ..geometry.rigid import scale_of
from ..geometry.surface import Surface
from .cranium import match_cranium
from .fused import fused_seat
from .hinge import JawPose, check_opening
from .seating import seat_jaw

SEATED_JAW = "seated_jaw.ply"
HOW_TO_CLOSE = "To close it, add --jaw-opening closed."


@dataclass(frozen=True, eq=False)
class Arranged:
    """A skull with its jaw put in place. Meshes are in the skull's millimetres."""

    mm_per_unit: float  # of the skull's file
    cranium: Mesh
    jaw: Mesh
    pose: JawPose
    moved: bool
    notes: tuple[str, ...]

    @property
    def bone(self) -> Mesh:
        """The same as `bone_with_jaw` makes of `pose`."""
        return joined(self.cranium, self.jaw)

    @property
    def units(self) -> str:
        return next(name for name, size in MM_PER_UNIT.items() if size == self.mm_per_unit)

    def files(self) -> dict[str, bytes]:
        """The jaw as it now lies, in the coordinates and units of the skull's file."""
        jaw = Trimesh(self.jaw.vertices / self.mm_per_unit, self.jaw.triangles, process=False)
        return {SEATED_JAW: export_ply(jaw)}

    def placed(self, file: LandmarkFile) -> tuple[Landmarks, tuple[str, ...]]:
        """Like `placed_on`. The jaw's landmarks may lie on the jaw as it came, and then follow it, or as it is now."""
        marks = file.landmarks
        own = marks.only(name for name in marks.names if canonical(name) == name and site_of(name).on_jaw)
        if not self.moved or not len(own):
            return placed_on(self.bone, file, self.mm_per_unit)
        rest = replace(file, landmarks=marks.only(set(marks.names) - set(own.names)))
        landmarks, notes = placed_on(self.cranium, rest, self.mm_per_unit)
        size = scale_of(self.pose.matrix)
        rigid = self.pose.matrix @ np.diag([1 / size] * 3 + [1])
        unit = size if self.pose.closing_degrees is None else self.mm_per_unit
        readings, refusals = [], []
        for motion, mm_per_unit in ((rigid, unit), (np.eye(4), self.mm_per_unit)):
            try:
                lying = self.jaw.transformed(np.linalg.inv(motion))
                readings.append(on_skull(lying, replace(file, landmarks=own), mm_per_unit).named.transformed(motion))
            except Refusal as refusal:
                refusals.append(refusal)
        if not readings:
            raise refusals[0]
        surface = Surface(self.jaw)
        best = min(readings, key=lambda each: surface.distance(bone_only(each).points).mean())
        return landmarks.overridden_by(best), notes


def arranged(
    skull: Mesh, jaw: Mesh | None, opening: float | None, mm_per_unit: float | None, *, has_landmarks: bool = False
) -> Arranged | None:
    """Seat a separate jaw, and turn any jaw to `opening` degrees from closed. None if there is nothing to do.

    Both meshes are in their files' units.
    """
    if jaw is None and opening is None:
        return None
    if opening is not None:
        check_opening(opening)
    try:
        cranium = finished(match_cranium(skull, mm_per_unit))
    except Refusal:
        if jaw is None or mm_per_unit is None or opening is not None or not has_landmarks:
            raise
        note = "Too little of the cranium is there to find its joints, so the jaw was left where it lies."
        pose = JawPose(np.diag([mm_per_unit] * 3 + [1]))
        return Arranged(mm_per_unit, skull.scaled(mm_per_unit), jaw.transformed(pose.matrix), pose, False, (note,))
    unit = cranium.mm_per_unit
    skull = skull.scaled(unit)
    if jaw is None:
        # Matched in millimetres, as `bone_with_jaw` does, so that both make the same cut.
        on_jaw, seat = fused_seat(skull, cranium if unit == 1 else finished(match_cranium(skull)))
        skull, jaw = skull.part(~on_jaw), skull.part(on_jaw)
        pose = JawPose(seat.opened(opening), seat.opening - (opening or 0))
    else:
        seat = finished(seat_jaw(cranium, jaw.scaled(unit)))
        pose = JawPose(seat.opened(opening) @ np.diag([unit] * 3 + [1]))
    turned = opening is not None and opening != seat.opening
    if seat.moved:
        said = f"The jaw was seated in its joints and closed to {seat.closed_on}"
        said += f", then opened by {opening:g} degrees." if turned else "."
    elif turned:
        said = f"The jaw was turned from {seat.opening:.1f} to {opening:g} degrees open, where 0 is {seat.closed_on}."
    else:
        said = "The jaw is in its joints already" + (", and closed." if opening == 0 else ", and was left there.")
    notes = (said, *seat.notes)
    return Arranged(unit, skull, jaw.transformed(pose.matrix), pose, seat.moved or turned, notes)
