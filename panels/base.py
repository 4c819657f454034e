"""What every panel shares."""

import textwrap
from typing import Any

from bpy.types import Context, Panel, UILayout

from ..scene.case import active_case, fault_of

# Blender cannot wrap a label, so lines are cut by these widths, in pixels at a UI scale of 1.
LETTER_WIDTH = 5.7
MARGIN = 62
ICON_WIDTH = 22


class BasePanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Cranioface"


class CasePanel(BasePanel):
    """A panel that shows once there is a case to work on."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        case = active_case(context)
        return case is not None and not fault_of(case)


def paragraph(layout: UILayout, context: Context, text: str, icon: Any = "NONE") -> None:  # noqa: ANN401
    """Text wrapped to the width of the sidebar."""
    room = context.region.width / context.preferences.system.ui_scale - MARGIN - ICON_WIDTH * (icon != "NONE")
    column = layout.column(align=True)
    column.scale_y = 0.8
    lines = [line for part in text.splitlines() for line in textwrap.wrap(part, max(12, int(room / LETTER_WIDTH)))]
    for number, line in enumerate(lines):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)
