"""The bundled example: a synthetic skull, of no real person, and its landmarks."""

from .anatomy.landmarks import Landmarks
from .base import DATA
from .formats.landmark_files import read_landmarks
from .formats.mesh_files import read_mesh
from .geometry.mesh import Mesh

EXAMPLE_SKULL = DATA / "example_skull.ply"
EXAMPLE_LANDMARKS = DATA / "example_landmarks.csv"


def example_skull() -> Mesh:
    return read_mesh(EXAMPLE_SKULL)


def example_landmarks() -> Landmarks:
    return read_landmarks(EXAMPLE_LANDMARKS).landmarks
