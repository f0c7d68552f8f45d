"""The strip under the header that says how an attached game stands, and what became of the edits."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from nicegui import ui

from cunning.agent.recording.file import SUFFIX
from cunning.inspector.attached.replay import replay_around
from cunning.inspector.jobs import Job
from cunning.inspector.session import Session
from cunning.inspector.sources.attached import Attached
from cunning.inspector.widgets.markup import Node, alert, button, h
from cunning.inspector.widgets.panel import Panel
from cunning.inspector.widgets.results import job_state

_IDLE_SECONDS = 2.0


class AttachedBar:
    def __init__(self, session: Session, source: Attached, redraw: Callable[[], None]) -> None:
        self._session, self._source, self._game = session, source, source.game
        self._panel = Panel(self, redraw, "attached-bar")
        self._saving: Job[bytes] | None = None
        self._shows_traceback = False

    def refresh(self) -> None:
        source, ending = self._source, self._game.ending
        if self._saving and self._saving.result:
            ui.download.content(self._saving.result, Path(self._game.title).stem + SUFFIX)
            self._saving = None
        is_live = source.is_live and not ending
        buttons = [
            button("Go to the end" if ending else "● Live", "live", css="live", aria_pressed=is_live),
            button("Save replay", "save", disabled=bool(self._saving and self._saving.is_running)),
        ]
        self._panel.show(
            h(
                ".spread.standing",
                h("span", self._standing(), role="status"),
                source.playback and h(".spread", buttons),
            ),
            self._saving and job_state(self._saving),
            ending and ending.traceback and self._traceback(ending.traceback),
            self._edits(),
        )

    def on_traceback(self) -> None:
        self._shows_traceback = not self._shows_traceback

    def on_live(self) -> None:
        self._source.go_live()

    def on_scrub(self, position: int) -> None:
        self._source.past = self._game.past
        self._source.scrub(position)

    def on_send(self, path: str) -> None:
        assert self._source.team_editor
        self._game.send_edit(path, self._source.team_editor.fingerprints()[path])

    def on_save(self) -> None:
        game, past, position = self._game, self._source.past, self._source.position
        self._saving = self._session.start_job(lambda progress: replay_around(game, past, position, progress))

    def on_stop(self) -> None:
        if self._saving:
            self._saving.stop(timeout=1.0)
        self._saving = None

    def _traceback(self, text: str) -> Node:
        toggle = button(
            "Hide the traceback" if self._shows_traceback else "Show the traceback", "traceback", css="link"
        )
        return alert(text.splitlines()[-1], " ", toggle, self._shows_traceback and h("pre.traceback", text))

    def _standing(self) -> Node:
        game, source = self._game, self._source
        if game.ending:
            how = (
                "crashed" if game.ending.traceback else "was killed, or crashed" if game.ending.crashed else "has ended"
            )
            yield h("b", f"The game {how}. ")
        if not source.playback:
            yield "No agent decided anything." if game.ending else "Waiting for the first decision of an agent."
            return
        fight, count = source.past.fight_at(source.position).number, game.past.last_fight.number
        if count > 1:
            yield h("b", f"Fight {fight} of {count}. " if fight < count else f"Fight {fight}. ")
        if not game.ending and time.monotonic() > game.last_active + _IDLE_SECONDS:
            yield f"No agent has decided for {_duration(time.monotonic() - game.last_active)}. "
        elif not (game.ending or source.is_live):
            behind = game.past.blocks[-1].began - source.past.block_of(source.position).began
            yield f"The game goes on, {_duration(behind)} ahead of this. "
        kept = source.past.blocks[-1].began - source.past.blocks[0].began
        yield f"The timeline holds {_duration(kept)} of play."
        yield game.lost and f" {game.lost:,} decisions are missing, as the game did not wait for the inspector."

    def _edits(self) -> Iterator[Node]:
        game, editor = self._game, self._source.team_editor
        taken_up = []
        for path, fingerprint in editor.fingerprints().items() if editor else ():
            name, in_use = Path(path).name, game.in_use[path]
            if game.brains[in_use.brain].fingerprint == fingerprint:
                taken_up += [(in_use.since, in_use.since_time, name)] if in_use.since is not None else []
            elif game.ending:
                yield h(".banner", f"The game ended with another version of {name} than the one that is saved.")
            elif game.edits.get(path, (0, ""))[1] != fingerprint:
                text = f"The game is playing another version of {name} than the one that is saved."
                yield h(".banner.spread", text, button("Send it to the game", "send", path))
            elif refusal := game.refusals.get(path):
                yield alert(h("b", f"The game cannot use this edit of {name}, and keeps the version before. "), refusal)
            else:
                yield h(".banner", f"Your edit of {name} is sent. No agent has decided by it yet.")
        if taken_up:
            position, when, name = max(taken_up)
            first = position >= game.past.start and button("Go to its first decision", "scrub", position, css="link")
            yield h(".banner.taken-up", f"The game took up the edit of {name} at {when}. ", first)


def _duration(seconds: float) -> str:
    minutes, rest = divmod(max(round(seconds), 1), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
