"""The keys that are pressed while no control wants them."""

from collections.abc import Callable

from nicegui import ui

LOST_FOCUS = "Blur"


class Keys(ui.element, component="keys.js"):
    def __init__(self, on_key: Callable[[str, bool], None]) -> None:
        """A key is named by its position, as KeyW or Shift+Digit1. It comes with whether it went down."""
        super().__init__()
        self.on("key", lambda event: on_key(event.args["key"], event.args["down"]))
        self.capture(False)

    def capture(self, everything: bool) -> None:
        """Whether to take every key, even Tab, or only those that control the playback."""
        if self._props.get("everything") != everything:
            self._props["everything"] = everything
            self.update()
