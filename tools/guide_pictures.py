"""Draw the picture that shows where each landmark lies: `python -m tools.guide_pictures`."""

from dataclasses import dataclass

import numpy as np

from cranioface.engine.base import Floats, Ints
from cranioface.engine.geometry.mesh import Mesh, unit

BONE = np.array([240, 228, 204])
BACKGROUND = np.array([38, 38, 40])


@dataclass(frozen=True, eq=False)
class Camera:
    """An orthographic view. Azimuth is degrees from the front towards the subject's left."""

    azimuth: float
    elevation: float
    centre: Floats
    span_mm: float
    pixels: int

    @property
    def axes(self) -> Floats:
        """Rows: right, up and towards the viewer."""
        turn, tilt = np.radians([self.azimuth, self.elevation])
        right = np.array([np.cos(turn), np.sin(turn), 0])
        towards = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
        return np.array([right, np.cross(towards, right), towards])

    def project(self, points: Floats) -> Floats:
        """Column and row in pixels, and nearness in millimetres."""
        scale = self.pixels / self.span_mm
        return (points - self.centre) @ self.axes.T * (scale, -scale, 1) + (self.pixels / 2, self.pixels / 2, 0)


def rasterised(mesh: Mesh, camera: Camera, values: Floats) -> tuple[Floats, Floats]:
    """Per pixel, the nearness of the surface (-inf where there is none) and its vertex `values` interpolated."""
    size = camera.pixels
    triangles = mesh.triangles[mesh.area_vectors @ camera.axes[2] > 1e-9]
    corners = camera.project(mesh.vertices)[triangles]
    low = np.clip(np.ceil(corners[..., :2].min(axis=1)), 0, size).astype(int)
    extent = np.clip(np.floor(corners[..., :2].max(axis=1)) + 1, 0, size).astype(int) - low
    counts = extent.prod(axis=1)
    owner: Ints = np.repeat(np.arange(len(corners)), counts)
    row, column = np.divmod(np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner], extent[owner, 0])
    row, column = row + low[owner, 1], column + low[owner, 0]
    u, v = corners[owner, :, 0] - column[:, None], corners[owner, :, 1] - row[:, None]
    weights = u[:, [2, 0, 1]] * v[:, [1, 2, 0]] - u[:, [1, 2, 0]] * v[:, [2, 0, 1]]
    inside = (weights >= -1e-9).all(axis=1)
    owner, pixel, weights = owner[inside], (row * size + column)[inside], weights[inside]
    weights /= weights.sum(axis=1, keepdims=True)
    depth = (weights * corners[owner, :, 2]).sum(axis=1)
    nearness, image = np.full(size * size, -np.inf), np.zeros(size * size)
    np.maximum.at(nearness, pixel, depth)
    front = depth == nearness[pixel]
    image[pixel[front]] = (weights[front] * values[triangles[owner[front]]]).sum(axis=1)
    return nearness.reshape(size, size), image.reshape(size, size)


def openness(mesh: Mesh, directions: int = 48) -> Floats:
    """The share of the sky that each vertex sees, which darkens the hollows."""
    seen, possible = np.zeros((2, len(mesh.vertices)))
    centre = (mesh.vertices.min(axis=0) + mesh.vertices.max(axis=0)) / 2
    for index in range(directions):
        camera = Camera(137.508 * index, np.degrees(np.arcsin((2 * index + 1) / directions - 1)), centre, 270, 270)
        nearness, _ = rasterised(mesh, camera, seen)
        column, row, depth = camera.project(mesh.vertices + 0.8 * mesh.vertex_normals).T
        facing = np.maximum(mesh.vertex_normals @ camera.axes[2], 0)
        seen += facing * (depth > nearness[row.round().astype(int), column.round().astype(int)] - 0.5)
        possible += facing
    share = seen / np.maximum(possible, 1e-9)
    return (share + mesh.adjacency @ share) / (1 + mesh.adjacency.sum(axis=1))


def shaded(mesh: Mesh, sky: Floats, camera: Camera) -> Floats:
    """A colour picture (pixels, pixels, 3) from 0 to 255, lit from the viewer's upper left."""
    normals = mesh.vertex_normals @ camera.axes.T
    key = np.maximum(normals @ unit(np.array([-0.5, 0.6, 0.65])), 0)
    light = (0.24 + 0.56 * key + 0.26 * np.maximum(normals[:, 2], 0)) * (0.14 + 0.86 * sky)
    nearness, image = rasterised(mesh, camera, np.minimum(light, 1) ** 0.85)
    return np.where(np.isfinite(nearness)[..., None], image[..., None] * BONE, BACKGROUND)
