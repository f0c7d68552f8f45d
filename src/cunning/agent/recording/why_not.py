""" "Why not this action?": every route by which a brain could have chosen it, and where each stopped."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from cunning.agent.recording.recorded_decision import QOption, RecordedDecision
from cunning.base.names import fold
from cunning.language.model import Action, Rule
from cunning.mind.explain.trace import CandidateTrace
from cunning.mind.tables import NONE


class StopReason(IntEnum):
    """Why a route ended. The nearest miss comes first."""

    CHOSEN = 0
    PASSED_OVER = 1  # within the behavior that was chosen
    BLOCKED = 2
    OUTRANKED = 3
    NO_MATCH = 4


@dataclass(frozen=True)
class Route:
    """One rule, on one target, whose behavior holds the action."""

    stop: StopReason
    rule: Rule
    target: str
    why: str
    closeness: float = 0.0  # to the action, among routes that stopped for the same reason


@dataclass(frozen=True)
class WhyNotAnswer:
    headline: str
    routes: list[Route]


_Ending = tuple[StopReason, str, float]  # a route's `stop`, `why` and `closeness`


def actions_of(decision: RecordedDecision) -> list[str]:
    """The names of all actions that can be asked about."""
    names = [*decision.snapshot.offered, *(action.name.text for action in decision.model.actions())]
    return sorted({fold(name): name for name in reversed(names)}.values(), key=fold)


def why_not(decision: RecordedDecision, name: str, target: int | None = None) -> WhyNotAnswer:
    """`target` is a row of the scene; without it, any will do."""
    routes = sorted(_routes(decision, fold(name), target), key=lambda route: (route.stop, -route.closeness))
    if not routes:
        return WhyNotAnswer(_why_no_route(decision, name, target), [])
    nearest, where = routes[0], decision.where(routes[0].rule)
    if nearest.stop == StopReason.CHOSEN:
        return WhyNotAnswer(f"It did choose {decision.action} on {nearest.target}, by {where}.", routes)
    layout, frame = decision.trace.layout, decision.trace.scene.frame
    codes = [frame.blocked[0, action] for action in layout.actions_by_name[fold(name)]]
    if all(codes):
        return WhyNotAnswer(f"{name} cannot be used now: {decision.snapshot.reasons[codes[0]]}.", routes)
    return WhyNotAnswer(f"The nearest was {where}, on {nearest.target}. {nearest.why}", routes)


def _weakest_clause(decision: RecordedDecision, rule_index: int, row: int) -> str:
    rows, clauses = decision.trace.clauses(rule_index, row)
    present = [bound for bound in rows.values() if bound != NONE]
    if not clauses or (decision.model.rules[rule_index].distinct and len(set(present)) < len(present)):
        return "no distinct objects match"
    weakest = min(clauses, key=lambda clause: clause.truth)
    culprits = [weakest] if weakest.truth < 5e-10 else clauses  # or a NOT round several is to blame
    return "; ".join(f"“{c.clause}” is {c.truth:.2g}" + (f", as {c.seen}" if c.seen else "") for c in culprits)


def _why_no_route(decision: RecordedDecision, name: str, target: int | None) -> str:
    if target is not None and any(_routes(decision, fold(name), None)):
        return f"No rule that leads to {name} can have {decision.names[target]} as its target."
    for behavior in decision.model.behaviors.values():
        if any(step.action.name.key == fold(name) for step in behavior.steps):
            return f"No rule leads to {name}: it stands in the behavior {behavior.name}, which no rule concludes."
    return f"No rule leads to {name}: {decision.snapshot.name} has it in no behavior and no rule."


def _routes(decision: RecordedDecision, key: str, target: int | None) -> Iterator[Route]:
    candidates = {(c.index, c.row): c for outcome in decision.rule_outcomes for c in outcome.candidates}
    options = {(option.rule, option.row): option for option in decision.options}
    for index, rule in enumerate(decision.model.rules):
        actions = (action for step in decision.steps_of(index) for action in _step_actions(decision, step))
        if not any(action.name.key == key for action in actions):
            continue
        rows = list(decision.targets_of(rule))
        if not rows and target is None:
            yield Route(StopReason.NO_MATCH, rule, "nothing", f"There is no {rule.target.group}.")
        for row in rows:
            if target not in (None, row):
                continue
            obstacle = _obstacle(decision, index, row, key)
            if (index, row) == (decision.rule, decision.row):
                assert decision.action
                stop = StopReason.CHOSEN if decision.action.name.key == key else StopReason.PASSED_OVER
                why, closeness = "It was chosen" + ("." if stop == StopReason.CHOSEN else f", but {obstacle}."), 0.0
            elif rule.columns:
                stop, why, closeness = _by_table(decision, options.get((index, row)), obstacle)
            else:
                stop, why, closeness = _by_rule(decision, index, row, candidates.get((index, row)), obstacle)
            yield Route(stop, rule, decision.names[row], why, closeness)


def _by_rule(
    decision: RecordedDecision, index: int, row: int, candidate: CandidateTrace | None, obstacle: str | None
) -> _Ending:
    if candidate is None:
        truths = [clause.truth for clause in decision.trace.clauses(index, row)[1]]
        why = f"It does not match: {_weakest_clause(decision, index, row)}."
        return StopReason.NO_MATCH, why, sum(truths) - len(truths)
    if candidate.verdict == "blocked":
        why = f"It scored {candidate.score:.2f}, enough to win, but {obstacle}."
        return StopReason.BLOCKED, why, candidate.priority
    chosen = decision.trace.candidate(decision.trace.tried)
    winner = f"{decision.where(decision.model.rules[chosen.index])} ({decision.action} on {decision.names[chosen.row]})"
    if decision.model.rules[index].fallback:
        why = f"It is the fallback, and {winner} found an action."
    elif candidate.score < chosen.score:
        why = f"It scored {candidate.score:.2f}, and {winner} scored {chosen.score:.2f}."
    elif candidate.priority == chosen.priority:
        why = f"It tied at {candidate.score:.2f} with {winner}, which comes first."
    else:
        cause = "by chance, as the agent explores" if decision.trace.by_chance else "by commitment and variety"
        why = f"It scored {candidate.score:.2f}, but {winner} went ahead of it {cause}."
    if obstacle:
        return StopReason.OUTRANKED, f"{why} Had it won, {obstacle}.", candidate.priority - 1
    return StopReason.OUTRANKED, why, candidate.priority


def _by_table(decision: RecordedDecision, option: QOption | None, obstacle: str | None) -> _Ending:
    if option is None:
        return StopReason.OUTRANKED, "One of the brain's own rules acted, and those come before its table.", 0.0
    if obstacle:
        return StopReason.BLOCKED, f"Its value is {option.value:.3g}, but {obstacle}.", option.value
    taken = next(other for other in decision.options if (other.rule, other.row) == (decision.rule, decision.row))
    how = "is holding to" if decision.record["holds"] else "drew"
    why = (
        f"Its value is {option.value:.3g} and its probability {option.probability:.1%}; the brain {how} "
        f"{decision.model.rules[taken.rule].conclusion}, at {taken.value:.3g} and {taken.probability:.1%}."
    )
    return StopReason.OUTRANKED, why, option.value


def _swaps(decision: RecordedDecision, step: int) -> range:
    own = decision.trace.compiled.tables.steps[step]
    return range(own.first_replacement, own.last_replacement)


def _step_actions(decision: RecordedDecision, step: int) -> list[Action]:
    return [decision.trace.compiled.steps[index].action for index in (step, *_swaps(decision, step))]


def _obstacle(decision: RecordedDecision, rule: int, row: int, key: str) -> str | None:
    """Why the rule's behavior would not come to the action on that target; None if it would."""
    trace, first_blocked = decision.trace, None

    def blocked(step: int) -> str | None:
        reason = trace.obstacle(step, row)
        return reason and f"{trace.compiled.steps[step].action} is blocked ({reason})"

    for step in decision.steps_of(rule):
        own, *others = _step_actions(decision, step)
        if reason := blocked(step):
            first_blocked = first_blocked or (reason if key in (a.name.key for a in (own, *others)) else None)
            continue
        swap = next((swap for swap in _swaps(decision, step) if not blocked(swap)), step)
        if (result := trace.compiled.steps[swap].action).name.key == key:
            return None
        if own.name.key == key:
            return f"{own} is replaced with {result}"
        steps = (*_swaps(decision, step), *decision.steps_of(rule))
        reasons = [blocked(each) for each in steps if trace.compiled.steps[each].action.name.key == key]
        return first_blocked or (reasons[0] if reasons and all(reasons) else f"{result} comes first in the behavior")
    return first_blocked
