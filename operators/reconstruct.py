"""From skull, landmarks and profile to a face."""

from pathlib import Path

import bpy
from bpy.types import Context

from ..engine.anatomy.frankfort import levelling
from ..scene import face_inputs, sculpt, skull
from ..scene.case import Case, bone_mesh, case_landmarks, require_case
from ..scene.face import show_face
from ..scene.landmarks import posing_landmarks
from .base import CaseOperator


def _fit(case: Case, raw_modes: bool) -> list[str]:
    """Fit the case's face, and return what became of the old one if it could not be rewritten."""
    # Imported here, so that enabling the extension does not wait for scipy.
    from ..engine.fit.reconstruct import reconstruct
    from ..engine.model.file import default_model, read_model

    state, landmarks = case.face, case_landmarks(case)
    profile = state.profile()
    model = read_model(Path(bpy.path.abspath(state.model_path))) if state.model_path else default_model()
    result = reconstruct(
        bone_mesh(case),
        landmarks,
        profile,
        model=model,
        method=state.method,
        posture=state.posture,
        raw_modes=raw_modes,
    )

    if not state.fitted_from:  # after the first fit, a turned skull is the artist's choice
        skull.level(case, levelling(posing_landmarks(case), model.mean_landmarks))
    state.raw_modes = raw_modes
    notes = show_face(case, result, face_inputs.changed(case))
    sculpt.activate_key(state.skin)
    state.notes = "\n".join([*notes, *result.notes])
    face_inputs.remember(case)
    return notes


class CRANIOFACE_OT_reconstruct(CaseOperator):
    bl_idname = "cranioface.reconstruct"
    bl_label = "Reconstruct"
    bl_description = "Fit a face to the skull's landmarks and profile. Your sculpt and your own shape keys are kept"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> str | None:
        case = require_case(context)
        if notes := _fit(case, case.face.raw_modes):
            self.report({"WARNING"}, " ".join(notes))
            return None
        return "Face reconstructed"


class CRANIOFACE_OT_switch_modes(CaseOperator):
    bl_idname = "cranioface.switch_modes"
    bl_label = "Raw Modes"
    bl_description = (
        "Switch between the modes that this skull leaves open and the model's own, which pull the face off the bone. "
        "Fits the face again"
    )
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        case = require_case(context)
        if notes := _fit(case, not case.face.raw_modes):
            self.report({"WARNING"}, " ".join(notes))


CLASSES = (CRANIOFACE_OT_reconstruct, CRANIOFACE_OT_switch_modes)
