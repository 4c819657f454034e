"""Each operator reads the scene, calls the engine, writes the scene and reports."""

import bpy

from . import (
    accuracy,
    checks,
    ct,
    damage,
    detect,
    face,
    face_drag,
    face_variants,
    importing,
    jaw,
    landmarks,
    model,
    naming,
    pegs,
    placing,
    publish,
    reconstruct,
    skull,
)

MODULES = (
    importing,
    ct,
    skull,
    jaw,
    landmarks,
    naming,
    placing,
    detect,
    pegs,
    reconstruct,
    face,
    face_drag,
    face_variants,
    accuracy,
    damage,
    checks,
    publish,
    model,
)


def register() -> None:
    for module in MODULES:
        for cls in module.CLASSES:
            bpy.utils.register_class(cls)


def unregister() -> None:
    for module in reversed(MODULES):
        for cls in reversed(module.CLASSES):
            bpy.utils.unregister_class(cls)
