"""A trace, told in words."""

from cunning.language.expressions import show_number
from cunning.language.model import Rule
from cunning.mind.scene import describe
from cunning.mind.tables import NONE
from cunning.mind.trace import CandidateTrace, Trace

_MOST_TOLD = 40  # of candidates, and of rules that did not fire
_MOST_TARGETS_TOLD = 3


def narrate(trace: Trace, action: str | None) -> str:
    lines = [_headline(trace, action)]
    if trace.by_chance:
        lines.append("For this moment the agent ranks its rules by chance, to explore or to keep to its win rate.")
    told = range(min(trace.candidate_count, _MOST_TOLD))
    ranks = sorted({*told, trace.tried} - {trace.candidate_count})
    if ranks:
        lines += ["", "Candidates, best first:"]
    for rank in ranks:
        lines += _candidate(trace, rank, action)
    if trace.candidate_count > len(ranks):
        lines.append(f"  ... and {trace.candidate_count - len(ranks):,} more")
    silent = [index for index in range(len(trace.compiled.rules)) if index not in trace.matched_rules]
    if silent:
        lines += ["", "Rules that did not fire:"]
        lines += [line for index in silent[:_MOST_TOLD] for line in _silent_rule(trace, index)]
    if len(silent) > _MOST_TOLD:
        lines.append(f"  ... and {len(silent) - _MOST_TOLD:,} more")
    return "\n".join(lines)


def _headline(trace: Trace, action: str | None) -> str:
    if action is None:
        return "No action: " + ("every candidate is blocked." if trace.candidate_count else "no rule fired.")
    chosen = trace.candidate(trace.tried)
    rule = trace.compiled.rules[chosen.index]
    how = "the fallback" if rule.fallback else f"score {_figure(chosen.score)}"
    return f"{action} on {_name(trace, chosen.row)}: {trace.layout.behavior_name(rule)}, {how}, {_where(trace, rule)}."


def _candidate(trace: Trace, rank: int, action: str | None) -> list[str]:
    candidate = trace.candidate(rank)
    rule = trace.compiled.rules[candidate.index]
    swayed = not rule.fallback and candidate.priority != candidate.score
    cause = "by chance" if trace.by_chance else "with commitment and variety"
    lines = [
        f"  {rank + 1}. {candidate.verdict}: {trace.layout.behavior_name(rule)} on {_name(trace, candidate.row)}, "
        f"score {_figure(candidate.score)}, match {_figure(candidate.match)} ({_where(trace, rule)})"
        + (f"; {_figure(candidate.priority)} {cause}" if swayed else "")
    ]
    if candidate.verdict == "chosen":
        lines += _clauses(trace, candidate, rule)
    lines += [f"       not {refusal.action}: {refusal.reason}" for refusal in trace.refusals(candidate)]
    return [*lines, f"       so {action}"] if candidate.verdict == "chosen" else lines


def _clauses(trace: Trace, candidate: CandidateTrace, rule: Rule) -> list[str]:
    rows, clauses = trace.clauses(candidate.index, candidate.row)
    bound = ", ".join(f"{variable} as {_name(trace, row)}" for variable, row in rows.items())
    lines = [f"       {rule.text}", *([f"       with {bound}"] if len(rows) > (not rule.target.is_self) else [])]
    return lines + [f"         {_figure(c.truth):<6}{c.clause}" + (f"  ({c.seen})" if c.seen else "") for c in clauses]


def _silent_rule(trace: Trace, index: int) -> list[str]:
    rule, frame = trace.compiled.rules[index], trace.scene.frame
    heading = f"  {_where(trace, rule)}: {rule.text}"
    group = trace.layout.groups[rule.target.group.key]
    if not frame.counts[group]:
        return [heading, f"       there is no {rule.target.group}"]
    lines = [heading]
    for position in range(min(frame.counts[group], _MOST_TARGETS_TOLD)):
        row = int(frame.members[group, position])
        rows, clauses = trace.clauses(index, row)
        present = [bound for bound in rows.values() if bound != NONE]
        if rule.distinct and len(set(present)) < len(present):
            why = "no distinct objects match"
        else:
            told = [clause for clause in clauses if clause.truth < 5e-10][:1] or clauses
            why = "; ".join(f"{c.clause} is {_figure(c.truth)}" + (f" ({c.seen})" if c.seen else "") for c in told)
        lines.append(f"       {_name(trace, row)}: {why}")
    return lines


def _name(trace: Trace, row: int) -> str:
    return "nothing" if row == NONE else describe(trace.layout, trace.scene, row)


def _where(trace: Trace, rule: Rule) -> str:
    own = rule.place.file == str(trace.layout.model.path)
    line = f"line {rule.place.line}" if own else f"{rule.source.name} line {rule.place.line}"
    return f'"{rule.name}", {line}' if rule.name else line


def _figure(number: float) -> str:
    return show_number(float(f"{number:.3g}"))
