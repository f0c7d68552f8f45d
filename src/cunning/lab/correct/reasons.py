"""Why no weights make a case of one decision hold."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from cunning.agent.cases import Check
from cunning.agent.decision import Decision
from cunning.agent.expectations import names_target
from cunning.base.names import fold
from cunning.lab.correct.constraints import Linear
from cunning.lab.correct.options import Option, is_in_sequence, options_of
from cunning.lab.correct.solver import Solver
from cunning.lab.correct.team_cases import BrainCase
from cunning.language.rules import Parameter, Rule
from cunning.mind.key_checks import UNUSABLE
from cunning.mind.scene import describe
from cunning.mind.tables import NONE, SELF

_MAX_DETAILS = 6


@dataclass(frozen=True)
class Reason:
    sentence: str
    details: list[tuple[Parameter, str]] = field(default_factory=list)  # each of one line of the brain
    cases: list[BrainCase] = field(default_factory=list)  # that stand in the way


def why_impossible(solver: Solver, goal: BrainCase) -> Reason:
    """For a case that no change can meet, even alone."""
    check, decision = next(goal.case.decisions(solver.cases.decider(goal.brain)))
    options = options_of(decision)
    if wanted := [option for option in options if not check.differences(option.decision)]:
        return _why_locked(solver, goal) or _why_outranked(solver, wanted, [o for o in options if o not in wanted])
    if decision._q_trace:
        return Reason(
            "The Q-table makes this choice, and it has no weights. A rule of the brain's own would come first."
        )
    if is_in_sequence(decision) and (sequence := decision._trace.sequence):
        sentence = f"The sequence {sequence.name} is running, and only an URGENT rule could break it off."
        return Reason(sentence, _routes(decision, check)[:_MAX_DETAILS])
    action = check.expected.action
    if not (routes := _routes(decision, check)):
        on_target = " on that target" if check.expected.target is not None else ""
        return Reason(f"No rule leads to {action}{on_target}. It needs a new rule.")
    return Reason(f"No rule comes to {action} in this scene, whatever its weight.", routes[:_MAX_DETAILS])


def choice_text(decision: Decision) -> str:
    if decision.action is None:
        return "no action"
    return decision.action + ("" if decision._row == SELF else f" on {_name(decision, decision._row)}")


def _why_locked(solver: Solver, goal: BrainCase) -> Reason | None:
    team, written = solver.cases.team, solver.cases.written
    weights = {team.weight_index(brain.parameter_of(rule)) for brain in team.brains for rule in brain.all_rules}
    wider = [replace(p, bounds=(0.0, 1.0)) if at in weights else p for at, p in enumerate(solver.parameters)]
    if (found := Solver(solver.cases, wider).by_weights([goal], written)) is None:
        return None
    details = []
    for at in np.flatnonzero(found != written).tolist():
        (low, high), own = solver.parameters[at].bounds, team.parameters[at]
        if not low <= found[at] <= high:
            limit = "is locked" if low == high else f"must stay within {low:g}..{high:g}"
            limit = limit if own.bounds == (low, high) else "is in a file that may not be changed"
            details.append((own, f"Its weight would have to be {found[at]:g}, but {limit}."))
    return Reason("It would take a weight that is locked, or beyond its bounds.", details)


def _why_outranked(solver: Solver, wanted: list[Option], others: list[Option]) -> Reason:
    def most(value: Linear) -> float:
        ranges = ((slope, solver.parameters[at].bounds) for at, slope in value.slopes.items())
        return value.constant + sum(max(slope * low, slope * high) for slope, (low, high) in ranges)

    details: list[tuple[Parameter, str]] = []
    trace = wanted[0].decision._trace
    for option in sorted(wanted, key=lambda option: -most(option.priority)):
        rivals = (other for other in others if other.rule != NONE)
        rival = min(rivals, key=lambda other: most(option.priority - other.priority), default=None)
        if option.rule == NONE or rival is None:
            continue
        rule, winner = trace.compiled.rules[option.rule], trace.compiled.rules[rival.rule]
        ahead = f"line {winner.place.line} ({choice_text(rival.decision)})"
        if rule.fallback:
            why = f"It is the fallback, and {ahead} finds an action at any weight."
        elif rival.rule == option.rule:
            why = f"The same rule ranks {_name(rival.decision, rival.row)} first, at any weight."
        else:
            why = f"It scores at most {most(option.priority):.3f}, which does not put it above {ahead}."
        details.append((rule, why))
    if not details and wanted[0].rule == NONE:
        return Reason("Nothing else can be done here: no other rule both matches and has a usable action.")
    return Reason("No weights put it first.", list(dict.fromkeys(details))[:_MAX_DETAILS])


def _routes(decision: Decision, check: Check) -> list[tuple[Parameter, str]]:
    """For each rule that leads to the action, what stops it on the target that it matches best."""
    trace, routes = decision._trace, list[tuple[float, Rule, str]]()
    for index, rule in enumerate(trace.layout.model.rules):
        if not (steps := list(_steps_to(decision, index, fold(str(check.expected.action))))):
            continue
        rows = trace.probe.rows_of(rule.target)
        if check.expected.target is not None:
            rows = [row for row in rows if names_target(check.expected, decision, row)]
        elif not rows:
            routes.append((-1.0, rule, f"There is no {rule.target.group}."))
        if rows:
            row = max(rows, key=lambda row, own=index: trace.binding(own, row).match)  # type: ignore[misc]
            routes.append((trace.binding(index, row).match, rule, _obstacle(decision, index, row, steps)))
    firsts: dict[str, Parameter] = {}  # of the rules that stop for one reason
    for _, rule, why in sorted(routes, key=lambda route: -route[0]):
        firsts.setdefault(why, rule)
    return [(rule, why) for why, rule in firsts.items()]


def _steps_to(decision: Decision, rule: int, action: str) -> Iterator[int]:
    compiled = decision._compiled_brain.compiled
    for step in range(compiled.tables.rules[rule].first_step, compiled.tables.rules[rule].last_step):
        swaps = range(compiled.tables.steps[step].first_replacement, compiled.tables.steps[step].last_replacement)
        if any(compiled.steps[each].action.name.key == action for each in (step, *swaps)):
            yield step


def _obstacle(decision: Decision, index: int, row: int, steps: list[int]) -> str:
    trace, rule = decision._trace, decision._trace.compiled.rules[index]
    on_target = "" if row == SELF else f" for {_name(decision, row)}"
    if rule.columns:
        return "It is a choice of the Q-table, which has no weights."
    if not (binding := trace.binding(index, row)).match > 0.0:
        culprits = "; ".join(
            f"“{each.node}” is false" + (each.seen and f", as {each.seen}") for each in binding.culprits()
        )
        return f"Its condition is 0{on_target}{culprits and ': '}{culprits}."
    if is_in_sequence(decision) and not rule.urgent:
        return "It is not URGENT."
    attempt = trace.attempts.of_rule(index, row)
    refusals = [each for each in attempt.refusals if attempt.step == NONE or set(each.steps) & set(steps)]
    if refusal := next((each for each in refusals if set(each.steps) & set(steps)), next(reversed(refusals), None)):
        if refusal.reason.startswith(UNUSABLE):  # on any target
            return f"{refusal.label} is {refusal.reason}."
        return f"{refusal.label} is blocked{on_target}: {refusal.reason}."
    return f"Its behavior comes to {trace.attempts.taken(index, row, attempt.step).action} first{on_target}."


def _name(decision: Decision, row: int) -> str:
    if row == SELF:
        return "itself"
    identity = decision._scene.ids[row]
    return identity if isinstance(identity, str) else describe(decision._compiled_brain.layout, decision._scene, row)
