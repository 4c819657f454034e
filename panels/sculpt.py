"""Step 5: sculpt on top of the fit."""

from bpy.types import Context

from ..scene import face_keys, sliders
from ..scene.case import active_case
from .face import FacePanel


class CRANIOFACE_PT_sculpt(FacePanel):
    bl_label = "5  Sculpt"
    bl_order = 5

    def draw(self, context: Context) -> None:
        layout, skin = self.layout, active_case(context).face.skin
        button = layout.row()
        button.scale_y = 1.5
        if skin.mode == "OBJECT":
            button.operator("cranioface.sculpt", icon="SCULPTMODE_HLT")
        else:
            button.operator("object.mode_set", text="Back to Object Mode", icon="OBJECT_DATAMODE").mode = "OBJECT"
        if sliders.key_named(skin, face_keys.SCULPT):
            layout.operator("cranioface.clear_sculpt", icon="TRASH")


CLASSES = (CRANIOFACE_PT_sculpt,)
