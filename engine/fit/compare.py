"""A reconstruction against the true face. Nothing is realigned: both stay in the skull's frame."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ..base import Bools, Floats, Refusal
from ..geometry.mesh import Mesh
from ..geometry.rigid import transformed
from ..geometry.surface import Surface

FACE_RADIUS_MM, NOSE_RADIUS_MM = 95.0, 22.0  # around the true nose tip
CLOSE_MM = 2.5
APART_MM = 25.0
MAX_SAMPLES = 400_000


@dataclass(frozen=True)
class Comparison:
    mean_mm: float
    within_close: float  # the share of the true face within CLOSE_MM
    nose_mm: float
    p95_mm: float
    covered: float | None  # the share within the error band, where the face has one


def compare(face: Mesh, truth: Mesh, to_head: Floats, nose_tip: Floats, error_mm: Floats | None = None) -> Comparison:
    """Distances from the true face to the reconstruction, both in millimetres.

    `to_head` is the rigid motion into the head frame, and `nose_tip` lies near the true nose.
    """
    points, _ = truth.sample(min(int(truth.areas.sum()) + 1, MAX_SAMPLES))
    level = transformed(points, to_head)
    around_nose = np.flatnonzero(np.linalg.norm(points - nose_tip, axis=1) < APART_MM)
    if not len(around_nose):
        raise Refusal(
            f"The true skin comes no nearer than {APART_MM:g} mm to the nose of the reconstruction. "
            "Both must be in the skull's coordinates and units."
        )
    from_tip = np.linalg.norm(points - points[around_nose[level[around_nose, 1].argmin()]], axis=1)
    keep = _seen_from_front(level) & (from_tip < FACE_RADIUS_MM)
    nearest, triangles = Surface(face).nearest(points[keep])
    gaps = np.linalg.norm(nearest - points[keep], axis=1)
    return Comparison(
        mean_mm=float(gaps.mean()),
        within_close=float((gaps < CLOSE_MM).mean()),
        nose_mm=float(gaps[from_tip[keep] < NOSE_RADIUS_MM].mean()),
        p95_mm=float(np.quantile(gaps, 0.95)),
        covered=None if error_mm is None else float((gaps <= error_mm[face.triangles[triangles]].mean(axis=1)).mean()),
    )


def _seen_from_front(points: Floats) -> Bools:
    """Points on the outermost layer in any of five views, which leaves out airways and the inside of the mouth."""
    seen = np.zeros(len(points), bool)
    for yaw, pitch in ((0, 0), (55, 0), (-55, 0), (0, 30), (0, -30)):
        x, depth, z = Rotation.from_euler("zx", [yaw, pitch], degrees=True).apply(points).T
        column, row = (((values - values.min()) // 3).astype(int) for values in (x, z))
        nearest = np.full((column.max() + 1, row.max() + 1), np.inf)
        np.minimum.at(nearest, (column, row), depth)
        seen |= depth < nearest[column, row] + 4
    return seen
