"""One tab of the browser: it lays out the parts, and keeps them up with its session."""

import time
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

from nicegui import ui

from cunning.base.errors import CunningError
from cunning.inspector.address import Address
from cunning.inspector.character_list import CharacterList
from cunning.inspector.field.panel import FieldPanel
from cunning.inspector.header import PageHeader
from cunning.inspector.session import Session
from cunning.inspector.view import View
from cunning.inspector.views import all_views
from cunning.inspector.views.brain import BrainView
from cunning.inspector.widgets.editor import on_stored_drafts
from cunning.inspector.widgets.markup import alert, button, h
from cunning.inspector.widgets.panel import Panel

_STYLES = Path(__file__).parent / "styles"
_TICK = 1 / 100  # seconds
_TEXT_EVERY = 0.2  # seconds; numbers that change faster cannot be read


class Page:
    def __init__(self, session: Session, query: Mapping[str, str]) -> None:
        self._address = Address(session, query)
        self._session, self._view_types, self._due = session, all_views(), 0.0
        self._views: dict[type[View], tuple[ui.element, View]] = {}
        with ui.element().classes("inspector") as self._root:
            self._parts = PageHeader(session, self._redraw), CharacterList(session, self._redraw)
            self._field_panel = FieldPanel(session, self._redraw)
            with ui.element().classes("sidebar") as self._sidebar:
                self._tabs = Panel(self, self._redraw)
        on_stored_drafts(self._root, lambda: self.on_view("Brain"))
        ui.timer(_TICK, self._tick)

    @staticmethod
    def add_style() -> None:
        sheets = sorted(_STYLES.glob("*.css"), key=lambda sheet: (sheet.stem != "base", sheet))
        ui.add_css("".join(sheet.read_text(encoding="utf-8") for sheet in sheets))

    @staticmethod
    def show_error(error: CunningError) -> None:
        Panel(None, lambda: None).show(alert(f"{error}\n\nMend this, and load the page again."))

    def on_view(self, title: str) -> None:
        self._session.view = title

    def _redraw(self) -> None:
        """Redraw at the next tick, so that a drag along the timeline builds no backlog."""
        self._due = 0.0

    def _tick(self) -> None:
        session, was_at = self._session, self._session.frame
        try:
            session.tick()
            self._address.refresh()
        except CunningError as error:
            session.source.error = str(error)
        is_due = (now := time.monotonic()) >= self._due
        if is_due or (session.source.player and session.frame != was_at):
            self._field_panel.refresh()
        self._field_panel.draw()
        if is_due:
            self._due = now + _TEXT_EVERY
            for part in self._parts:
                part.refresh()
            self._refresh_view()

    def _refresh_view(self) -> None:
        session = self._session
        offered = [cls for cls in self._view_types if cls.applies(session)]
        is_waiting = not (session.playback or session.source.error) and session.source.status
        fallback = offered[0] if offered and not is_waiting else None
        shown = next((cls for cls in offered if session.view == cls.TITLE), fallback)
        groups = (
            h("div", (button(cls.TITLE, "view", cls.TITLE, role="tab", aria_selected=cls is shown) for cls in group))
            for _, group in groupby(offered, lambda cls: cls.ORDER >= BrainView.ORDER)  # of this fight, and of the team
        )
        self._tabs.show(h("nav", groups, role="tablist"))
        width = shown.WIDTH if shown and session.playback else "full"
        if width == "full" and session.is_playing:  # nobody can see it
            session.source.seek(session.frame)
        self._root.classes(replace=f"inspector {width}")
        # Only the editor can hand a tab edit to the browser, whichever view has made it.
        has_tab_edits = session.team_editor and session.team_editor.store.tab_edits
        active = {shown, BrainView if has_tab_edits else None}
        for cls in offered:
            if cls in active and cls not in self._views:
                with self._sidebar, ui.element().classes(f"view view-{cls.TITLE.split()[0].lower()}") as box:
                    self._views[cls] = box, cls(session, self._redraw)
        for cls, (box, view) in self._views.items():
            box.set_visibility(cls is shown)
            if cls in active:
                view.refresh()
