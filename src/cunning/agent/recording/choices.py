"""What each decision chose, and what the world did with it. Every part of the inspector names an action from here."""

from collections.abc import Sequence
from typing import NamedTuple

from cunning.agent.recording.decision_index import Result, between
from cunning.agent.recording.recording import Recording
from cunning.mind.tables import NONE

_COLUMNS = ["frame", "member", "rule", "brain", "action", "move", "entity", "recipient", "result"]


class Choice(NamedTuple):
    position: int  # in the recording's decisions; NONE for one of its `other_actions`
    frame: int
    character: int
    action: str  # empty where none was found. One that computes an argument has only its name
    target: int  # the entity on which it was carried out, or NONE
    result: Result


def choices_at(recording: Recording, positions: Sequence[int]) -> list[Choice]:
    header, choices = recording.header, []
    for position, row in zip(positions, recording.decisions.rows[list(positions)][_COLUMNS].tolist(), strict=True):
        frame, character, rule, brain, action, move, entity, recipient, result = row
        actions = header.snapshots[brain].actions
        name = header.words[move] or (actions[action] if rule != NONE and 0 <= action < len(actions) else "")
        name = name.partition("(")[0] if " = " in name and not move else name
        known = Result(result) if 0 <= result < len(Result) else Result.GIVEN
        choices.append(Choice(position, frame, character, name, entity if recipient == NONE else recipient, known))
    return choices


def actions_within(recording: Recording, first: int, last: int) -> list[Choice]:
    """The actions that any character began in these frames, as the Log has them."""
    start, end = recording.decisions.start_of(first), recording.decisions.start_of(last + 1)
    characters = set(recording.decisions.rows["member"][start:end].tolist())
    positions = sorted(at for each in characters for at in between(recording.index.of(each).new, start, end))
    begun = [choice for choice in choices_at(recording, positions) if choice.result != Result.WAITING]
    return begun + other_actions_within(recording, first, last)


def other_actions_within(recording: Recording, first: int, last: int) -> list[Choice]:
    rows = recording.other_actions.within(first, last)[["frame", "character", "name", "target"]].tolist()
    words = recording.header.words
    return [Choice(NONE, frame, who, words[name], target, Result.BEGUN) for frame, who, name, target in rows]


def target_name(recording: Recording, character: int, entity: int) -> str:
    return "itself" if entity == character else recording.name_of(entity) or "nothing"
