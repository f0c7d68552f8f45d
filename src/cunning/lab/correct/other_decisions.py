"""Which other decisions of a recorded fight a change would alter, each in the scene that it had."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pydantic import ValidationError

from cunning.agent.case_state import State
from cunning.agent.decision import Decision
from cunning.agent.learning.contract import Weights
from cunning.agent.recording.recorded_decision import RecordedDecisions
from cunning.base.errors import CunningError
from cunning.lab.correct.capture import scene_and_state
from cunning.lab.correct.reasons import choice_text
from cunning.lab.correct.team_cases import TeamCases

_MAX_COMPARED = 1000


@dataclass(frozen=True)
class AlteredDecision:
    position: int  # among the recording's decisions
    character: int
    frame: int
    before: str
    after: str


@dataclass(frozen=True)
class OtherDecisions:
    total: int
    compared: int  # all of them, or an even sample
    altered: list[AlteredDecision]


def other_decisions(
    decisions: RecordedDecisions,
    brains: Mapping[int, int],
    cases: TeamCases,
    weights: Weights,
    poll: Callable[[], None],
) -> OtherDecisions:
    """`brains` has the positions of the decisions, each with that of its brain in the team."""
    positions, compared, altered = list(brains), 0, []
    count = min(len(positions), _MAX_COMPARED)
    for position in (positions[at * len(positions) // count] for at in range(count)):
        poll()
        try:
            scene, written = scene_and_state(recorded := decisions.at_position(position))
            situation = cases.decider(brains[position]).situation(State.model_validate(written), scene)
            old, new = (cases.decider(brains[position], own).decide_in(situation) for own in (cases.written, weights))
        except (CunningError, ValidationError):  # as when an earlier version of the brain made it, and sensed less
            continue
        compared += 1
        if _choice(old) != _choice(new):
            altered.append(
                AlteredDecision(position, recorded.character, recorded.frame, choice_text(old), choice_text(new))
            )
    return OtherDecisions(len(positions), compared, altered)


def _choice(decision: Decision) -> object:
    return decision.action, decision.arguments, decision._row
