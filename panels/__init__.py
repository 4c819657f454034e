"""The sidebar. Panels only draw."""

import bpy

from . import (
    checks,
    compare,
    damage,
    face,
    jaw,
    landmarks,
    legend,
    model,
    naming,
    pegs,
    pictures,
    profile,
    publish,
    refine,
    sculpt,
    skull,
)

MODULES = (skull, jaw, landmarks, naming, pegs, profile, face, refine, compare, damage, sculpt, checks, publish, model)


def register() -> None:
    for module in MODULES:
        for cls in module.CLASSES:
            bpy.utils.register_class(cls)
    legend.attach()


def unregister() -> None:
    legend.detach()
    for module in reversed(MODULES):
        for cls in reversed(module.CLASSES):
            bpy.utils.unregister_class(cls)
    pictures.release()
