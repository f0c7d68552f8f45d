"""What every tab is."""

from collections.abc import Callable
from typing import ClassVar, Literal

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.base.errors import CunningError
from cunning.inspector.session import Session
from cunning.inspector.widgets.markup import Node, alert, remark
from cunning.inspector.widgets.panel import Panel


class View:
    """`render` is called a few times a second while it is on show, and after each of its `on_` methods."""

    TITLE: ClassVar[str] = ""
    ORDER: ClassVar[int] = 100
    WIDTH: ClassVar[Literal["usual", "roomy", "wide"]] = "usual"  # a wide one takes the field's room too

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


class DecisionView(View):
    """Of the latest decision of the character that is looked at."""

    def render(self) -> Node:
        session = self.session
        name = session.recording.name_of(session.character)
        if session.person and session.person.character == session.character and not session.as_coordinator:
            return remark(f"You are playing {name}. Pick another character to see it think.")
        if moment := session.moment:
            return self.explain(moment)
        if not session.recording.header.characters[session.character].has_brain:
            return remark(f"{name} is run by the world, and has no brain.")
        return remark(f"{'The coordinator' if session.as_coordinator else name} has made no decision yet.")

    def explain(self, moment: RecordedDecision) -> Node:
        raise NotImplementedError

    def on_skip(self, onward: bool) -> None:
        self.session.skip(onward)

    def on_edit(self, file: str, line: int) -> None:
        self.session.view, self.session.spot = "Brain", (file, line)
