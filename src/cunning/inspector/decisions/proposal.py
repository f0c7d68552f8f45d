"""One "it should have done this": the search for a change, and saving that change and its case."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from cunning.agent.recording.recorded_decision import RecordedDecision, RecordedDecisions
from cunning.base.errors import CunningError
from cunning.base.files.atomic import write_file
from cunning.inspector.decisions.case_book import CaseBook, Subject
from cunning.inspector.editing.brain_files import BrainFile
from cunning.inspector.editing.draft import Draft, plain
from cunning.inspector.session import Session
from cunning.lab.correct.capture import Wish, case_from, text_for
from cunning.lab.correct.correction import Correction, correct
from cunning.lab.correct.other_decisions import OtherDecisions, other_decisions
from cunning.lab.correct.reasons import choice_text
from cunning.lab.correct.solver import Solver
from cunning.lab.correct.team_cases import BrainCase
from cunning.lab.match.executor import Progress
from cunning.language.rules import Parameter


class Proposal:
    def __init__(
        self,
        session: Session,
        book: CaseBook,
        decision: RecordedDecision,
        wish: Wish,
        left_alone: Sequence[Parameter] = (),
    ) -> None:
        self._session, self._book, self.decision, self.wish = session, book, decision, wish
        self.left_alone = left_alone  # the values of earlier answers, when the designer asks for another
        self.subject: Subject = book.subject_of(decision)
        self._goal = BrainCase(case_from(text_for(decision, wish, self.default_name)), self.subject.position)
        self.correction: Correction | None = None
        self.choice = ""  # of the saved brain in this scene, after any change
        self.job = session.start_job(partial(self._work, self._other_positions()))

    @property
    def others(self) -> OtherDecisions | None:
        """They are counted after the change is found."""
        return self.job.result

    @property
    def default_name(self) -> str:
        recording, wish = self.decision.recording, self.wish
        who = (
            "the coordinator" if self.decision.record["as_coordinator"] else recording.name_of(self.decision.character)
        )
        target = "itself" if wish.target is None else self.decision.names[wish.target]
        what = ("not " if wish.is_forbidden else "") + wish.action + ("" if target == "itself" else f" on {target}")
        return f"{who} at {recording.clock_at_decision(self.decision.position)}: {what}"

    @property
    def kept_as(self) -> BrainCase | None:
        """The case that says this already."""

        def says(each: BrainCase) -> object:
            return [(check.expected, check.forbidden, check.state, check.scene.content) for check in each.case.checks]

        return next((each for each, _ in self.subject.verdicts if says(each) == says(self._goal)), None)

    def why_not_applied(self) -> str | None:
        editor, side = self._session.team_editor, self.subject.side
        if not editor or side is None:
            return "Make this change in the brain's file yourself."
        files = [BrainFile(side, path) for path in (self.correction.texts if self.correction else ())]
        if editor.errors:
            return "A file has been saved with errors. Mend those first."
        if unsaved := [file.path.name for file in files if file.path.name in self._session.unsaved_names()]:
            return f"{unsaved[0]} has unsaved text. Save or discard that first, in Brain."
        return next(filter(None, map(editor.why_read_only, files)), None)

    def case_text(self, name: str = "") -> str:
        return text_for(self.decision, self.wish, name.strip() or self.default_name)

    def apply(self, name: str = "") -> str:
        """Save the change, and keep the case. All is checked before anything is written. Returns what was done."""
        editor, side, correction = self._session.team_editor, self.subject.side, self.correction
        if reason := self.why_not_applied():
            raise CunningError(reason)
        assert editor and side is not None and correction
        self._require_current()
        drafts = {}
        for path, text in correction.texts.items():
            file = BrainFile(side, path)
            drafts[file] = Draft(file.key, editor.played_text(file) or "", plain(text))
            if drafts[file].conflicts_with(editor.text_of(file)):
                raise CunningError(f"{path.name} has been changed outside, so nothing was saved.")
        self._book.whole_file(self.subject, self.case_text(name))  # which raises if the case cannot be added
        for file, draft in drafts.items():
            editor.save(file, draft)
        kept = self._keep(name)
        self._session.reload()
        where = " in this tab" if any(file.is_protected for file in drafts) else ""
        return f"Changed {' and '.join(file.path.name for file in drafts)}{where}. {kept}"

    def keep(self, name: str = "") -> str:
        """Keep the case, and leave the brain as it is."""
        self._require_current()
        return self._keep(name)

    def _keep(self, name: str) -> str:
        subject = self.subject
        if known := self.kept_as:
            return f"The case was kept already, as “{known.name}”."
        if subject.why_no_file:
            self._book.in_tab(subject).append(self.case_text(name))
            return "The case is kept in this tab only. Download the cases before you close it."
        write_file(subject.path.resolve(), self._book.whole_file(subject, self.case_text(name)))
        return f"Kept the case in {subject.path.name}."

    def _require_current(self) -> None:
        if self._book.subject_of(self.decision) is not self.subject:
            raise CunningError("The brain or its cases have just changed, so nothing was saved. Look again.")

    def _other_positions(self) -> dict[int, int]:
        """The other decisions of the team's brains on this side, each with its brain."""
        decision, brains, fights = self.decision, self.subject.cases.team.brains, self._session.fights
        header, rows = decision.recording.header, decision.recording.decisions.rows
        by_name = {brain.path.name: at for at, brain in enumerate(brains)}
        by_name[decision.snapshot.name] = self.subject.position
        of_snapshot = {at: by_name[each.name] for at, each in enumerate(header.snapshots) if each.name in by_name}
        swaps, side = fights.swaps if fights else {}, header.characters[decision.character].side
        own = {
            at
            for at, each in enumerate(header.characters)
            if each.side == side and swaps.get(at) == swaps.get(decision.character)
        }
        return {
            position: of_snapshot[snapshot]
            for position, (member, snapshot) in enumerate(
                zip(rows["member"].tolist(), rows["brain"].tolist(), strict=True)
            )
            if member in own and snapshot in of_snapshot and position != decision.position
        }

    def _work(self, positions: dict[int, int], progress: Progress) -> OtherDecisions | None:
        cases, poll = self.subject.cases, partial(progress, "Searching", 0, 0)
        parameters = [
            replace(p, bounds=(p.value, p.value)) if p in self.left_alone else p for p in self.subject.parameters
        ]
        found = correct(Solver(cases, parameters, poll), self._goal)
        self.choice, self.correction = choice_text(cases.result(self._goal, found.weights).decision), found
        if not found.changes:
            return None
        changed = {at for at, brain in enumerate(cases.team.brains) if brain.sources.keys() & found.texts.keys()}
        positions = {position: brain for position, brain in positions.items() if brain in changed}
        return other_decisions(RecordedDecisions(self.decision.recording), positions, cases, found.weights, poll)
