"""Step 4: reconstruct the face and vary it."""

from bpy.types import Context

from ..engine.anatomy.profile import PROPERTIES
from ..scene import error_band, face_keys, sliders
from ..scene.case import active_case
from ..scene.face import face_of
from ..scene.face_inputs import staleness
from .base import CasePanel, paragraph
from .legend import map_button
from .progress import long_button

FIRST_MODES = 8


class FacePanel(CasePanel):
    """A panel that shows once the case has a face."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and face_of(active_case(context)) is not None


class CRANIOFACE_PT_face(CasePanel):
    bl_label = "4  Face"
    bl_order = 4

    def draw(self, context: Context) -> None:
        layout, case = self.layout, active_case(context)
        state, skin = case.face, face_of(case)
        button = layout.row()
        button.scale_y = 2.0
        long_button(button, "cranioface.reconstruct", icon="USER")
        if skin is None:
            return
        if stale := staleness(case):
            box = layout.box()
            box.alert = True
            paragraph(box, context, stale, "FILE_REFRESH")
        layout.prop(state, "see_through", toggle=True, icon="XRAY")
        map_button(layout, context, "ERROR", "Error Map", error_band.LEGEND)
        if not face_keys.is_face(skin):
            paragraph(layout, context, "This face has lost its shape keys. Reconstruct keeps it and makes a new one.")
            return
        column = layout.column(align=True)
        for prop in PROPERTIES:
            if sliders.property_key(skin, prop):
                column.prop(state, f"shown_{prop}", slider=True)
        layout.operator("cranioface.reset_sliders", icon="LOOP_BACK")


class CRANIOFACE_PT_face_notes(FacePanel):
    bl_label = "Notes on the Fit"
    bl_parent_id = "CRANIOFACE_PT_face"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(active_case(context).face.notes)

    def draw(self, context: Context) -> None:
        for note in active_case(context).face.notes.splitlines():
            paragraph(self.layout, context, note, "DOT")


class CRANIOFACE_PT_face_modes(FacePanel):
    bl_label = "Shape Modes"
    bl_parent_id = "CRANIOFACE_PT_face"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, state = self.layout, active_case(context).face
        meaning = "Raw modes pull the face off the bone." if state.raw_modes else "Other faces that fit this skull."
        paragraph(layout, context, f"{meaning} Values are standard deviations.")
        keys = sliders.mode_keys(state.skin)
        column = layout.column(align=True)
        for key in keys if state.all_modes else keys[:FIRST_MODES]:
            column.prop(key, "value", text=key.name, slider=True)
        row = layout.row(align=True)
        row.prop(state, "all_modes", text=f"Show All {len(keys)}", toggle=True)
        row.operator("cranioface.switch_modes", depress=state.raw_modes)


class CRANIOFACE_PT_face_method(CasePanel):
    bl_label = "Method and Posture"
    bl_parent_id = "CRANIOFACE_PT_face"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        state = active_case(context).face
        self.layout.prop(state, "method")
        self.layout.prop(state, "posture")


CLASSES = (CRANIOFACE_PT_face, CRANIOFACE_PT_face_notes, CRANIOFACE_PT_face_modes, CRANIOFACE_PT_face_method)
