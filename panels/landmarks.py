"""Step 2: the landmarks."""

from typing import Any

from bpy.types import Context, Menu, UILayout, UIList

from ..engine.anatomy.catalogue import label_of, site_of
from ..operators.placing import is_placing
from ..scene.case import Case, CaseLandmark, active_case, counts
from ..scene.landmarks import current_row
from .base import CasePanel, paragraph
from .pictures import picture_icon

_SOURCE_ICONS: dict[str, Any] = {"MIRRORED": "MOD_MIRROR", "DETECTED": "VIEWZOOM"}


class CRANIOFACE_UL_landmarks(UIList):
    def draw_item(  # type: ignore[override]  # Blender lets the last two arguments go
        self, _context: Context, layout: UILayout, case: Case, row: CaseLandmark, _icon: int, _owner: Case, _index: str
    ) -> None:
        if counts(case, row):
            icon = _SOURCE_ICONS.get(row.source, "CHECKMARK")
        else:
            icon = "X" if row.state == "SKIPPED" else "RADIOBUT_OFF"
        layout.active = row.state != "SKIPPED"
        layout.label(text=label_of(row.name), icon=icon)


class CRANIOFACE_MT_landmarks(Menu):
    bl_label = "Landmarks"

    def draw(self, _context: Context) -> None:
        self.layout.operator("cranioface.mirror_landmark", text="Mirror All", icon="MOD_MIRROR").every = True
        self.layout.operator("cranioface.remove_landmark", text="Remove All", icon="TRASH").every = True


class CRANIOFACE_PT_landmarks(CasePanel):
    bl_label = "2  Landmarks"
    bl_order = 2

    def draw(self, context: Context) -> None:
        layout, case = self.layout, active_case(context)
        rows = [row for row in case.landmarks if site_of(row.name).on_bone]
        placed, skipped = sum(counts(case, row) for row in rows), sum(row.state == "SKIPPED" for row in rows)
        text = f"{placed} of {len(rows)} placed" + (f", {skipped} skipped" if skipped else "")
        layout.progress(factor=(placed + skipped) / len(rows), text=text)

        placing = is_placing()
        row = layout.row()
        row.scale_y = 1.3
        text = "Stop Placing" if placing else "Place Landmarks"
        row.operator("cranioface.place_landmark", text=text, icon="CURSOR", depress=placing)
        layout.template_list("CRANIOFACE_UL_landmarks", "", case, "landmarks", case, "landmark_index", rows=4)
        row = layout.row(align=True)
        for action in ("skip", "mirror", "remove"):
            row.operator(f"cranioface.{action}_landmark")

        # The guide is tall, and the steps below should stay in sight once the landmarks are there.
        header, body = layout.panel("cranioface_guide", default_closed=True) if not placing else (None, layout.box())
        if header:
            header.label(text="Where It Lies")
        if body:
            _draw_guide(body, context, case)

        row = layout.row(align=True)
        row.operator("cranioface.import_landmarks", text="Import", icon="IMPORT")
        row.operator("cranioface.export_landmarks", text="Export", icon="EXPORT")
        row.menu("CRANIOFACE_MT_landmarks", text="", icon="DOWNARROW_HLT")


def _draw_guide(layout: UILayout, context: Context, case: Case) -> None:
    row = current_row(case)
    site = site_of(row.name)
    layout.label(text=label_of(row.name))
    if icon := picture_icon(row.name):
        layout.template_icon(icon, scale=9.0)
    side = f" On the subject's {row.name.rpartition('_')[2]}." if site.bilateral else ""
    paragraph(layout, context, site.definition + side)
    if counts(case, row):
        layout.label(text=layout.enum_item_name(row, "source", row.source))
        layout.prop(row, "confidence")


CLASSES = (CRANIOFACE_UL_landmarks, CRANIOFACE_MT_landmarks, CRANIOFACE_PT_landmarks)
