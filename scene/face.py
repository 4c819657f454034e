"""Puts a reconstruction into the scene, without losing what the artist has done to the last one."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..engine.anatomy.profile import PROPERTIES
from ..engine.base import Floats
from . import error_band, eyes, face_keys, face_materials, heat_map, sliders
from .case import Case, case_collection, case_frame
from .objects import alive, fill

if TYPE_CHECKING:
    from ..engine.fit.result import Reconstruction

_EYES = {"eye_left": "Left Eye", "eye_right": "Right Eye"}


def face_of(case: Case) -> Object | None:
    """The case's face, unless it has none or it was deleted."""
    return alive(case.face.skin)


def face_objects(case: Case) -> list[Object]:
    """The face and its eyes."""
    return [obj for obj in (case.face.skin, case.face.eye_left, case.face.eye_right) if alive(obj)]


def show_face(case: Case, result: "Reconstruction", changed: Collection[str]) -> list[str]:
    """Make or rewrite the case's face. Returns what the artist should know about the old one.

    `changed` names the inputs that differ from the last fit's. A slider whose meaning they change
    returns to zero, and the others keep their effect.
    """
    notes = _set_aside_if_unfit(case, result)
    skin = case.face.skin or _new_skin(case, result)
    if skin.data.users > 1:  # a linked duplicate keeps the shape that it has
        skin.data = skin.data.copy()
    skin.parent, skin.matrix_parent_inverse = case_frame(case), Matrix()
    skin.matrix_basis = Matrix(result.pose.tolist())

    face_keys.restore_names(skin)
    varied = None if "raw_modes" in changed else _mode_offsets(skin)
    steps = {name: (result.per_unit[prop], step) for prop, (name, step) in sliders.PROPERTY_KEYS.items()}
    steps |= {sliders.mode_name(index): (mode, 1.0) for index, mode in enumerate(result.modes)}
    face_keys.write(skin, result.face.skin, {name: shape.skin * step for name, (shape, step) in steps.items()})
    sliders.calibrate(skin, result.properties, len(result.modes))
    for key, value in zip(sliders.mode_keys(skin), _mode_values(result, varied), strict=True):
        key.value = value
    for prop in set(PROPERTIES).intersection(changed):
        sliders.show(skin, prop, result.properties[prop])

    error_band.store(skin, result.error_mm)
    face_materials.set_see_through(skin, case.face.see_through)
    moves = {face_keys.FIT: result.face.eyes - result.average.eyes}
    _place_eyes(case, result, moves | {name: shape.eyes * step for name, (shape, step) in steps.items()})
    return notes


def _new_skin(case: Case, result: "Reconstruction") -> Object:
    mesh = bpy.data.meshes.new("Face")
    fill(mesh, result.average.skin, result.topology.quads)
    face_materials.paint(mesh, result.topology.quads, result.topology.regions)
    skin = bpy.data.objects.new("Face", mesh)
    skin.lock_location = skin.lock_rotation = skin.lock_scale = (True, True, True)
    case_collection(case).objects.link(skin)
    face_keys.start(skin)
    case.face.skin = skin
    return skin


def _obstacle(skin: Object, result: "Reconstruction") -> str | None:
    """Why the face cannot be rewritten without loss."""
    if skin.type != "MESH" or not face_keys.has_topology(skin, result.topology.quads):
        return "its mesh was remeshed or edited, or comes from another model"
    if not face_keys.is_face(skin):
        return "its shape keys were applied or removed"
    if name := face_keys.edited_key(skin):
        return f'its key "{name}" was reshaped, and a refit would overwrite that'
    return None


def _set_aside_if_unfit(case: Case, result: "Reconstruction") -> list[str]:
    state, skin = case.face, case.face.skin
    if skin is None:
        return []
    if not alive(skin):
        note = "The earlier face was deleted, so this is a new one."
        for eye in face_objects(case):
            bpy.data.objects.remove(eye)
    elif obstacle := _obstacle(skin, result):
        heat_map.hide(skin)
        note = f'This is a new face. The earlier one is kept, hidden, as "{_set_aside(case)}": {obstacle}.'
    else:
        return []
    state.skin = state.eye_left = state.eye_right = None
    return [note]


def _set_aside(case: Case) -> str:
    """Hide the face and its eyes under new names, and return the face's."""
    skin = case.face.skin
    face_materials.set_see_through(skin, False)
    for obj in face_objects(case):
        if obj != skin and not face_keys.is_face(skin):
            eyes.release(obj)
        obj.name = f"{obj.name} (earlier)"
        obj.hide_render = True
        if obj.name in bpy.context.view_layer.objects:
            obj.hide_set(True)
    return skin.name


def _mode_offsets(skin: Object) -> Floats | None:
    """What the mode sliders add to the face, (n, 3), if any is moved."""
    moved = [key.value * face_keys.offsets(key) for key in sliders.mode_keys(skin) if key.value]
    return np.sum(moved, axis=0) if moved else None


def _mode_values(result: "Reconstruction", varied: Floats | None) -> Floats:
    """The slider values that come nearest to the same variation. A refit may turn, reorder or flip the modes."""
    if varied is None or not result.modes:
        return np.zeros(len(result.modes))
    modes = np.array([mode.skin.ravel() for mode in result.modes], float)
    return np.linalg.lstsq(modes @ modes.T, modes @ varied.ravel(), rcond=1e-8)[0].round(3)


def _place_eyes(case: Case, result: "Reconstruction", moves: dict[str, Floats]) -> None:
    state = case.face
    for side, (pointer, name) in enumerate(_EYES.items()):
        eye = getattr(state, pointer)
        if not alive(eye):
            if eye:  # deleted, and kept in the file only by the pointer
                bpy.data.objects.remove(eye)
            eye = eyes.new_eye(name, state.skin, twin=alive(state.eye_left) or alive(state.eye_right))
            setattr(state, pointer, eye)
        eye.parent, eye.matrix_parent_inverse = state.skin, Matrix()
        eye.scale = (result.eye_radius_mm,) * 3
        own = {key: move[side] for key, move in moves.items()}
        eyes.follow(eye, state.skin.data.shape_keys, result.average.eyes[side], own)
