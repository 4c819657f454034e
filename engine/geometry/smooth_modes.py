"""Smooth random deformations of a nearly symmetric object, as the leading modes of a Gaussian process."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from ..base import Floats


def smooth_modes(
    points: Floats, knots: Floats, scales: Sequence[tuple[float, float]], count: int, asymmetry: float
) -> Floats:
    """The `count` largest modes (n, 3, count), each one standard deviation long.

    `scales` are pairs of length and standard deviation. The modes are resolved best where the `knots` are
    densest. Points and knots may carry further coordinates after x, y and z, which loosen the tie between parts.
    Deformations that break the symmetry about x = 0 are `asymmetry` times as large as those that keep it.
    """
    knots = knots[knots[:, 0] > 0]
    mirrored = knots * np.r_[-1, np.ones(knots.shape[1] - 1)]

    def kernel(a: Floats, b: Floats) -> Floats:
        squares = cdist(a, b, "sqeuclidean").astype(np.float32)
        return np.sum([sd**2 * np.exp(squares / np.float32(-(length**2))) for length, sd in scales], axis=0) / 2

    own, other = kernel(points, knots), kernel(points, mirrored)
    fields = []  # (variance over the knots, axis, values at the points)
    for parity in (1, -1):
        values, vectors = np.linalg.eigh(np.float64(1) * kernel(knots, knots) + parity * kernel(knots, mirrored))
        values, vectors = values[::-1][: count // 2], vectors[:, ::-1][:, : count // 2]
        basis = (own + parity * other) @ (vectors / np.sqrt(np.maximum(values, 1e-3))).astype(np.float32)
        for axis in range(3):
            size = 1.0 if (axis == 0) == (parity == -1) else asymmetry
            fields += [(value * size, axis, size * field) for value, field in zip(values, basis.T, strict=True)]
    fields.sort(key=lambda field: -field[0])
    modes = np.zeros((count, 3, len(points)), np.float32)
    for mode, (_, axis, field) in zip(modes, fields, strict=False):
        mode[axis] = field
    return np.ascontiguousarray(modes.T)


def rigid_modes(points: Floats) -> Floats:
    """(n, 3, 6): three shifts, then three small turns about the origin."""
    turns = np.stack([np.cross(axis, points) for axis in np.eye(3)], axis=2)
    return np.concatenate([np.broadcast_to(np.eye(3), turns.shape), turns], axis=2)
