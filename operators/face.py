"""What an artist does with a face once there is one: reset its sliders, sculpt it, clear the sculpt."""

from bpy.types import Context, Object

from ..engine.base import Refusal
from ..scene import face_keys, sculpt, sliders
from ..scene.case import active_case, require_case
from ..scene.face import face_of
from .face_base import ShapingOperator


class FaceOperator(ShapingOperator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        case = active_case(context)
        if case is None or face_of(case) is None:
            cls.poll_message_set("Reconstruct a face first")
            return False
        return True

    def skin(self, context: Context) -> Object:
        return require_case(context).face.skin


class CRANIOFACE_OT_reset_sliders(FaceOperator):
    bl_idname = "cranioface.reset_sliders"
    bl_label = "Reset Sliders"
    bl_description = "Return BMI, age, sex and every mode to the fitted face. The sculpt is kept"

    def run(self, context: Context) -> None:
        sliders.reset(self.skin(context))


class CRANIOFACE_OT_sculpt(FaceOperator):
    bl_idname = "cranioface.sculpt"
    bl_label = "Sculpt"
    bl_description = "Open Sculpt Mode on the face's Sculpt key, which sliders and refits leave alone"

    def run(self, context: Context) -> None:
        sculpt.enter(context, self.skin(context))


class CRANIOFACE_OT_clear_sculpt(FaceOperator):
    bl_idname = "cranioface.clear_sculpt"
    bl_label = "Clear Sculpt"
    bl_description = "Remove every stroke from the Sculpt key. Undo brings them back"

    def run(self, context: Context) -> str:
        skin = self.skin(context)
        if not face_keys.is_face(skin):
            raise Refusal("The face has lost its shape keys, so its strokes are part of the mesh. Reconstruct again.")
        sculpt.clear(skin)
        return "Sculpt cleared. Undo brings it back"


CLASSES = (CRANIOFACE_OT_reset_sliders, CRANIOFACE_OT_sculpt, CRANIOFACE_OT_clear_sculpt)
