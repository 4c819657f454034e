"""The sidebar. Panels only draw."""

import bpy

from . import face, landmarks, pegs, pictures, profile, sculpt, skull

MODULES = (skull, landmarks, pegs, profile, face, sculpt)


def register() -> None:
    for module in MODULES:
        for cls in module.CLASSES:
            bpy.utils.register_class(cls)


def unregister() -> None:
    for module in reversed(MODULES):
        for cls in reversed(module.CLASSES):
            bpy.utils.unregister_class(cls)
    pictures.release()
