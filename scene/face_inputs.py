"""What a face was fitted from, to tell when it is out of date."""

import json
import zlib
from typing import Any

import numpy as np

from .case import Case, case_landmarks, jaw_to_case, skull_objects
from .ignored import dabs_of

# Moving a whole case shifts a separate jaw's landmarks by rounding; no hand moves a landmark this little.
_SAME_MM = 0.01
_GROUPS = {
    "landmarks": {"landmarks"},
    "jaw": {"jaw"},
    "painted bone": {"painted"},
    "bone threshold": {"threshold"},
    "profile": {"sex", "age", "bmi"},
    "options": {"method", "posture", "model", "raw_modes"},
}


def _inputs(case: Case) -> dict[str, Any]:
    state, landmarks = case.face, case_landmarks(case)
    rows = np.column_stack([landmarks.points, landmarks.confidence]).tolist()
    return {
        "landmarks": dict(zip(landmarks.names, rows, strict=True)),
        "jaw": jaw_to_case(case).tolist(),
        "painted": zlib.crc32(b"".join(dabs_of(bone).tobytes() for bone in skull_objects(case))),
        "threshold": case.ct.threshold,
        "sex": state.sex,
        "age": np.ravel(state.estimate("age")).tolist(),
        "bmi": np.ravel(state.estimate("bmi")).tolist(),
        "method": state.method,
        "posture": state.posture,
        "model": state.model_path,
        "raw_modes": state.raw_modes,
    }


def remember(case: Case) -> None:
    case.face.fitted_from = json.dumps(_inputs(case))


def changed(case: Case) -> set[str]:
    """The inputs that differ from the last fit's, by their names in `_GROUPS`."""
    if not case.face.fitted_from:
        return set()
    then, now = json.loads(case.face.fitted_from), _inputs(case)
    if np.allclose(then["jaw"], now["jaw"], rtol=0, atol=_SAME_MM):
        now["jaw"] = then["jaw"]
    old, new = then.pop("landmarks"), now.pop("landmarks")
    same = old.keys() == new.keys() and np.allclose([*old.values()], [*new.values()], rtol=0, atol=_SAME_MM)
    return {name for name in now if now[name] != then[name]} | (set() if same else {"landmarks"})


def staleness(case: Case) -> str:
    """What has changed since the fit, for people to read; empty if nothing has."""
    inputs = changed(case)
    groups = ", ".join(group for group, members in _GROUPS.items() if inputs & members)
    return f"Changed since the fit: {groups}. Reconstruct again." if groups else ""
