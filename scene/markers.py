"""The balls that show a case's landmarks. They are drawn from the case, and hold nothing themselves."""

from collections.abc import Iterator
from functools import cache
from typing import cast

import bmesh
import bpy
import numpy as np
from bpy.types import Object

from ..engine.base import Floats, Ints
from .case import Case, CaseLandmark, case_collection, case_frame, is_doubtful, placed_rows
from .objects import alive, fill, plain_material

MARKER_RADIUS_MM = 1.8
COLOURS = {
    "ARTIST": (0.02, 0.50, 0.08),
    "FILE": (0.02, 0.22, 0.85),
    "MIRRORED": (0.50, 0.10, 0.80),
    "DETECTED": (0.05, 0.55, 0.95),
    "EXAMPLE": (0.02, 0.42, 0.50),
    "ACCEPTED": (0.02, 0.50, 0.08),
    "DOUBTFUL": (1.0, 0.42, 0.0),
    "CURRENT": (1.0, 0.02, 0.02),
}
_ROLE = "cranioface_role"


def rows_by_frame(case: Case) -> Iterator[tuple[Object, list[CaseLandmark]]]:
    """The case's frame and the jaw's, each with the placed landmarks whose positions are in its space."""
    rows = placed_rows(case)
    yield case_frame(case), [row for row in rows if not row.on_jaw]
    if case.jaw_frame is not None:
        yield case.jaw_frame, [row for row in rows if row.on_jaw]


def drawing(frame: Object, role: str) -> Object | None:
    """The frame's "Landmarks", "Pegs" or "Curvature" object."""
    return next((child for child in frame.children if child.get(_ROLE) == role and alive(child)), None)


def draw(case: Case, frame: Object, role: str, vertices: Floats, triangles: Ints) -> bpy.types.Mesh | None:
    """Rewrite a drawing, which is made when there is first something to show."""
    obj = drawing(frame, role)
    if obj is None:
        if not len(vertices):
            return None
        name = role if frame == case_frame(case) else f"Jaw {role}"
        obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        obj[_ROLE], obj.parent = role, frame
        obj.hide_select = obj.hide_render = True
        case_collection(case).objects.link(obj)
    data = cast(bpy.types.Mesh, obj.data)
    fill(data, vertices, triangles)
    return data


def show_markers(case: Case) -> None:
    """A ball on each placed landmark, coloured by who placed it. Doubtful ones are orange, the current one red."""
    ball, triangles = _ball()
    current = case.landmarks[case.landmark_index] if case.landmark_index < len(case.landmarks) else None
    slots = list(COLOURS)
    for frame, rows in rows_by_frame(case):
        centres = np.array([row.position for row in rows]).reshape(-1, 1, 3)
        starts = len(ball) * np.arange(len(rows)).reshape(-1, 1, 1)
        data = draw(case, frame, "Landmarks", (centres + ball).reshape(-1, 3), (starts + triangles).reshape(-1, 3))
        if data is None:
            continue
        if not data.materials:
            for source in slots:
                data.materials.append(plain_material(f"Landmark {source.title()}", COLOURS[source]))
        looks = ["CURRENT" if row == current else "DOUBTFUL" if is_doubtful(row) else row.source for row in rows]
        chosen = np.array([slots.index(look) for look in looks], np.int32)
        data.polygons.foreach_set("material_index", np.repeat(chosen, len(triangles)))


@cache
def _ball() -> tuple[Floats, Ints]:
    ball = bmesh.new()
    bmesh.ops.create_icosphere(ball, subdivisions=2, radius=MARKER_RADIUS_MM)
    vertices = np.array([vertex.co for vertex in ball.verts])
    triangles = np.array([[vertex.index for vertex in face.verts] for face in ball.faces])
    ball.free()
    return vertices, triangles
