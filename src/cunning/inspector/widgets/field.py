"""The canvas. It draws what `inspector.picture` describes."""

from collections.abc import Callable
from typing import Any

from nicegui import ui


class FieldCanvas(ui.element, component="field.js"):
    def __init__(self, on_pick: Callable[[int | None, float, float], None]) -> None:
        """A click comes with the character that is there, if any, and its x and y."""
        super().__init__()
        self.on("pick", lambda event: on_pick(event.args["character"], event.args["x"], event.args["y"]))

    def set_scenery(self, scenery: dict[str, Any] | None) -> None:
        self._props["scenery"] = scenery
        self.update()

    def show(self, picture: dict[str, Any], seconds: float) -> None:
        """Positions are interpolated from the previous picture over that time."""
        self.run_method("show", picture, seconds)
