"""The base classes of the views, which are the tabs beside the field."""

from collections.abc import Callable
from typing import ClassVar, Literal

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.base.errors import CunningError
from cunning.inspector.session import Session
from cunning.inspector.widgets.markup import Node, alert, h, remark
from cunning.inspector.widgets.panel import Panel


class View:
    """`render` is called a few times a second while it is on show, and after each of its `on_` methods."""

    TITLE: ClassVar[str] = ""
    ORDER: ClassVar[int] = 100
    WIDTH: ClassVar[Literal["normal", "half", "full"]] = "normal"  # of the page; "full" hides the field

    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        self.session, self.redraw = session, redraw
        self.panel = Panel(self, redraw)

    @classmethod
    def applies(cls, session: Session) -> bool:
        return session.playback is not None

    def render(self) -> Node:
        raise NotImplementedError

    def refresh(self) -> None:
        try:
            self.panel.show(self.render())
        except CunningError as error:
            self.panel.show(alert(str(error)))

    def on_go_to(self, position: int, view: str = "") -> None:
        """Show that decision, perhaps in another view. While a person plays there is no going back."""
        assert self.session.playback
        if not self.session.source.player:
            self.session.playback.go_to(position)
            self.session.view = view or self.session.view

    def on_skip(self, forward: bool) -> None:
        assert self.session.playback
        self.session.playback.skip(forward)


class DecisionView(View):
    """A view that explains the decision on show."""

    def render(self) -> Node:
        session = self.session
        assert session.playback
        name, as_coordinator = session.recording.name_of(session.character), session.playback.as_coordinator
        if session.is_played(session.character) and not as_coordinator:
            return remark(f"You are playing {name}. Pick another character to see it think.")
        control = session.playback.moment.control_of(session.character, as_coordinator)
        if control.played_since is not None:
            since = session.recording.clock_at(control.played_since)
            return h("p.notice", f"A person has been playing {name} since {since}, so its brain decides nothing.")
        if decision := session.decision:
            return self.explain(decision)
        if not session.recording.header.characters[session.character].has_brain:
            return remark(f"{name} is run by the world, and has no brain.")
        return remark(f"{'The coordinator' if as_coordinator else name} has made no decision yet.")

    def explain(self, decision: RecordedDecision) -> Node:
        raise NotImplementedError

    def on_edit(self, file: str, line: int) -> None:
        self.session.view, self.session.edit_location = "Brain", (file, line)
