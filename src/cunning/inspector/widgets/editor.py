"""The text editor. The browser owns the text that is being edited, and reports it here."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from nicegui import ui

from cunning.inspector.editing.draft import Draft
from cunning.inspector.editing.marks import Mark
from cunning.inspector.widgets.markup import Node, h

_STORAGE_KEY = "cunning-drafts"  # in the tab's session storage, which outlasts a reload and the server


class Editor(ui.element, component="editor.js"):
    def __init__(self, on_drafts: Callable[[list[Draft]], None], on_action: Callable[[str, Draft], None]) -> None:
        """`on_drafts` gets all the text that no file holds. An action comes with the text that was on show."""
        super().__init__()
        self._on_drafts, self._on_action, self._parts = on_drafts, on_action, list[str]()
        self._props["storage-key"] = _STORAGE_KEY
        self.on("part", lambda event: self._receive(**event.args))

    def show(
        self,
        key: str,
        name: str,
        is_locked: bool,
        saved: Mapping[str, tuple[str, bool]],
        marks: tuple[str, Sequence[Mark]],
    ) -> None:
        """`saved` has each file's text, and whether that is a tab edit. `marks` begins with the text that they fit."""
        content = {
            "shown": key,
            "name": name,
            "isLocked": is_locked,
            "saved": {each: {"text": text, "isTabEdit": is_tab_edit} for each, (text, is_tab_edit) in saved.items()},
            "marks": {"text": marks[0], "list": [vars(mark) for mark in marks[1]]},
        }
        if self._props.get("content") != (encoded := json.dumps(content)):
            self._props["content"] = encoded
            self.update()

    def reveal(self, line: int) -> None:
        self.run_method("reveal", line)

    def replace(self, key: str, text: str) -> None:
        """Replace the text as an unsaved edit, which Ctrl+Z takes back."""
        self.run_method("replace", key, text)

    def release(self, draft: Draft) -> None:
        """Go back to the saved text, unless more has been typed since."""
        self.run_method("release", draft.key, draft.typed)

    def _receive(self, text: str, index: int, count: int) -> None:
        self._parts[index:] = [text]
        if len(self._parts) == count:
            report = json.loads("".join(self._parts))
            self._on_drafts([_draft_of(draft) for draft in report["drafts"]])
            if "action" in report:
                self._on_action(report["action"], _draft_of(report["draft"]))


def editor_button(text: str, action: str, css: str = "", **attributes: Any) -> Node:
    """A button that acts on the text as the browser has it at the click. "discard" and "download" need no server."""
    # Without a key, the button under the pointer would be reused for another one when its row changes.
    return h(f"button.{css}", text, key=action, data_editor=action, **attributes)


def on_stored_drafts(element: ui.element, handler: Callable[[], None]) -> None:
    """Call `handler` if this tab holds text from before its page was loaded."""
    element.on("drafts", handler, args=[])
    ui.run_javascript(
        f"if (sessionStorage.getItem('{_STORAGE_KEY}')) getHtmlElement({element.id}).dispatchEvent(new Event('drafts'))"
    )


def _draft_of(fields: dict[str, Any]) -> Draft:
    return Draft(fields["key"], fields["base"], fields["typed"], tuple(fields["sent"]), fields["isTabEdit"])
