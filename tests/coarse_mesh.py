"""A mesh with fewer triangles, to keep tests quick and fixtures small."""

import numpy as np

from cranioface.engine.geometry.mesh import Mesh, cleaned


def coarse(mesh, cell_mm):
    cells = np.round(mesh.vertices / cell_mm) @ [1, 1e3, 1e6]
    _, cell, counts = np.unique(cells, return_inverse=True, return_counts=True)
    merged = np.stack([np.bincount(cell, axis) / counts for axis in mesh.vertices.T], axis=1)
    return cleaned(Mesh(merged, cell[mesh.triangles]))
