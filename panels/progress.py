"""The progress of long work, above the other panels."""

from bpy.types import Context

from ..operators.long_work import running_job
from .base import BasePanel


class CRANIOFACE_PT_progress(BasePanel):
    bl_label = "Progress"
    bl_options = {"HIDE_HEADER"}
    bl_order = 0

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return running_job() is not None

    def draw(self, _context: Context) -> None:
        if job := running_job():
            row = self.layout.row()
            row.scale_y = 1.5
            row.progress(factor=job.share, text=job.doing)
            self.layout.label(text="Press Esc to stop", icon="CANCEL")


CLASSES = (CRANIOFACE_PT_progress,)
