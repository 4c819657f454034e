"""A scene to work in beside the artist's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import bpy
from bpy.types import Mesh, Object, Scene


@contextmanager
def scratch_scene(*objects: Object) -> Iterator[Scene]:
    """A scene of these objects, which goes at the end together with them and their meshes."""
    scene, meshes = bpy.data.scenes.new("Face"), [cast(Mesh, obj.data) for obj in objects]
    try:
        for obj in objects:
            scene.collection.objects.link(obj)
        yield scene
    finally:
        bpy.data.scenes.remove(scene)
        for mesh in meshes:  # and with it its object and keys
            bpy.data.meshes.remove(mesh)
