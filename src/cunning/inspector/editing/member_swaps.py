"""Swapped brains in a user's game. Characters that the game makes from one member of a team all get the brain."""

from functools import cached_property

from cunning.agent.recording.header import Character
from cunning.agent.recording.marks import Mark, add_mark
from cunning.agent.recording.recording import Recording
from cunning.agent.team import Team
from cunning.inspector.editing.brain_swap import available_brains, with_brains
from cunning.inspector.editing.team_editor import TeamEditor
from cunning.language.model import BrainModel

_Member = tuple[int, int | None]  # a side, and a place in its team


class MemberSwaps:
    """For one version of the teams."""

    def __init__(self, team_editor: TeamEditor, before: "MemberSwaps | None" = None) -> None:
        """It keeps the swaps from `before` that still can be made."""
        self._team_editor, self._version = team_editor, team_editor.current
        self._sizes = [len(team.members) for team in self._version.teams]
        kept = before._names if before and before._sizes == self._sizes else {}
        self._names: dict[_Member, str] = {member: name for member, name in kept.items() if name in self.brains}

    @cached_property
    def brains(self) -> dict[str, BrainModel]:
        return available_brains(self._version, None)

    def swap(self, character: Character, name: str) -> None:
        self._names.pop((character.side, character.member), None)
        if name in self.brains and character.member is not None:
            self._names[character.side, character.member] = name

    def teams(self) -> list[Team]:
        teams = list(self._version.teams)
        for side in {side for side, _ in self._names}:
            brains = {at or 0: self.brains[name] for (own, at), name in self._names.items() if own == side}
            teams[side] = self._team_editor.with_tab_edits(side, with_brains(teams[side], self._sizes[side], brains))
        return teams

    def mark(self, recording: Recording) -> dict[int, str]:
        """Note who plays a swapped brain or a tab edit. Returns the swaps by character."""
        swaps, teams, edits = dict[int, str](), self.teams(), self._team_editor.store.tab_edits
        for at, character in enumerate(recording.header.characters):
            team, member = teams[character.side], character.member
            if name := self._names.get((character.side, member)):
                add_mark(recording, 0, at, Mark.SWAPPED, swaps.setdefault(at, name))
            brain = team.coordinator if member is None else team.members[member].brain
            if brain and any(file.side == character.side and file.path in brain.sources for file in edits):
                add_mark(recording, 0, at, Mark.EDITED)
        return swaps
