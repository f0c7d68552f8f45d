"""What happened to one character up to the frame on show."""

from itertools import islice

from cunning.agent.recording.logs import combat_log, reward_log
from cunning.inspector.view import View
from cunning.inspector.widgets.markup import Node, button, format_time, h, remark, table

_PAGE = 40  # lines


class _Log(View):
    _shown = _PAGE

    def on_seek(self, frame: int) -> None:
        self.session.source.seek(frame)

    def on_more(self) -> None:
        self._shown += _PAGE

    def _time(self, frame: int) -> Node:
        time = format_time(self.session.recording.time_of(frame))
        return h("button.link", time, press=("seek", frame), title="Go to this moment")

    def _listed(self, headings: list[str], rows: list[list[Node]], if_empty: str) -> Node:
        recording, character = self.session.recording, self.session.character
        return [
            h(".headline", h(f"h2.side-{recording.header.characters[character].side}", recording.name_of(character))),
            table(headings, rows) if rows else remark(if_empty),
            len(rows) == self._shown and button("Show earlier ones", "more"),
        ]


class CombatLog(_Log):
    TITLE, ORDER = "Log", 30

    def render(self) -> Node:
        session = self.session
        entries = islice(combat_log(session.recording, session.character, session.frame), self._shown)
        rows = [[self._time(entry.frame), h(f"span.entry-{entry.kind}", entry.text)] for entry in entries]
        return self._listed(["Time", "Event"], rows, "Nothing has happened to it yet.")


class RewardLog(_Log):
    TITLE, ORDER = "Rewards", 40

    def render(self) -> Node:
        session = self.session
        assert session.playback
        entries = reward_log(session.recording, session.playback.decisions, session.character, session.frame)
        rows = [
            [self._time(e.frame), e.purpose, e.measures or "nothing", "–" if e.reward is None else f"{e.reward:.3g}"]
            for e in islice(entries, self._shown)
        ]
        if_empty = "It has earned nothing yet. A behavior is paid when it ends."
        return self._listed(["Time", "For", "Measured", ">Reward"], rows, if_empty)
