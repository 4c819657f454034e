"""How much less is known of the skin where the skull has lost bone."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.spatial import KDTree

from ..base import Floats
from ..geometry.field import covariance
from ..model.atlas import JAW_APART_MM, Atlas

# How one skull's surface strays from what the rest of it suggests: (length, sd) in mm.
SCALES = ((90.0, 2.6), (35.0, 1.7))
SYMMETRY = 0.8  # the correlation between a place and its twin
NOISE_MM, STRIDE = 1.0, 16


def missing_variance(atlas: Atlas, support: Floats, skin: Floats) -> Floats:
    """The variance (n,) that missing bone adds at points of the average skin (n, 3). Zero for a whole skull."""
    rows = np.flatnonzero(~atlas.on_teeth[: atlas.surface_size])[::STRIDE]
    sites = np.column_stack([atlas.points[rows], JAW_APART_MM * atlas.on_jaw[rows]])
    among = (covariance(sites, sites, SCALES) + SYMMETRY * covariance(sites, sites * [-1, 1, 1, 1], SCALES)).astype(
        float
    )
    among = (among + among.T) / 2

    def left_open(trust: Floats) -> Floats:
        root = np.linalg.cholesky(among + np.diag(NOISE_MM**2 / np.maximum(trust, 1e-4)))
        return np.diag(among) - (solve_triangular(root, among, lower=True, check_finite=False) ** 2).sum(axis=0)

    added = left_open(support[rows]) - left_open(np.ones(len(rows)))
    return np.maximum(added[KDTree(atlas.points[rows]).query(skin, 8)[1]].mean(axis=1), 0)
