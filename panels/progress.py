"""A button that turns into a progress bar while its work runs, so that nothing around it moves."""

from typing import Any

from bpy.types import UILayout

from ..operators.long_work import running_job


def long_button(layout: UILayout, operator: str, **look: Any) -> None:  # noqa: ANN401
    job = running_job()
    if job is not None and job.operator == operator:
        layout.progress(factor=job.share, text=job.doing)
    else:
        layout.operator(operator, **look)
