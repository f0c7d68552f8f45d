"""The brains' text, to edit while they fight."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nicegui import ui

from cunning.base.errors import CunningError, Problem
from cunning.inspector.editing.brain_files import BrainFile
from cunning.inspector.editing.compare_panel import ComparePanel
from cunning.inspector.editing.draft import Draft
from cunning.inspector.editing.marks import Mark, marks_of
from cunning.inspector.editing.team_editor import TeamEditor
from cunning.inspector.session import Session
from cunning.inspector.view import View
from cunning.inspector.widgets.editor import Editor, editor_button
from cunning.inspector.widgets.markup import Node, alert, button, h, remark, select
from cunning.worlds.compiled.frame_writer import COLOURS

_CHECK_DELAY = 0.3  # seconds without typing, after which the text is checked
_MAX_LISTED = 4  # problems


@dataclass(frozen=True)
class _OpenFile:
    file: BrainFile
    saved: str  # if it cannot be read, the last text that is known
    draft: Draft | None
    read_error: str | None

    @property
    def is_unsaved(self) -> bool:
        return bool(self.draft and self.draft.is_unsaved(self.saved))

    @property
    def text(self) -> str:
        return self.draft.typed if self.draft and self.is_unsaved else self.saved


class BrainView(View):
    TITLE, ORDER, WIDTH = "Brain", 50, "half"

    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        super().__init__(session, redraw)
        self._editor = Editor(self._receive_drafts, self._act)
        self._compare_panel = ComparePanel(session, redraw)
        self._shown: _OpenFile | None = None
        self._file: BrainFile | None = None
        self._selection_count = session.selection_count
        self._version: object = None
        self._checked: object = None
        self._problems: list[Problem] = []
        self._marks: tuple[str, list[Mark]] = ("", [])
        self._typed_at, self._has_report = 0.0, False

    @classmethod
    def applies(cls, session: Session) -> bool:
        return session.team_editor is not None

    @property
    def _team_editor(self) -> TeamEditor:
        assert self.session.team_editor
        return self.session.team_editor

    def render(self) -> Node:
        if not self._has_report:  # until the browser has said what it kept, a tab edit would look undone
            return None
        in_teams = self._team_editor.files()
        keys = {file.key for file in in_teams}
        drafted = [BrainFile.from_key(key) for key in self.session.drafts]
        others = [file for file in drafted if file.key not in keys]
        line = self._choose_file(in_teams, others)
        if not (file := self._file):
            return remark("Neither team has a brain.")
        own, tab_edits = {each.key: each for each in in_teams}, self._team_editor.store.tab_edits
        opened = {
            each.key: self._open(each) for each in [*(own.get(each.key, each) for each in drafted), *tab_edits, file]
        }
        self._shown = shown = opened[file.key]
        reason = self._why_read_only(file)
        self._check(shown, line)
        saved = {key: (each.saved, each.file in tab_edits) for key, each in opened.items()}
        self._editor.show(file.key, file.path.name, bool(reason) and not shown.is_unsaved, saved, self._marks)
        if line:
            self._editor.reveal(line)
        if self.session.fights:
            self._compare_panel.refresh(file.side)
        names = {
            f"{each.side}|{each.path}": _label(each, each in in_teams, opened.get(each.key))
            for each in [*in_teams, *others, file]
        }
        return [
            h(
                ".spread",
                select("File", names, f"{file.side}|{file.path}", "file"),
                h("small.state", reason or self._state(shown, file in in_teams)),
                shown.is_unsaved and editor_button("Discard", "discard", title="Ctrl+Z brings your text back"),
                editor_button("Download", "download"),
                editor_button("Save", "save", "main", disabled=bool(reason), title="Ctrl+S"),
            ),
            self.session.fights
            and (swapped := self.session.fights.swaps.get(self.session.character))
            and remark(f"This character now plays {swapped}."),
            _file_alert(shown, can_save=not reason),
            file not in in_teams and remark(f"Neither team uses {file.path}."),
            file.is_protected and _protection_note(file, file in tab_edits),
            self._listed_problems(file.path),
        ]

    def on_file(self, key: str) -> None:
        self._file = BrainFile.from_key(key)

    def on_line(self, line: int) -> None:
        self._editor.reveal(line)

    def on_original(self) -> None:
        assert self._file
        self._editor.replace(self._file.key, self._team_editor.store.original(self._file))

    def on_save(self, draft: Draft) -> None:
        file = self._file_of(draft)
        if draft.typed != draft.base or draft.sent or not file.path.exists():
            self._team_editor.save(file, draft)
            self.session.reload()

    def on_keep_both(self, draft: Draft) -> None:
        if draft.typed != draft.base:  # or this is the second click, and the outside version is on show
            copy = self._team_editor.store.save_beside(self._file_of(draft), draft)
            ui.notify(f"Your text is in {copy.name}.")
            self._editor.release(draft)

    def _act(self, action: str, draft: Draft) -> None:
        self.panel.act(action, draft)
        self.refresh()  # so that the browser hears of a save, also if another view is opened at once

    def _receive_drafts(self, drafts: list[Draft]) -> None:
        before, self.session.drafts = self.session.drafts, {draft.key: draft for draft in drafts}
        if not self._has_report:
            self._has_report = True
            self.session.restore_tab_edits()
            if latest := max(drafts, key=lambda draft: draft.typed != draft.base, default=None):
                self._file = self._file_of(latest)
        elif before != self.session.drafts:
            self._typed_at = time.monotonic()
        self.redraw()

    def _file_of(self, draft: Draft) -> BrainFile:
        in_teams = (file for file in self._team_editor.files() if file.key == draft.key)
        return next(in_teams, BrainFile.from_key(draft.key))

    def _choose_file(self, in_teams: list[BrainFile], others: list[BrainFile]) -> int | None:
        """Open the brain of the selected character, or the file that was asked for. Returns the line to show."""
        session = self.session
        name, line = session.edit_location or ("", None)
        session.edit_location = None
        is_in_use = self._file in in_teams or (self._file and self._file.key in session.drafts)
        has_left = self._version is not self._team_editor.current and not is_in_use
        has_selected = session.selection_count != self._selection_count
        self._selection_count, self._version = session.selection_count, self._team_editor.current
        if name or has_selected or has_left or not self._file:  # never by itself while there is unsaved text on show
            side = session.recording.header.characters[session.character].side if session.playback else 0
            decision = session.decision
            wanted = name or (decision and decision.snapshot.name)
            self._file = min(in_teams or others, key=lambda f: (f.path.name != wanted, f.side != side), default=None)
            if name and not (self._file and self._file.path.name == name):
                ui.notify(f"{name} belongs to neither team, so it cannot be edited here.")
                return None
        return line

    def _open(self, file: BrainFile) -> _OpenFile:
        draft = self.session.drafts.get(file.key)
        try:
            return _OpenFile(file, self._team_editor.text_of(file), draft, None)
        except CunningError as error:
            if draft:
                known = draft.base
            elif self._shown and self._shown.file == file:
                known = self._shown.saved
            else:
                known = self._team_editor.played_text(file) or ""
            return _OpenFile(file, known, draft, str(error))

    def _why_read_only(self, file: BrainFile) -> str | None:
        if (copy := self.session.learned_copy) and file.path.is_relative_to(Path(copy.name).resolve()):
            return "This is a read-only copy of what the run learned."
        return self._team_editor.why_read_only(file)

    def _check(self, shown: _OpenFile, line: int | None) -> None:
        file, text, team_editor = shown.file, shown.text, self._team_editor
        state = (file, text, id(team_editor.current), tuple(team_editor.errors))
        if not line and (state == self._checked or time.monotonic() < self._typed_at + _CHECK_DELAY):
            return
        if team_editor.played_text(file) is None:  # no brain that plays has it, so it can be checked only once saved
            self._problems = [] if shown.is_unsaved else [p for p in team_editor.errors if _is_in(p, file.path)]
        else:
            self._problems = [] if team_editor.why_read_only(file) else team_editor.problems_of(file, text)
        self._checked = state
        self._marks = text, marks_of(text, [p for p in self._problems if _is_in(p, file.path)], line)

    def _state(self, shown: _OpenFile, is_in_teams: bool) -> str:
        if shown.is_unsaved:
            return "Not saved"
        if shown.read_error:
            return ""
        if not is_in_teams:
            return "Saved"
        if self._team_editor.errors:
            return "Saved with errors"
        if not self.session.fights:  # an attached game says itself what it plays
            return "Saved"
        return f"Playing the version {self._team_editor.current.label}"

    def _listed_problems(self, path: Path) -> Node:
        errors = [problem for problem in self._problems if problem.severity == "error"]
        listed = [
            h("li", button(f"Line {p.place.line}", "line", p.place.line, css="link"), f" {p.message}")
            if p.place and p.place.line and _is_in(p, path)
            else h("li", str(p))
            for p in errors[:_MAX_LISTED]
        ]
        rest = len(errors) - len(listed)
        return listed and h("ul.problems", listed, rest and h("li", f"and {rest} more"))


def _label(file: BrainFile, is_in_teams: bool, opened: _OpenFile | None) -> str:
    label = f"{COLOURS[file.side] if is_in_teams else 'Unused'} · {file.path.name}"
    return f"{label} •" if opened and opened.is_unsaved else label


def _file_alert(shown: _OpenFile, can_save: bool) -> Node:
    name = shown.file.path.name
    if not can_save:
        return shown.is_unsaved and alert("Your text cannot be saved here. Download it to keep it.")
    if shown.read_error and not shown.file.path.exists():
        return alert(f"{name} has been renamed or removed outside. Save writes it anew.")
    if shown.draft and shown.is_unsaved and (shown.read_error or shown.draft.conflicts_with(shown.saved)):
        return alert(
            h("p", f"{name} was changed outside while you were typing, so it will not be saved over."),
            shown.read_error and h("p", shown.read_error),
            editor_button("Keep my text in a file beside it", "keep_both"),
            editor_button("Drop my text", "discard"),
        )
    return shown.read_error and alert(shown.read_error)


def _protection_note(file: BrainFile, is_edited: bool) -> Node:
    return remark(
        "A stock brain" if file.is_stock else "A run's own copy",
        " is never changed: your saves play in this tab. Download the text to keep it. ",
        is_edited and button("Put back the original text", "original", css="link"),
    )


def _is_in(problem: Problem, path: Path) -> bool:
    return bool(problem.place and Path(problem.place.file).resolve() == path)
