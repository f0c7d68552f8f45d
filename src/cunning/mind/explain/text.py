"""A trace as text."""

import math
from pathlib import Path

from cunning.base.errors import Place
from cunning.language.expressions import ALWAYS, show_number
from cunning.language.model import Output, Rule
from cunning.mind.explain.trace import CandidateTrace, ClauseTrace, Trace
from cunning.mind.scene import describe
from cunning.mind.tables import NONE

_MAX_SHOWN = 40  # of candidates, and of rules that did not fire
_MAX_TARGETS_SHOWN = 3
_METHODS = {"centroid": "centroid", "maximum": "mean of the maximum", "average": "weighted average"}


def explain_trace(trace: Trace, action: str | None, by_table: str | None = None) -> str:
    """`by_table` is the text of a Q-brain's choice from its table, if none of its rules acted."""
    model = trace.layout.model
    if by_table is None:
        parts = [_choice(trace, action, _headline(trace, action))] if model.rules or not model.outputs else []
    else:
        parts = [_choice(trace, action, by_table)]
    return "\n\n".join([*parts, *(_output(trace, output) for output in model.outputs.values())])


def _output(trace: Trace, output: Output) -> str:
    value, setters = trace.output(output.name.key)
    fired = [(index, degree) for index, degree in setters if degree > 0.0]
    if fired:
        lines = [f"{output.name} is {value:.4g}, by the {_METHODS[str(output.by)]} of:"]
    else:
        result = "has no value" if math.isnan(value) else f"is its default, {value:g}"
        lines = [f"{output.name} {result}: no rule fired."]
    for index, degree in (fired or setters)[:_MAX_SHOWN]:
        rule, (_, clauses) = trace.compiled.rules[index], trace.clauses(index, 0)
        lines += [f"  {_number(degree):<6} {_where(trace, rule)}: {rule.text}", *_truths(clauses)]
    if len(fired or setters) > _MAX_SHOWN:
        lines.append(f"  ... and {len(fired or setters) - _MAX_SHOWN:,} more")
    return "\n".join(lines)


def _choice(trace: Trace, action: str | None, headline: str) -> str:
    lines = [headline]
    if trace.by_chance and (trace.candidate_count or not trace.layout.model.q):
        lines.append("For this moment the agent ranks its rules by chance, to explore or to keep to its win rate.")
    shown = range(min(trace.candidate_count, _MAX_SHOWN))
    ranks = sorted({*shown, trace.tried} - {trace.candidate_count})
    if ranks:
        lines += ["", "Candidates, best first:"]
    for rank in ranks:
        lines += _candidate(trace, rank, action)
    if trace.candidate_count > len(ranks):
        lines.append(f"  ... and {trace.candidate_count - len(ranks):,} more")
    rules = enumerate(trace.layout.model.rules)
    unfired = [index for index, rule in rules if index not in trace.matched_rules and not rule.columns]
    if unfired:
        lines += ["", "Rules that did not fire:"]
        lines += [line for index in unfired[:_MAX_SHOWN] for line in _unfired_rule(trace, index)]
    if len(unfired) > _MAX_SHOWN:
        lines.append(f"  ... and {len(unfired) - _MAX_SHOWN:,} more")
    return "\n".join(lines)


def _headline(trace: Trace, action: str | None) -> str:
    if action is None:
        return "No action: " + ("every candidate is blocked." if trace.candidate_count else "no rule fired.")
    chosen = trace.candidate(trace.tried)
    rule = trace.compiled.rules[chosen.index]
    how = "the fallback" if rule.fallback else f"score {_number(chosen.score)}"
    return f"{action} on {_name(trace, chosen.row)}: {trace.layout.behavior_name(rule)}, {how}, {_where(trace, rule)}."


def _candidate(trace: Trace, rank: int, action: str | None) -> list[str]:
    candidate = trace.candidate(rank)
    rule = trace.compiled.rules[candidate.index]
    is_adjusted = not rule.fallback and candidate.priority != candidate.score
    cause = "by chance" if trace.by_chance else "with commitment and variety"
    lines = [
        f"  {rank + 1}. {candidate.verdict}: {trace.layout.behavior_name(rule)} on {_name(trace, candidate.row)}, "
        f"score {_number(candidate.score)}, match {_number(candidate.match)} ({_where(trace, rule)})"
        + (f"; {_number(candidate.priority)} {cause}" if is_adjusted else "")
    ]
    if candidate.verdict == "chosen":
        lines += _clauses(trace, candidate, rule)
    lines += [f"       not {refusal.action}: {refusal.reason}" for refusal in trace.refusals(candidate)]
    if candidate.verdict != "chosen":
        return lines
    if trace.replacement is None:
        return [*lines, f"       so {action}"]
    chosen, replacement = trace.replacement
    condition = replacement.step.precondition
    why = "" if condition == ALWAYS else f", as {condition}"
    return [*lines, f"       so {chosen}, which {_line(trace, replacement.place)} replaces with {action}{why}"]


def _clauses(trace: Trace, candidate: CandidateTrace, rule: Rule) -> list[str]:
    rows, clauses = trace.clauses(candidate.index, candidate.row)
    bound = ", ".join(f"{variable} as {_name(trace, row)}" for variable, row in rows.items())
    lines = [f"       {rule.text}"]
    if len(rows) > (0 if rule.target.is_self else 1):  # it has a variable besides its target
        lines.append(f"       with {bound}")
    return lines + _truths(clauses)


def _truths(clauses: list[ClauseTrace]) -> list[str]:
    return [f"         {_number(c.truth):<6}{c.clause}" + (f"  ({c.seen})" if c.seen else "") for c in clauses]


def _unfired_rule(trace: Trace, index: int) -> list[str]:
    rule, frame = trace.compiled.rules[index], trace.scene.frame
    heading = f"  {_where(trace, rule)}: {rule.text}"
    group = trace.layout.groups[rule.target.group.key]
    if not frame.counts[group]:
        return [heading, f"       there is no {rule.target.group}"]
    lines = [heading]
    for position in range(min(frame.counts[group], _MAX_TARGETS_SHOWN)):
        row = int(frame.members[group, position])
        rows, clauses = trace.clauses(index, row)
        present = [bound for bound in rows.values() if bound != NONE]
        if rule.distinct and len(set(present)) < len(present):
            why = "no distinct objects match"
        else:
            shown = [clause for clause in clauses if clause.truth < 5e-10][:1] or clauses
            why = "; ".join(f"{c.clause} is {_number(c.truth)}" + (f" ({c.seen})" if c.seen else "") for c in shown)
        lines.append(f"       {_name(trace, row)}: {why}")
    return lines


def _name(trace: Trace, row: int) -> str:
    return "nothing" if row == NONE else describe(trace.layout, trace.scene, row)


def _where(trace: Trace, rule: Rule) -> str:
    return f'"{rule.name}", {_line(trace, rule.place)}' if rule.name else _line(trace, rule.place)


def _line(trace: Trace, place: Place) -> str:
    is_included = place.file != str(trace.layout.model.path)
    return f"{Path(place.file).name} line {place.line}" if is_included else f"line {place.line}"


def _number(number: float) -> str:
    return show_number(float(f"{number:.3g}"))
