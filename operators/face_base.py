"""What the operators that shape a face share."""

from .base import CaseOperator


class ShapingOperator(CaseOperator):
    bl_options = {"UNDO"}  # no redo panel: it would shape the face again at every change
