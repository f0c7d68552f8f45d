"""The part of the Learning view that takes what a run learned into the team."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from cunning.base.errors import CunningError
from cunning.base.files.text import read_text
from cunning.inspector.editing.brain_files import BrainFile, BrainFiles, ConflictError
from cunning.inspector.editing.draft import plain
from cunning.inspector.editing.line_merge import diff_lines
from cunning.inspector.session import Session
from cunning.inspector.training.commands import team_commands
from cunning.inspector.training.merge import Merge, merge_run
from cunning.inspector.training.summary import RunSummary
from cunning.inspector.training.taking import FileChange, undoing, write_all
from cunning.inspector.training.widgets import command, diff
from cunning.inspector.widgets.markup import Node, alert, button, h, remark
from cunning.inspector.widgets.panel import Panel

_MAX_LEFT_OUT = 200


class Taking:
    """One tab's offer to write a run into its team: the team as its files are, whatever the tab is watching."""

    def __init__(self, session: Session, folder: Path, summary: RunSummary, prefers_learned: bool = False) -> None:
        self.folder, self.summary, self.prefers_learned = folder, summary, prefers_learned
        self.merge, self.cautions = Merge(), _cautions_of(summary)
        self.refusal: tuple[str, str] | None = None  # with a command that gets further
        self._session, arguments = session, session.arguments
        assert summary.contest
        teams = arguments.finder()()[0] if arguments.names else []
        own = teams[0].folder.resolve() if teams else folder.resolve()
        if own == folder.resolve() or BrainFile(0, own).is_stock:
            cause = "the run itself" if own == folder.resolve() else "a stock team, which is never written"
            message = f"The inspector was opened on {cause}. Open it on a team of your own:"
            self.refusal = message, team_commands(folder, summary.contest)
            return
        team, opponent = teams[:2]
        self.merge = merge_run(folder, team, BrainFiles(arguments.folders), prefers_learned)
        if Path(trained := summary.contest.team.removesuffix(" (edited)")).resolve() != Path(team.name).resolve():
            self.cautions.append(f"This run trained {trained}, and the inspector was opened on {team.name}.")
        elif self.merge.is_edited:
            self.cautions.append(
                "The team has been edited since the run began. Those edits stay, so the run's figures are not of "
                "quite the team that you get. Paired fights, in Brain, will measure it."
            )
        self.cautions += [f"The case '{name}' holds now, and would fail." for name in self.merge.broken_cases]
        shared = {path for brain in opponent.brains for path in brain.sources}
        for change in self.merge.changes:
            if change.path in shared:
                self.cautions.append(f"{opponent.name} uses {change.path.name} too, and so changes with it.")

    def write(self) -> None:
        _write(self._session, self.merge.changes)
        taken = self._session.trainer.taken
        taken[self.folder] = [*taken.get(self.folder, ()), self.merge.changes]


def undo_taking(session: Session, folder: Path) -> None:
    """The latest from that run."""
    if taken := session.trainer.taken.get(folder):
        _write(session, undoing(taken[-1]))
        taken.pop()


class TakePanel:
    def __init__(self, session: Session, redraw: Callable[[], None]) -> None:
        self._session, self._panel = session, Panel(self, redraw)
        self._folder: Path | None = None
        self._offer: Taking | None = None

    @property
    def is_open(self) -> bool:
        return self._offer is not None

    def open(self, folder: Path, summary: RunSummary) -> None:
        self._show(Taking(self._session, folder, summary))

    def refresh(self, folder: Path | None) -> None:
        if self._offer and self._offer.folder != folder:
            self._offer = None
        self._folder = folder
        if not self._offer:
            self._panel.show(self._receipt())

    def on_cancel(self) -> None:
        self._offer = None

    def on_prefer(self) -> None:
        if offer := self._offer:
            self._show(Taking(self._session, offer.folder, offer.summary, not offer.prefers_learned))

    def on_write(self) -> None:
        if offer := self._offer:
            try:
                offer.write()
            except ConflictError:
                self._offer = None
                self._show(Taking(self._session, offer.folder, offer.summary, offer.prefers_learned))
                raise
            self._offer = None

    def on_undo(self) -> None:
        assert self._folder
        undo_taking(self._session, self._folder)

    def on_watch(self) -> None:
        self._session.view = "Rules"
        if playback := self._session.playback:
            playback.is_playing = True

    def _show(self, offer: Taking) -> None:
        self._offer = offer
        self._panel.show(h("section.taking", _offer_nodes(offer), aria_label="Take into the team"))

    def _receipt(self) -> Node:
        if not (self._folder and (taken := self._session.trainer.taken.get(self._folder))):
            return None
        text = f"What it learned has been written into {', '.join(change.path.name for change in taken[-1])}."
        return h(".banner.spread", text, h(".spread", button("Watch the team", "watch"), button("Undo", "undo")))


def _offer_nodes(offer: Taking) -> Node:
    merge, close = offer.merge, button("Close", "cancel")
    if offer.refusal:
        yield h(".spread", h("p", offer.refusal[0]), close), command(offer.refusal[1])
        return
    if merge.changes:
        buttons = h(".spread", button("Cancel", "cancel"), button("Write these changes", "write", css="main"))
        yield h(".spread", h("b", "Your files would change as follows"), buttons)
        yield [alert(caution) for caution in offer.cautions]
    else:
        nothing = (
            "Nothing more can be carried over." if merge.left_out else "The team already holds all that it learned."
        )
        yield h(".spread", h("b", nothing if offer.summary.has_changes else "This run changed nothing."), close)
    if merge.left_out:
        yield h("h3", f"Not carried over: {len(merge.left_out):,}")
        yield h("ul.left-out", (h("li", line) for line in merge.left_out[:_MAX_LEFT_OUT]))
    if merge.conflicts:
        box = h("input", type="checkbox", checked=offer.prefers_learned, click=("prefer",))
        yield h("label.question", box, f"Also replace the values that I have changed since ({merge.conflicts:,})")
    for change in merge.changes:
        yield h("h3", _shown(change.path)), diff(diff_lines(*change.texts)) if change.texts else remark(change.remark)


def _cautions_of(summary: RunSummary) -> list[str]:
    gain = summary.gain
    verdicts = {"worse": "The learned team proved worse than its start", "undecided": "The run was undecided"}
    if not gain or gain.verdict == "better":
        return [*summary.warnings, *summary.harms]
    doubt = " The learned team may be no better than its start." if gain.verdict == "undecided" else ""
    return [f"{verdicts[gain.verdict]}: its gain is {gain}.{doubt}", *summary.warnings, *summary.harms]


def _write(session: Session, changes: Sequence[FileChange]) -> None:
    """And play the fight again."""
    for change in changes:
        if draft := session.drafts.get(BrainFile(0, change.path).key):
            saved = draft.base
            with suppress(CunningError):
                saved = plain(read_text(change.path).text)
            if draft.is_unsaved(saved):
                raise CunningError(f"your text in {change.path.name} is not saved; save or discard it first")
    write_all(changes)
    if session.watched:
        session.leave_run()
    elif session.team_editor:
        session.reload()
        if session.fights:
            session.fights.watch(session.fights.index)


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
