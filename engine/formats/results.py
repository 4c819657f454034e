"""The folder that a reconstruction leaves: face.ply, landmarks.csv, case.json, and restored_bone.ply if any."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from trimesh.exchange.ply import load_ply

from ... import __version__
from ..anatomy.profile import Profile
from ..anatomy.size import MM_PER_UNIT
from ..base import Floats, Ints
from ..fit.result import Reconstruction
from ..geometry.mesh import Mesh, joined
from ..geometry.sphere import sphere
from .landmark_files import write_landmarks
from .mesh_files import write_ply
from .output import atomic, make_folder, write_text

RECORD_FORMAT = 1
FACE, LANDMARKS, RECORD = "face.ply", "landmarks.csv", "case.json"
RESTORED = "restored_bone.ply"


def whole_face(result: Reconstruction) -> tuple[Mesh, Floats]:
    """The skin, then the two eyeballs, in the skull's millimetres, and the error band of each vertex."""
    eyes = [sphere(centre, result.eye_radius_mm).transformed(result.pose) for centre in result.face.eyes]
    mesh = joined(result.mesh(), *eyes)
    on_eyes = result.error_mm[result.topology.regions["lids"]].mean()
    return mesh, np.pad(result.error_mm, (0, len(mesh.vertices) - len(result.error_mm)), constant_values=on_eyes)


def case_record(result: Reconstruction, profile: Profile, units: str, inputs: Mapping[str, Path]) -> dict[str, Any]:
    """What went in and how the face was made. Inputs appear by hash alone, as a file's name may name a person."""
    return {
        "cranioface_case": RECORD_FORMAT,
        "version": __version__,
        "inputs": {role: {"sha256": _sha256(path)} for role, path in inputs.items()},
        "units": units,
        "profile": asdict(profile),
        "method": result.method,
        "model": result.model_origin,
        "shown": {name: round(value, 2) for name, value in result.properties.items()},
        "head_to_skull_mm": result.pose.round(9).tolist(),
        "skin_vertices": len(result.face.skin),
        "damage": list(result.damage),
        "notes": list(result.notes),
    }


def _provenance(result: Reconstruction, mesh: Mesh) -> dict[str, Floats]:
    """The vertex property for the mesh of `whole_face`, if the method gives it. An eye has that of its lids."""
    if result.provenance is None:
        return {}
    skin = mesh.vertices[: len(result.provenance)]
    nearest = KDTree(skin).query(mesh.vertices[len(skin) :].reshape(2, -1, 3).mean(axis=1))[1]
    eyes = result.provenance[nearest].repeat((len(mesh.vertices) - len(skin)) // 2)
    return {"provenance": np.r_[result.provenance, eyes].astype(float)}


def write_results(
    folder: Path, result: Reconstruction, record: Mapping[str, Any], restored: tuple[Mesh, Ints] | None = None
) -> None:
    """Write all the files in the skull's own units, or none of them. `restored` is bone with its provenance."""
    per_mm = 1 / MM_PER_UNIT[record["units"]]
    mesh, error_mm = whole_face(result)
    make_folder(folder)
    with ExitStack() as stack:
        face, landmarks, case = (stack.enter_context(atomic(folder / name)) for name in (FACE, LANDMARKS, RECORD))
        write_ply(face, mesh.scaled(per_mm), error_mm=error_mm, **_provenance(result, mesh))
        write_landmarks(landmarks, result.landmarks.scaled(per_mm))
        write_text(case, json.dumps(record, indent=2) + "\n")
        if restored:
            bone = stack.enter_context(atomic(folder / RESTORED))
            write_ply(bone, restored[0].scaled(per_mm), provenance=restored[1].astype(float))
    if not restored:  # an earlier run's would pass for this skull's
        (folder / RESTORED).unlink(missing_ok=True)


def read_error_band(path: Path) -> Floats | None:
    """The `error_mm` of each vertex of a PLY file that has it."""
    if path.suffix.lower() != ".ply":
        return None
    with path.open("rb") as file:
        data = load_ply(file, skip_materials=True)["metadata"]["_ply_raw"]["vertex"]["data"]
    names = data.dtype.names if isinstance(data, np.ndarray) else data
    return np.ravel(data["error_mm"]).astype(float) if "error_mm" in (names or ()) else None


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
