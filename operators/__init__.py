"""Each operator reads the scene, calls the engine, writes the scene and reports."""

import bpy

from . import (
    accuracy,
    checks,
    damage,
    detect,
    face,
    importing,
    landmarks,
    model,
    naming,
    pegs,
    placing,
    reconstruct,
    skull,
)

MODULES = (
    importing,
    skull,
    landmarks,
    naming,
    placing,
    detect,
    pegs,
    reconstruct,
    face,
    accuracy,
    damage,
    checks,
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
