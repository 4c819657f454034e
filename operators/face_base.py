"""Undo for operators that an artist may call from the middle of sculpting."""

from typing import Any

import bpy
from bpy.types import Context

from .base import CaseOperator


class ShapingOperator(CaseOperator):
    """`run` calls `mark_undo` once nothing can be refused any more, and before its first change."""

    bl_options = {"UNDO"}

    def execute(self, context: Context) -> set[Any]:
        self._left_a_mode = context.mode != "OBJECT"
        return super().execute(context)

    def mark_undo(self) -> None:
        # A stroke's undo step restores nothing when undo lands on it from Object Mode. Without a whole step
        # in between, undoing Clear Sculpt would not bring the sculpt back.
        if self._left_a_mode:
            bpy.ops.ed.undo_push(message="Object Mode")
