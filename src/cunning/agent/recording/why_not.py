""" "Why not this action?": every way by which a brain could have come to it, and where each stopped."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from cunning.agent.recording.recorded_decision import QOption, RecordedDecision
from cunning.base.names import fold
from cunning.language.model import Action, Rule
from cunning.mind.explain.trace import CandidateTrace
from cunning.mind.tables import NONE


class Stop(IntEnum):
    """The nearest miss comes first."""

    CHOSEN = 0
    PASSED_OVER = 1  # within the behavior that was chosen
    BLOCKED = 2
    OUTRANKED = 3
    NO_MATCH = 4


@dataclass(frozen=True)
class Way:
    stop: Stop
    rule: Rule
    target: str
    why: str
    merit: float = 0.0  # among those that stopped alike


@dataclass(frozen=True)
class Answer:
    headline: str
    ways: list[Way]


def actions_of(moment: RecordedDecision) -> list[str]:
    """All that can be asked about, by name."""
    names = [*moment.snapshot.offered, *(action.name.text for action in moment.model.actions())]
    return sorted({fold(name): name for name in reversed(names)}.values(), key=fold)


def why_not(moment: RecordedDecision, name: str, target: int | None = None) -> Answer:
    """`target` is a row of the scene; without it, any will do."""
    ways = sorted(_ways(moment, fold(name), target), key=lambda way: (way.stop, -way.merit))
    if not ways:
        return Answer(_why_no_way(moment, name, target), [])
    if ways[0].stop == Stop.CHOSEN:
        return Answer(f"It did choose {moment.action} on {ways[0].target}, by {moment.where(ways[0].rule)}.", ways)
    layout, frame = moment.trace.layout, moment.trace.scene.frame
    codes = [frame.barred[0, action] for action in layout.actions_by_name[fold(name)]]
    if all(codes):
        return Answer(f"{name} cannot be used now: {moment.snapshot.reasons[codes[0]]}.", ways)
    return Answer(f"The nearest was {moment.where(ways[0].rule)}, on {ways[0].target}. {ways[0].why}", ways)


def weakest_clause(moment: RecordedDecision, rule_index: int, row: int) -> str:
    rows, clauses = moment.trace.clauses(rule_index, row)
    present = [bound for bound in rows.values() if bound != NONE]
    if not clauses or (moment.model.rules[rule_index].distinct and len(set(present)) < len(present)):
        return "no distinct objects match"
    weakest = min(clauses, key=lambda clause: clause.truth)
    told = [weakest] if weakest.truth < 5e-10 else clauses  # or a NOT round several is to blame
    return "; ".join(f"“{c.clause}” is {c.truth:.2g}" + (f", as {c.seen}" if c.seen else "") for c in told)


def _why_no_way(moment: RecordedDecision, name: str, target: int | None) -> str:
    if target is not None and any(_ways(moment, fold(name), None)):
        return f"No rule that leads to {name} can have {moment.names[target]} as its target."
    for behavior in moment.model.behaviors.values():
        if any(step.action.name.key == fold(name) for step in behavior.steps):
            return f"No rule leads to {name}: it stands in the behavior {behavior.name}, which no rule concludes."
    return f"No rule leads to {name}: {moment.snapshot.name} has it in no behavior and no rule."


def _ways(moment: RecordedDecision, key: str, target: int | None) -> Iterator[Way]:
    candidates = {(c.index, c.row): c for standing in moment.standings for c in standing.candidates}
    options = {(option.rule, option.row): option for option in moment.options}
    for index, rule in enumerate(moment.model.rules):
        if not any(action.name.key == key for step in moment.steps_of(index) for action in _results(moment, step)):
            continue
        rows = list(moment.targets_of(rule))
        if not rows and target is None:
            yield Way(Stop.NO_MATCH, rule, "nothing", f"There is no {rule.target.group}.")
        for row in (row for row in rows if target in (None, row)):
            obstacle = _obstacle(moment, index, row, key)
            if (index, row) == (moment.rule, moment.row):
                assert moment.action
                stop = Stop.CHOSEN if moment.action.name.key == key else Stop.PASSED_OVER
                why, merit = "It was chosen" + ("." if stop == Stop.CHOSEN else f", but {obstacle}."), 0.0
            elif rule.columns:
                stop, why, merit = _by_table(moment, options.get((index, row)), obstacle)
            else:
                stop, why, merit = _by_rule(moment, index, row, candidates.get((index, row)), obstacle)
            yield Way(stop, rule, moment.names[row], why, merit)


def _by_rule(
    moment: RecordedDecision, index: int, row: int, candidate: CandidateTrace | None, obstacle: str | None
) -> tuple[Stop, str, float]:
    if candidate is None:
        truths = [clause.truth for clause in moment.trace.clauses(index, row)[1]]
        why = f"It does not match: {weakest_clause(moment, index, row)}."
        return Stop.NO_MATCH, why, sum(truths) - len(truths)
    if candidate.verdict == "blocked":
        return Stop.BLOCKED, f"It scored {candidate.score:.2f}, enough to win, but {obstacle}.", candidate.priority
    chosen = moment.trace.candidate(moment.trace.tried)
    winner = f"{moment.where(moment.model.rules[chosen.index])} ({moment.action} on {moment.names[chosen.row]})"
    if moment.model.rules[index].fallback:
        why = f"It is the fallback, and {winner} found an action."
    elif candidate.score < chosen.score:
        why = f"It scored {candidate.score:.2f}, and {winner} scored {chosen.score:.2f}."
    elif candidate.priority == chosen.priority:
        why = f"It tied at {candidate.score:.2f} with {winner}, which comes first."
    else:
        cause = "by chance, as the agent explores" if moment.trace.by_chance else "by commitment and variety"
        why = f"It scored {candidate.score:.2f}, but {winner} went ahead of it {cause}."
    return Stop.OUTRANKED, why + (f" Had it won, {obstacle}." if obstacle else ""), candidate.priority - bool(obstacle)


def _by_table(moment: RecordedDecision, option: QOption | None, obstacle: str | None) -> tuple[Stop, str, float]:
    if option is None:
        return Stop.OUTRANKED, "One of the brain's own rules acted, and those come before its table.", 0.0
    if obstacle:
        return Stop.BLOCKED, f"Its value is {option.value:.3g}, but {obstacle}.", option.value
    taken = next(other for other in moment.options if (other.rule, other.row) == (moment.rule, moment.row))
    how = "is holding to" if moment.record["holds"] else "drew"
    why = (
        f"Its value is {option.value:.3g} and its probability {option.probability:.1%}; the brain {how} "
        f"{moment.model.rules[taken.rule].conclusion}, at {taken.value:.3g} and {taken.probability:.1%}."
    )
    return Stop.OUTRANKED, why, option.value


def _swaps(moment: RecordedDecision, step: int) -> range:
    own = moment.trace.compiled.tables.steps[step]
    return range(own.first_swap, own.last_swap)


def _results(moment: RecordedDecision, step: int) -> list[Action]:
    return [moment.trace.compiled.steps[index].action for index in (step, *_swaps(moment, step))]


def _obstacle(moment: RecordedDecision, rule: int, row: int, key: str) -> str | None:
    """Why the rule's behavior would not come to the action on that target; None if it would."""
    trace, first_blocked = moment.trace, None

    def blocked(step: int) -> str | None:
        reason = trace.obstacle(step, row)
        return reason and f"{trace.compiled.steps[step].action} is blocked ({reason})"

    for step in moment.steps_of(rule):
        own, *others = _results(moment, step)
        if reason := blocked(step):
            first_blocked = first_blocked or (reason if key in (a.name.key for a in (own, *others)) else None)
            continue
        swap = next((swap for swap in _swaps(moment, step) if not blocked(swap)), step)
        if (result := trace.compiled.steps[swap].action).name.key == key:
            return None
        if own.name.key == key:
            return f"{own} is replaced with {result}"
        wanted = (s for s in (*_swaps(moment, step), *moment.steps_of(rule)) if _results(moment, s)[0].name.key == key)
        reasons = list(map(blocked, wanted))
        return first_blocked or (reasons[0] if reasons and all(reasons) else f"{result} comes first in the behavior")
    return first_blocked
