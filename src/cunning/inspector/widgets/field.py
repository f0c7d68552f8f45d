"""The canvas. It draws what `inspector.field.picture` describes."""

from collections.abc import Callable
from typing import Any

from nicegui import ui

from cunning.inspector.field.game_layers import for_canvas

_MIN_WIDTH = 100  # pixels; a hidden field has none


class FieldCanvas(
    ui.element,
    component="field.js",
    dependencies=["field_pen.js", "field_camera.js", "field_game.js", "field_painter.js"],
):
    def __init__(self, on_pick: Callable[[int | None, float, float], None], on_resize: Callable[[], None]) -> None:
        """A click comes with the character that is there, if any, and its x and y."""
        super().__init__()
        self.on("pick", lambda event: on_pick(event.args["character"], event.args["x"], event.args["y"]))
        self.on("resize", lambda event: self._resize(event.args), throttle=0.2)
        self.width, self._on_resize = 600, on_resize  # in pixels
        self._layers: dict[str, bytes] = {}  # as the browser has them

    def set_scenery(self, scenery: dict[str, Any] | None) -> None:
        self._props["scenery"] = scenery
        self.update()

    def show(self, picture: dict[str, Any], layers: dict[str, bytes], seconds: float) -> None:
        """Positions are interpolated from the previous picture over that time."""
        changed = {name: for_canvas(name, data) for name, data in layers.items() if data != self._layers.get(name, b"")}
        self._layers = layers
        self.run_method("show", picture, changed, seconds)

    def _resize(self, width: int) -> None:
        if width > _MIN_WIDTH:
            self.width = width
            self._on_resize()
