"""What the tools that stay in hand over the 3D view share: their overlay, and how they start and end."""

from typing import Any

from bpy.types import Context, Event, SpaceView3D

from . import viewport
from .base import BaseOperator

_overlays: dict[type, object] = {}  # the draw handler of each tool that runs


def is_leaving(event: Event) -> bool:
    return event.value == "PRESS" and event.type in ("ESC", "RET", "NUMPAD_ENTER", "RIGHTMOUSE")


def is_plain_press(event: Event) -> bool:
    """With a modifier key, the mouse may be orbiting and a key may be undoing."""
    return event.value == "PRESS" and not (event.alt or event.ctrl or event.shift or event.oskey)


class ViewTool(BaseOperator):
    """A subclass ends `invoke` with `take_up`, and has `modal` end with `put_down` once `stop_asked` is set."""

    stop_asked = False

    @classmethod
    def is_running(cls) -> bool:
        return cls in _overlays

    @classmethod
    def unregister(cls) -> None:
        """Disabling the extension ends the tool without calling `cancel`."""
        if cls.is_running():
            SpaceView3D.draw_handler_remove(_overlays.pop(cls), "WINDOW")

    def draw_overlay(self) -> None:
        raise NotImplementedError

    def take_up(self, context: Context) -> set[Any]:
        _overlays[type(self)] = SpaceView3D.draw_handler_add(self.draw_overlay, (), "WINDOW", "POST_PIXEL")
        context.window_manager.modal_handler_add(self)
        viewport.redraw(context)
        return {"RUNNING_MODAL"}

    def put_down(self, context: Context) -> set[Any]:
        """Every change has had its own undo step, and finishing would add an empty one."""
        self.cancel(context)
        return {"CANCELLED"}

    def cancel(self, context: Context) -> None:
        self.unregister()
        if context.window:
            context.window.cursor_modal_restore()
            viewport.redraw(context)
