"""The face model file: a zip of plain arrays (numpy's .npz) with a version and an origin."""

import zipfile
import zlib
from functools import cache
from pathlib import Path

import numpy as np

from ..anatomy.profile import PROPERTIES
from ..base import DATA, Refusal
from .face_model import EYE_CENTRES, FaceModel, Topology
from .gaussian import Gaussian

FORMAT = 1
MAX_BYTES = 1 << 30  # unpacked


def write_model(model: FaceModel, path: Path) -> None:
    topology = model.topology
    with Path(path).open("wb") as file:
        np.savez_compressed(
            file,
            cranioface_model=FORMAT,
            origin=model.origin,
            mean=model.gaussian.mean.astype(np.float32),
            modes=model.gaussian.modes.astype(np.float16),
            names=model.names,
            eye_radius_mm=model.eye_radius_mm,
            cage_quads=topology.cage_quads.astype(np.int32),
            skin_landmark_names=list(topology.skin_landmarks),
            skin_landmarks=list(topology.skin_landmarks.values()),
            skin_over_names=list(topology.skin_over),
            skin_over=list(topology.skin_over.values()),
            region_names=list(topology.regions),
            regions=np.array(list(topology.regions.values())),
        )


def read_model(path: Path) -> FaceModel:
    path = Path(path)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise Refusal(f"{path.name} unpacks to more than {MAX_BYTES >> 30} GB, too much for a face model.")
        with np.load(path, allow_pickle=False) as arrays:
            if (version := int(arrays["cranioface_model"])) > FORMAT:
                raise Refusal(f"{path.name} has model format {version}, which needs a newer Cranioface. Update it.")
            return _checked(_model_of(arrays))
    except Refusal:
        raise
    except OSError as error:
        raise Refusal(f"{path.name} cannot be read: {error.strerror}.") from error
    except (KeyError, ValueError, TypeError, IndexError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise Refusal(f"{path.name} is not a Cranioface face model, or is damaged. Choose another file.") from error


@cache
def default_model() -> FaceModel:
    return read_model(DATA / "synthetic_model.npz")


def _model_of(arrays: np.lib.npyio.NpzFile) -> FaceModel:
    topology = Topology(
        arrays["cage_quads"].astype(np.int64),
        dict(zip(arrays["skin_landmark_names"].tolist(), arrays["skin_landmarks"].tolist(), strict=True)),
        dict(zip(arrays["skin_over_names"].tolist(), arrays["skin_over"].tolist(), strict=True)),
        dict(zip(arrays["region_names"].tolist(), arrays["regions"], strict=True)),
    )
    return FaceModel(
        Gaussian(arrays["mean"].astype(np.float64), arrays["modes"].astype(np.float32)),
        tuple(arrays["names"].tolist()),
        topology,
        float(arrays["eye_radius_mm"]),
        str(arrays["origin"]),
    )


def _checked(model: FaceModel) -> FaceModel:
    gaussian, quads = model.gaussian, model.topology.cage_quads
    length = 3 * (int(quads.max()) + 1 + len(model.names)) + len(PROPERTIES)
    consistent = (
        gaussian.mean.shape == (length,)
        and gaussian.modes.ndim == 2
        and len(gaussian.modes) == length
        and np.isfinite(gaussian.mean).all()
        and np.isfinite(gaussian.modes).all()
        and quads.min() >= 0
        and {*EYE_CENTRES, "pronasale"} <= set(model.names)
        and all(len(mask) == model.topology.subdivision.shape[0] for mask in model.topology.regions.values())
    )
    if not consistent:
        raise ValueError("the arrays do not belong together")
    return model
