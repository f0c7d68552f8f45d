"""The top of the page: which fight this is, its score, and what went wrong."""

from collections.abc import Callable
from copy import deepcopy

from nicegui import ui

from cunning.agent.recording.file import SUFFIX, replay_bytes
from cunning.base.errors import CunningError
from cunning.inspector.attached.bar import AttachedBar
from cunning.inspector.jobs import Job
from cunning.inspector.playing.game_flags import command_for
from cunning.inspector.scoreboard import result_of, scoreboard
from cunning.inspector.session import Session
from cunning.inspector.sources.attached import Attached
from cunning.inspector.sources.own_game import GameFights
from cunning.inspector.sources.replays import Replays
from cunning.inspector.sources.source import Fights
from cunning.inspector.widgets.markup import Node, alert, button, h, select
from cunning.inspector.widgets.panel import Panel
from cunning.inspector.widgets.results import error_alert, watch_failure_button
from cunning.worlds.compiled.frame_writer import COLOURS


class PageHeader:
    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        with ui.element().classes("page-header"):
            self._session, self._panel, source = session, Panel(self, redraw), session.source
            self._attached = AttachedBar(session, source, redraw) if isinstance(source, Attached) else None
        self._saving: tuple[str, Job[bytes]] | None = None

    def refresh(self) -> None:
        session, source = self._session, self._session.source
        if self._attached:
            self._attached.refresh()
        if self._saving and not (job := self._saving[1]).is_running:
            if job.result:
                ui.download.content(job.result, self._saving[0])
            else:
                ui.notify(job.error, type="negative")
            self._saving = None
        errors = session.team_editor.errors if session.team_editor else []
        more = len(errors) > 1 and f" (and {len(errors) - 1} more)"
        score = h(".score", session.playback and scoreboard(session))
        seed = isinstance(source, GameFights) and h("small.seed", source.played_as, title="As your game was called")
        picker = h(".spread", self._fight_picker())
        self._panel.show(
            h("header", h("div", h("h1", "Cunning"), seed), score, picker),
            self._watched_run(),
            self._progress(),
            self._effect(),
            self._replay_hint(),
            source.error
            and error_alert(source.error, isinstance(source, GameFights) and watch_failure_button(source.failure)),
            errors and alert(h("b", "The last good version plays on. "), str(errors[0]), more),
        )

    def on_fight(self, number: str) -> None:
        if not (number.isdecimal() and 0 < int(number) <= 10**9):
            raise CunningError("a fight's number is a whole number from 1 to 1,000,000,000")
        assert self._session.fights
        self._session.fights.start_fight(int(number) - 1)

    def on_restart(self) -> None:
        assert self._session.fights
        self._session.fights.restart()

    def on_replay(self, index: str) -> None:
        assert isinstance(self._session.source, Replays)
        self._session.source.open(int(index))

    def on_part(self, index: str) -> None:
        source = self._session.source
        assert isinstance(source, Replays)
        source.show(source.fights[int(index)])

    def on_save(self) -> None:
        session, recording = self._session, deepcopy(self._session.recording)  # the fight may go on meanwhile
        name = f"fight-{session.fights.index + 1}" if session.fights else "game"
        self._saving = name + SUFFIX, session.start_job(lambda _: replay_bytes(recording))

    def on_leave_run(self) -> None:
        self._session.leave_run()

    def on_stop(self) -> None:
        assert isinstance(self._session.source, GameFights)
        self._session.source.stop()

    def on_watch_failure(self) -> None:
        assert isinstance(self._session.source, GameFights)
        self._session.watch_failure(self._session.source.failure)

    def on_show(self, frame: int, character: int) -> None:
        self._session.select(character)
        self._session.source.seek(frame)

    def _progress(self) -> Node:
        source = self._session.source
        stop = isinstance(source, GameFights) and source.is_waiting and button("Stop", "stop")
        return source.status and h(".banner.spread", h("span", source.status), stop, role="status")

    def _effect(self) -> Node:
        source = self._session.source
        if not (isinstance(source, GameFights) and source.playback and (effect := source.effect)):
            return None
        if effect.frame is None:
            return h(".banner", "Played again from its seed: no decision changed.")
        recording = source.playback.recording
        first = button(recording.clock_at(effect.frame), "show", effect.frame, effect.character, css="link")
        before, after = result_of(effect.before.header), result_of(recording.header)
        results = f" Before: {before}. Now: {after}." if before != after else f" The result is as before: {after}."
        return h(".banner", "Played again from its seed: the first decision that changed is at ", first, ".", results)

    def _replay_hint(self) -> Node:
        session = self._session
        if not (isinstance(session.source, Replays) and session.playback):
            return None
        command = command_for(session.recording.header)
        return command and h(".banner", "A replay runs no code. To edit these brains and play on: ", h("code", command))

    def _watched_run(self) -> Node:
        session = self._session
        if not session.watched:
            return None
        if session.learned_copy:
            text = f"is a read-only copy of what {session.watched} learned, as its folder holds other text."
        else:
            text = f"is the team in {session.watched}. Saves of its brains go into that folder."
        return h(".banner.spread", f"{COLOURS[0]} {text}", button(f"Back to {session.arguments.names[0]}", "leave_run"))

    def _fights_of(self, replay: Replays) -> Node:
        if len(replay.fights) < 2:
            return [h("small", fight.header.title) for fight in replay.fights]
        labels = (": ".join(filter(None, (fight.header.title, result_of(fight.header)))) for fight in replay.fights)
        return select("Fight", dict(enumerate(labels)), replay.fights.index(self._session.recording), "part")

    def _fight_picker(self) -> Node:
        source = self._session.source
        if isinstance(source, Replays):
            names = {at: path.name for at, path in enumerate(source.paths)}
            return [self._fights_of(source), select("Replay", names, source.index, "replay")]
        if not isinstance(source, Fights):
            return None
        can_save = source.playback and (source.is_complete or source.player)
        shown = "" if isinstance(source, GameFights) and source.failed else source.index + 1  # it may be of no match
        number = h("input", type="number", min=1, value=shown, change=("fight",), aria_label="Fight number")
        return [
            h("label", "Fight ", number),
            button("Restart", "restart"),
            button("Next fight", "fight", str(source.index + 2)),
            button("Save replay", "save", disabled=bool(self._saving) or not can_save),
        ]
