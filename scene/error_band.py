"""The face's error band, and its map."""

from bpy.types import Object

from ..engine.base import Floats, Refusal
from . import heat_map
from .objects import set_vertex_values, vertex_values

ATTRIBUTE = "error_mm"
_EDGES_MM = (2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0)
# Viridis, whose lightness rises steadily, so that it reads with any colour vision.
_COLOURS = ("#440154", "#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#fde725")
LEGEND = heat_map.Legend("error", "Error band (9 in 10)", _COLOURS, heat_map.millimetre_labels(_EDGES_MM), _EDGES_MM)


def store(skin: Object, error_mm: Floats) -> None:
    set_vertex_values(skin, ATTRIBUTE, error_mm)
    if heat_map.shows(skin, LEGEND):
        show(skin)


def show(skin: Object) -> None:
    error_mm = vertex_values(skin, ATTRIBUTE)
    if error_mm is None:
        raise Refusal("This face has lost its error band. Reconstruct again.")
    heat_map.show(skin, error_mm, LEGEND)
