"""The part of the skull panel that is about a CT scan."""

from bpy.types import Context, UILayout

from ..operators.long_work import running_job
from ..scene.case import Case
from .base import paragraph


def draw_ct_progress(layout: UILayout) -> None:
    job = running_job()
    if job is not None and job.operator in ("cranioface.import_ct", "cranioface.threshold_ct"):
        layout.progress(factor=job.share, text=job.doing)


def draw_ct(layout: UILayout, context: Context, case: Case) -> None:
    if not case.ct.sha256:
        return
    box = layout.box()
    paragraph(box, context, case.ct.facts)
    if not case.ct.labels:
        box.operator("cranioface.ask_threshold", text=f"Bone Threshold: {case.ct.threshold:g}", icon="MOD_REMESH")
