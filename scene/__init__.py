"""The only code that knows how a case lives in a .blend: properties, objects, shape keys and materials."""

import bpy

from . import case, check_state, checks, ct_state, face_space, face_state, jaw_state, lost_keys, sculpt, unnamed_state
from .publish import state as publish_state

# A property group comes before any that points to it.
MODULES = (check_state, ct_state, face_state, jaw_state, publish_state, unnamed_state, case)


def register() -> None:
    for module in MODULES:
        for cls in module.CLASSES:
            bpy.utils.register_class(cls)
    case.attach()
    face_space.attach()
    lost_keys.attach()
    sculpt.attach()
    checks.attach()


def unregister() -> None:
    checks.detach()
    sculpt.detach()
    lost_keys.detach()
    face_space.detach()
    case.detach()
    for module in reversed(MODULES):
        for cls in reversed(module.CLASSES):
            bpy.utils.unregister_class(cls)
