"""What one character did, and what happened to it, up to the frame on show."""

from collections.abc import Iterator
from itertools import islice

from cunning.agent.recording.logs import LogEntry, combat_log
from cunning.inspector.view import View
from cunning.inspector.widgets.markup import Node, button, h, remark

_PAGE = 40  # lines
_KINDS = {
    "Actions": ("act", "other"),
    "Waits": ("waiting",),
    "Health": ("dealt", "hurt", "healed"),
    "Effects": ("effect",),
}
_MAX_READ = 2000  # entries for each page, so that a filter which hides nearly all does not read the whole fight


class CombatLog(View):
    TITLE, ORDER = "Log", 30
    _shown = _PAGE
    _hidden = frozenset[str]()

    def render(self) -> Node:
        session, recording, playback = self.session, self.session.recording, self.session.playback
        assert playback
        hidden = {kind for name in self._hidden for kind in _KINDS[name]}
        log = combat_log(recording, session.character, session.frame, playback.as_coordinator)
        read = list(_until(log, hidden, self._shown, _MAX_READ * self._shown // _PAGE))
        entries = [entry for entry in read if entry.kind not in hidden]
        name = "The coordinator" if playback.as_coordinator else recording.name_of(session.character)
        present = {entry.kind for entry in read} | hidden
        filters = [each for each, kinds in _KINDS.items() if present.intersection(kinds)]
        toggles = (button(each, "toggle", each, css="quiet", aria_pressed=each not in self._hidden) for each in filters)
        rows = (self._row(entry, playback.position) for entry in entries)
        return [
            h(
                ".headline.spread",
                h(f"h2.side-{recording.header.characters[session.character].side}", name),
                (len(filters) > 1 or hidden) and h(".spread", toggles),
            ),
            h("table.log", h("tbody", rows)) if entries else remark("Nothing has happened to it yet."),
            next(log, None) and button("Show earlier ones", "more"),
        ]

    def on_seek(self, frame: int) -> None:
        self.session.source.seek(frame)

    def on_more(self) -> None:
        self._shown += _PAGE

    def on_toggle(self, name: str) -> None:
        self._hidden ^= {name}

    def _row(self, entry: LogEntry, shown: int | None) -> Node:
        recording, main = self.session.recording, entry.text.removesuffix(" on itself")
        text = h(f"span.entry-{entry.kind}", main, main != entry.text and h("span.entry-effect", " on itself"))
        if entry.position is None:
            time = h("button.link", recording.clock_at(entry.frame), press=("seek", entry.frame))
            return h("tr", h("td", time), h("td", text))
        at = recording.clock_at_decision(entry.position)
        time = h("button.link", at, press=("go_to", entry.position), title="Go to this decision")
        why = h("button.link.entry", text, press=("go_to", entry.position, "Rules"), title="Why? Open it in Rules")
        note = "not begun" if entry.kind == "waiting" else entry.times > 1 and f"×{entry.times:,}"
        is_current = shown is not None and entry.position <= shown <= (entry.last_position or entry.position)
        return h("tr", h("td", time), h("td", why, note and h("small", f" {note}")), classes={"current": is_current})


def _until(log: Iterator[LogEntry], hidden: set[str], count: int, limit: int) -> Iterator[LogEntry]:
    """The entries until `count` of them are not hidden."""
    for entry in islice(log, limit):
        yield entry
        if not (count := count - (entry.kind not in hidden)):
            return
