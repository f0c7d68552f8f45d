"""Checks that a team's brains agree with its coordinator on the objectives."""

from collections.abc import Iterable

from cunning.base.errors import Place, Problems
from cunning.base.names import suggestion
from cunning.language.declarations import NO_OBJECTIVE, OBJECTIVE, TEAM_TARGET
from cunning.language.limits import MAX_OBJECTIVES
from cunning.language.model import BrainModel


def check_coordinator(coordinator: BrainModel, brains: Iterable[BrainModel], problems: Problems) -> None:
    """An objective in the coordinator's `actions:` line is valid, even if no rule gives it."""
    objectives = {action.name.key: action.name for action in coordinator.actions()}
    objectives |= coordinator.declared_actions or {}
    if len({action.key for action in coordinator.actions()}) > MAX_OBJECTIVES:
        problems.error(f"a coordinator is over the limit of {MAX_OBJECTIVES} objectives", Place(str(coordinator.path)))
    for brain in brains:
        check_order_senses(brain, problems)
        for key, label in brain.senses[OBJECTIVE].labels.items() if OBJECTIVE in brain.senses else ():
            if key not in objectives and key != NO_OBJECTIVE:
                problems.unknown("objective", label.text, map(str, objectives.values()), label.place)


def lint_objectives(coordinator: BrainModel, members: Iterable[BrainModel], problems: Problems) -> None:
    """Members that read the objective cannot tell one that none of them declares from any other such."""
    senses = [brain.senses[OBJECTIVE] for brain in members if brain is not coordinator and OBJECTIVE in brain.senses]
    declared = {key: label.text for sense in senses for key, label in sense.labels.items()}
    for key, name in {action.name.key: action.name for action in coordinator.actions()}.items():
        if senses and key not in declared and key != NO_OBJECTIVE:
            hint = suggestion(name.text, declared.values()) or f"; add it to a member's 'sense {OBJECTIVE}:' line"
            problems.warn(f"no member declares the objective '{name}'{hint}", name.place)


def check_order_senses(brain: BrainModel, problems: Problems) -> None:
    wanted = {
        OBJECTIVE: (
            "label",
            "the coordinator's choice; declare it as in 'sense objective: attack, retreat', and use IS",
        ),
        TEAM_TARGET: ("flag", "true of the coordinator's target; write it alone, or after NOT"),
    }
    for key, (kind, advice) in wanted.items():
        if (sense := brain.senses.get(key)) and sense.kind != kind:
            problems.error(f"in a team, {sense.name} is {advice}", sense.name.place)
