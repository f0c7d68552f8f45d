"""A part of the page that is described afresh whenever it may have changed. The browser patches what did."""

import json
from collections.abc import Callable

from nicegui import ui

from cunning.base.errors import CunningError
from cunning.inspector.widgets.markup import Node, h


class Panel(ui.element, component="panel.js"):
    def __init__(self, owner: object, after: Callable[[], None], css: str = "") -> None:
        """An event calls the `on_` method of `owner` that it names, and then `after`."""
        super().__init__()
        self._owner, self._after = owner, after
        self.classes(css).on("act", lambda event: self.act(*event.args["act"])).show()

    def show(self, *nodes: Node) -> None:
        if self._props.get("tree") != (tree := json.dumps(h("div", nodes))):
            self._props["tree"] = tree
            self.update()

    def act(self, name: str, *arguments: object) -> None:
        try:
            getattr(self._owner, f"on_{name}")(*arguments)
        except (CunningError, OSError) as error:
            ui.notify(str(error), type="negative", multi_line=True, timeout=8000, close_button=True)
        self._after()
