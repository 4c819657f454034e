"""Keeps the artist's strokes in the `Sculpt` key, which no refit touches."""

import bpy
from bpy.app.handlers import persistent

from ..engine.base import Refusal
from . import face_keys


def activate_key(skin: bpy.types.Object) -> None:
    key = face_keys.sculpt_key(skin)
    skin.active_shape_key_index = skin.data.shape_keys.key_blocks.find(key.name)


def enter(context: bpy.types.Context, skin: bpy.types.Object) -> None:
    """From Object Mode, open Sculpt Mode on the face, with the `Sculpt` key active and shown in full."""
    if skin.name not in context.view_layer.objects:
        raise Refusal("The face's collection is switched off in this view layer. Tick it in the Outliner.")
    hidden = skin.hide_viewport, skin.hide_get()
    skin.hide_viewport = False
    skin.hide_set(False)
    if not skin.visible_get():
        skin.hide_set(hidden[1])
        skin.hide_viewport = hidden[0]
        raise Refusal("The face's collection is hidden. Show it in the Outliner.")
    for other in context.selected_objects:
        other.select_set(False)
    skin.select_set(True)
    context.view_layer.objects.active = skin
    if face_keys.is_face(skin):
        activate_key(skin)
        key = skin.active_shape_key
        key.value, key.mute, key.lock_shape = 1.0, False, False
        skin.show_only_shape_key = False
    bpy.ops.object.mode_set(mode="SCULPT")


def clear(skin: bpy.types.Object) -> None:
    key = face_keys.sculpt_key(skin)
    face_keys.set_points(key, face_keys.points(key.relative_key))
    skin.data.update()


@persistent
def _guard(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    """Switch to `Sculpt` when Blender's own menu opens a face for shaping on one of the fit's keys."""
    skin = depsgraph.view_layer.objects.active
    if not face_keys.is_face(skin) or skin.mode not in {"SCULPT", "EDIT"}:
        return
    key = skin.active_shape_key
    # Adding a key is not safe from here. With no `Sculpt` key, the locks still turn the stroke away.
    if key and face_keys.belongs_to_fit(skin, key) and face_keys.SCULPT in skin.data.shape_keys.key_blocks:
        activate_key(skin)


def attach() -> None:
    bpy.app.handlers.depsgraph_update_post.append(_guard)


def detach() -> None:
    bpy.app.handlers.depsgraph_update_post.remove(_guard)
