"""The brains' text, to edit while they fight."""

import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

from nicegui import ui

from cunning.errors import CunningError, Problem
from cunning.files.atomic import write_file
from cunning.files.text import read_text
from cunning.inspector.draft import Draft, decorations, plain
from cunning.inspector.session import Session
from cunning.inspector.verdict import Verdict
from cunning.inspector.view import View
from cunning.inspector.widgets.markup import Node, alert, button, h, remark, select
from cunning.inspector.workshop import ConflictError, Workshop
from cunning.replays.cameras.camera import COLOURS

_PAUSE = 0.3  # seconds without typing, after which the text is checked
_MOST_LISTED = 4  # problems

File = tuple[int, Path]  # with its side


class Brain(View):
    TITLE, ORDER, WIDTH = "Brain", 50, "roomy"

    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        super().__init__(session, redraw)
        self._editor = ui.codemirror(theme="githubDark", line_wrapping=True, keymap={"Mod-s": self._save_by_key})
        self._editor.on_value_change(self._typed)
        self._verdict = Verdict(session, redraw)
        self._drafts: dict[File, Draft] = {}  # unsaved ones outlast a look at another file
        self._file: File | None = None
        self._followed: object = None
        self._checked: object = None
        self._problems: list[Problem] = []
        self._typed_at, self._is_in_conflict = 0.0, False

    @classmethod
    def applies(cls, session: Session) -> bool:
        return session.workshop is not None

    @property
    def _workshop(self) -> Workshop:
        assert self.session.workshop
        return self.session.workshop

    @property
    def _files(self) -> list[File]:
        return [(side, path) for side in (0, 1) for path in self._workshop.files(side)]

    def render(self) -> Node:
        line = self._follow()
        if not self._file:
            return remark("Neither team has a brain.")
        (side, path), files, troubles = self._file, self._files, list[Node]()
        try:
            self._take_up_outside_edit()
        except CunningError as error:
            troubles.append(alert(str(error)))
        draft = self._drafts.setdefault(self._file, Draft("", ""))
        self._show_text(draft, line)
        self._verdict.refresh(side)
        names = {
            at: f"{COLOURS[file[0]]} · {file[1].name}" + " •" * (file in self._drafts and self._drafts[file].is_changed)
            for at, file in enumerate(files)
        }
        return [
            h(
                ".spread" + ".unsaved" * any(each.is_changed for each in self._drafts.values()),
                select("File", names, files.index(self._file), "file"),
                h("small.state", self._state(draft)),
                draft.is_changed and button("Discard", "discard"),
                button("Save", "save", look="main", disabled=not draft.is_changed, title="Ctrl+S"),
            ),
            troubles,
            (swapped := self.session.swaps.get(self.session.figure)) and remark(f"This character now plays {swapped}."),
            self._is_in_conflict and self._conflict(path),
            self._workshop.is_stock(path)
            and remark("A stock brain: edits last as long as this tab. ", button("Download", "download", look="link")),
            self._listed_problems(path),
        ]

    def on_file(self, place: str) -> None:
        self._file = self._files[int(place)]

    def on_line(self, line: int) -> None:
        self._editor.reveal_line(line)

    def on_save(self) -> None:
        assert self._file
        draft = self._drafts[self._file]
        try:
            self._workshop.save(*self._file, text := draft.text, draft.base)
        except ConflictError:
            return  # `render` tells of it
        draft.base = text
        self.session.reload()

    def on_discard(self) -> None:
        assert self._file
        del self._drafts[self._file]

    def on_keep_both(self) -> None:
        assert self._file
        path = self._file[1]
        if reason := self._workshop.why_read_only(*self._file):
            raise CunningError(reason)
        copy = next(own for n in count(1) if not (own := path.with_stem(f"{path.stem}.mine-{n}")).exists())
        write_file(copy, read_text(path).encode(self._drafts[self._file].text))
        ui.notify(f"Your text is in {copy.name}.")
        self.on_discard()

    def on_download(self) -> None:
        assert self._file
        ui.download.content(self._drafts[self._file].text.encode(), self._file[1].name)

    def _save_by_key(self) -> None:
        if self._file and self._drafts[self._file].is_changed:
            self.panel.act("save")

    def _typed(self) -> None:
        if self._file and (draft := self._drafts[self._file]).typed != self._editor.value:
            draft.typed, self._typed_at = self._editor.value, time.monotonic()

    def _follow(self) -> int | None:
        """Open the brain of the character that is looked at, or the spot that was asked for. Returns its line."""
        session, files = self.session, self._files
        (name, line), session.spot = session.spot or ("", None), None
        looked = (session.figure, session.leads, session.swaps.get(session.figure))
        if name or looked != self._followed or self._file not in files:
            side, moment = session.recording.header.figures[session.figure].side, session.moment
            wanted = name or (moment and moment.reel.name)
            self._file = min(files, key=lambda file: (file[1].name != wanted, file[0] != side), default=None)
            self._followed = looked
            if name and not (self._file and self._file[1].name == name):
                ui.notify(f"{name} belongs to neither team, so it cannot be edited here.")
                return None
        return line

    def _take_up_outside_edit(self) -> None:
        assert self._file
        saved, draft = self._workshop.text_of(*self._file), self._drafts.get(self._file)
        if not draft or not draft.is_changed or draft.typed == plain(saved):
            self._drafts[self._file] = draft = Draft(saved, plain(saved))
        self._is_in_conflict = draft.base != saved

    def _show_text(self, draft: Draft, line: int | None) -> None:
        assert self._file
        side, path = self._file
        if self._editor.value != draft.typed:
            self._editor.value = draft.typed
        self._editor.set_enabled(not self._workshop.why_read_only(side, path))
        state = (self._file, draft.typed, id(self._workshop.current), tuple(self._workshop.errors))
        if (state != self._checked and time.monotonic() > self._typed_at + _PAUSE) or line:
            self._checked = state
            self._problems = self._workshop.problems_of(side, path, draft.typed) if self._editor.enabled else []
            marks = list(decorations(draft.typed, [p for p in self._problems if _is_in(p, path)]))
            if line and line <= draft.typed.count("\n") + 1:
                marks.append({"kind": "line", "line": line, "class": "sought"})
                self._editor.reveal_line(line)
            self._editor.decorations = marks

    def _state(self, draft: Draft) -> str:
        assert self._file
        if reason := self._workshop.why_read_only(*self._file):
            return reason
        if draft.is_changed:
            return "Not saved"
        return "Saved with errors" if self._workshop.errors else f"Playing the version {self._workshop.current.label}"

    def _conflict(self, path: Path) -> Node:
        return alert(
            h("p", f"{path.name} was changed outside while you were typing, so it will not be saved over."),
            button("Keep my text in a file beside it", "keep_both"),
            button("Drop my text", "discard"),
        )

    def _listed_problems(self, path: Path) -> Node:
        errors = [problem for problem in self._problems if problem.severity == "error"]
        listed = [
            h("li", button(f"Line {p.place.line}", "line", p.place.line, look="link"), f" {p.message}")
            if p.place and p.place.line and _is_in(p, path)
            else h("li", str(p))
            for p in errors[:_MOST_LISTED]
        ]
        return listed and h(
            "ul.problems", listed, len(errors) > len(listed) and h("li", f"and {len(errors) - len(listed)} more")
        )


def _is_in(problem: Problem, path: Path) -> bool:
    return bool(problem.place and Path(problem.place.file).resolve() == path)
