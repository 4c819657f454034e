"""Arrays in, frozen dataclasses out, never bpy.

Lengths are millimetres. The *head frame* has +X to the subject's left, the face along -Y and +Z up,
level with the Frankfort plane, with its origin midway between the porions.
"""
