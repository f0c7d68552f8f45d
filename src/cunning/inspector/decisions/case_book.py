"""The cases of the brain behind a decision: those in the file beside it, and those that only this tab holds."""

import os
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from cunning.agent.case_files import cases_path, with_case
from cunning.agent.recording.marks import controls_at
from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.agent.team import Member, Team
from cunning.base.errors import CunningError, Place
from cunning.base.files.stamps import file_stamp
from cunning.inspector.editing.brain_files import BrainFile
from cunning.inspector.session import Session
from cunning.lab.correct.capture import case_from
from cunning.lab.correct.team_cases import BrainCase, TeamCases
from cunning.language.model import BrainModel
from cunning.language.rules import Parameter


@dataclass(frozen=True, eq=False)
class Subject:
    """A brain as it is now saved, with its team's cases. It is replaced when any of their files changes."""

    cases: TeamCases
    position: int  # of the brain in the team
    side: int | None  # None if the brain is known only from the recording
    parameters: list[Parameter]  # the team's; those in files that a change must leave alone are locked
    why_no_file: str | None  # if a case cannot be written beside the brain

    @property
    def brain(self) -> BrainModel:
        return self.cases.team.brains[self.position]

    @cached_property
    def path(self) -> Path:
        return cases_path(self.brain)

    @cached_property
    def verdicts(self) -> list[tuple[BrainCase, str]]:
        """The brain's own cases, each with how it fails. That is empty if it holds."""
        return [(each, self._verdict(each)) for each in self.cases.all if each.brain == self.position]

    def _verdict(self, each: BrainCase) -> str:
        try:
            return "; ".join(self.cases.result(each).differences)
        except CunningError as error:
            return error.problems[0].message


class CaseBook:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._in_tab = defaultdict[tuple[int | None, Path], list[str]](list)  # by side and brain: the cases' texts
        self._latest: tuple[object, Subject] | None = None

    def subject_of(self, decision: RecordedDecision) -> Subject:
        side, team, position = self._find(decision)
        files = [file_stamp(cases_path(brain)) for brain in team.brains]
        key = (
            id(team.brains[position]),
            id(team) if side is not None else 0,
            files,
            sum(map(len, self._in_tab.values())),
        )
        if not self._latest or self._latest[0] != key:
            self._latest = key, self._read(side, team, position)
        return self._latest[1]

    def in_tab(self, subject: Subject) -> list[str]:
        return self._in_tab[subject.side, subject.brain.path]

    def whole_file(self, subject: Subject, *texts: str) -> bytes:
        """The brain's cases file, with the tab's cases and these added."""
        return with_case(subject.path, "\n".join([*self.in_tab(subject), *texts]))

    def _find(self, decision: RecordedDecision) -> tuple[int | None, Team, int]:
        session, model = self._session, decision.model
        recording = decision.recording
        key = recording.index.key_of(decision.character, bool(decision.record["as_coordinator"]))
        if session.team_editor and not controls_at(recording, decision.frame)[key].swapped_for:
            teams, own = (
                session.team_editor.current.teams,
                recording.header.characters[decision.character].side,
            )
            found = [(side, at, brain) for side in (own, 1 - own) for at, brain in enumerate(teams[side].brains)]
            found = [each for each in found if each[2].path.name == decision.snapshot.name]
            if found:
                side, position, _ = min(found, key=lambda each: (each[0] != own, _rules(each[2]) != _rules(model)))
                return side, teams[side], position
        return None, Team(decision.snapshot.name, Path(), (Member(model, None, Place(decision.snapshot.name)),)), 0

    def _read(self, side: int | None, team: Team, position: int) -> Subject:
        cases = TeamCases.of(team)
        for at, brain in enumerate(team.brains):
            cases.all += (BrainCase(case_from(text), at) for text in self._in_tab[side, brain.path])
        if side is None or not (editor := self._session.team_editor):
            return Subject(cases, position, None, team.parameters, "This brain is known only from the recording.")
        own, path = BrainFile(side, team.brains[position].path.resolve()), cases_path(team.brains[position]).resolve()
        fixed = {source for brain in team.brains if brain.is_locked for source in brain.sources}
        for file in (BrainFile(side, source) for brain in team.brains for source in brain.sources):
            # An edit of a stock file would last only as long as the tab, and the case in the file would then fail.
            if not editor.why_read_only(own) and (editor.why_read_only(file) or file.is_protected > own.is_protected):
                fixed.add(file.path)
        parameters = [replace(p, bounds=(p.value, p.value)) if p.source in fixed else p for p in team.parameters]
        is_beside, why = path == own.path.with_name(cases_path(team.brains[position]).name), None
        if own.is_protected:
            why = f"Nothing is written beside {'a stock brain' if own.is_stock else 'the copies in a run'}."
        elif not (editor.store.is_in_folders(path) or (is_beside and editor.store.is_in_folders(own.path))):
            why = f"{path.name} would lie outside the folders that the inspector was opened on."
        elif not os.access(path if path.exists() else path.parent, os.W_OK):
            why = f"{path.name} cannot be written."
        return Subject(cases, position, side, parameters, why)


def _rules(brain: BrainModel) -> list[str]:
    return [rule.identity for rule in brain.rules]
