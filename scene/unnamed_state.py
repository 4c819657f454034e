"""The points of a landmark file that wait for a name, as a case stores them."""

from typing import Any

from bpy.props import BoolProperty, CollectionProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup

# `unnamed` imports the case, which imports this module, so the callbacks import it late.


def _names(point: "UnnamedPoint", _context: Context, _typed: str) -> Any:  # noqa: ANN401
    from .unnamed import name_choices

    return name_choices(point.id_data.cranioface)


def _corrected(point: "UnnamedPoint", _context: Context) -> None:
    from .unnamed import show_unnamed

    point.suggested = point.unclear = False
    point.rival = ""
    show_unnamed(point.id_data.cranioface)


def _chosen(state: "UnnamedState", context: Context) -> None:
    from .unnamed import look_at_current

    look_at_current(context, state.id_data.cranioface)


class UnnamedPoint(PropertyGroup):
    """Its `name` is the label that the file gave it."""

    position: FloatVectorProperty(description="Millimetres, in the case's space")
    outwards: FloatVectorProperty(description="The side from which it can be seen")
    landmark: StringProperty(
        name="Landmark",
        description="Which landmark this point is. Type to search; empty leaves it out",
        search=_names,
        search_options={"SORT"},  # without SUGGESTION, so that Enter takes the first match and never half a word
        update=_corrected,
    )
    suggested: BoolProperty(description="`landmark` is a suggestion, and not the artist's choice")
    unclear: BoolProperty(description="The suggestion is not the only likely one")
    rival: StringProperty(description="The next likeliest landmark")


class UnnamedState(PropertyGroup):
    points: CollectionProperty(type=UnnamedPoint)
    index: IntProperty(name="Point", min=0, update=_chosen)
    taken: StringProperty(description="The landmarks that the same file has given already, parted by spaces")


CLASSES = (UnnamedPoint, UnnamedState)
