"""Freeing a jaw that is part of the skull's mesh. Two copies are shown, and the mesh itself is kept as it is."""

from typing import NamedTuple

import bmesh
import bpy
import numpy as np

from ..engine.anatomy.catalogue import site_of
from ..engine.base import Bools, Refusal, Steps, during
from ..engine.jaw.hinge import Seat
from . import jaw, landmarks, skull
from .case import Case, case_collection, case_frame
from .ignored import dabs_of, set_dabs
from .objects import alive, hang, mesh_of, relative
from .surface_views import hide_curvature


class Parting(NamedTuple):
    on_jaw: Bools  # for each face of the skull's mesh
    seat: Seat


def is_parted(case: Case) -> bool:
    return case.joints.whole is not None


def search(case: Case) -> Steps[Parting]:
    """Changes nothing."""
    from ..engine.geometry.mesh import cleaned
    from ..engine.jaw.fused import fused_seat

    if is_parted(case):
        raise Refusal("The jaw was separated and then deleted. Use Restore Scan to bring it back.")
    if case.skull.modifiers or case.skull.data.shape_keys:
        raise Refusal(
            "The skull has modifiers or shape keys, which copies of its parts cannot share. Apply them first."
        )
    mesh = mesh_of(case.skull, relative(case.skull, case_frame(case)))
    cranium, growth = yield from during(0.0, 0.8, jaw.matched(case, cleaned(mesh, case.skull.name), steered=False))
    yield 0.8, "Separating the jaw"
    triangles, seat = fused_seat(mesh.scaled(growth), cranium)
    faces = np.empty(len(triangles), np.int32)
    case.skull.data.loop_triangles.foreach_get("polygon_index", faces)
    return Parting(np.bincount(faces, triangles) > np.bincount(faces) / 2, jaw.in_case(seat, growth))


def part(case: Case, parting: Parting) -> None:
    whole, frame = case.skull.data, case_frame(case)
    hide_curvature(case)
    obj = bpy.data.objects.new(f"{case.skull.name} Jaw", _copy(whole, parting.on_jaw, "Jaw"))
    case_collection(case).objects.link(obj)
    hang(obj, frame, relative(case.skull, frame))
    set_dabs(obj, dabs_of(case.skull))
    case.joints.whole = whole
    case.skull.data = _copy(whole, ~parting.on_jaw, "Cranium")
    absent = [row for row in case.landmarks if row.state == "ABSENT"]
    skull.adopt_part(case, "jaw", obj)
    for row in absent:
        row.state = "ABSENT"
    for row in case.landmarks:
        row.on_jaw = row.state == "PLACED" and site_of(row.name).on_jaw
    jaw.take_seat(case, parting.seat)
    landmarks.redraw(case)


def restore(case: Case) -> None:
    """Show the skull's own mesh again. The jaw's frame was the case's, so its landmarks keep their positions."""
    state, copy = case.joints, case.skull.data
    hide_curvature(case)
    case.skull.data, state.whole = state.whole, None
    if not copy.users:
        bpy.data.meshes.remove(copy)
    if state.settled is not None and state.settled == case.jaw:
        for row in case.landmarks:
            row.on_jaw = False
        frame = [case.jaw_frame, *case.jaw_frame.children] if alive(case.jaw_frame) else []
        bpy.data.batch_remove([*frame, case.jaw])
        case.jaw = case.jaw_frame = None
    skull.note_extent(case)
    landmarks.redraw(case)


def _copy(whole: bpy.types.Mesh, keep: Bools, name: str) -> bpy.types.Mesh:
    """The chosen faces, with their materials, colours and texture coordinates."""
    copy, work = whole.copy(), bmesh.new()
    copy.name = f"{whole.name} {name}"
    work.from_mesh(copy)
    bmesh.ops.delete(
        work, geom=[face for face, kept in zip(work.faces, keep, strict=True) if not kept], context="FACES"
    )
    work.to_mesh(copy)
    work.free()
    return copy
