"""The pieces of the Learning view that only show things."""

import time
from collections.abc import Sequence
from itertools import chain, repeat, takewhile
from pathlib import Path

from cunning.inspector.training.charts import colours_of
from cunning.inspector.training.run_list import RunEntry
from cunning.inspector.training.summary import RuleSummary, RunSummary
from cunning.inspector.widgets.markup import Node, alert, bar, button, h, remark, table
from cunning.inspector.widgets.results import performance_tile
from cunning.lab.match.statistics import Performance, Score, format_amount, gain_of

_MAX_LINES = 400


def command(text: str) -> Node:
    return h("code.command", text, title="Click to select it")


def run_table(entries: Sequence[RunEntry], shown: Path | None) -> Node:
    has_teams = len({entry.team for entry in entries if entry.team}) > 1
    headings = ["Run", "Began", *["Team"] * has_teams, "Against", "State", "Before → after"]
    rows = (
        h(
            "tr",
            h("td", button(entry.folder.name or str(entry.folder), "pick", str(entry.folder), css="link")),
            h("td", _date(entry.began)),
            has_teams and h("td.name", entry.team, title=entry.team),
            h("td.name", entry.against, title=entry.against),
            h(f"td.state-{entry.state.split()[0]}", "…" if entry.state == "unread" else entry.state),
            h("td", _figures(entry), entry.verdict and h(f"span.verdict-{entry.verdict}", f" {entry.verdict}")),
            click=("pick", str(entry.folder)),
            aria_current=entry.folder == shown,
        )
        for entry in entries
    )
    head = h("thead", h("tr", (h("th", text) for text in headings)))
    return h(".run-list", h("table", head, h("tbody", rows), aria_label="Runs"))


def judgements(summary: RunSummary) -> Node:
    for (before, after), name in zip(summary.judgements, chain(summary.pairings, repeat("")), strict=False):
        yield name and h("p", name)
        yield h(".tiles", performance_tile(before, "before"), after and _after(before, after))


def edited_files(summary: RunSummary) -> Node:
    if not (summary.learned and (summary.learned.edited or summary.learned.lost)):
        return None
    return alert(
        (
            h("p", f"{name} in this folder is not what the run learned", f", which is in {beside}." if beside else ".")
            for name, beside in summary.learned.edited.items()
        ),
        (h("p", f"{name} held what the run learned, and is gone.") for name in summary.learned.lost),
        h("p", "The figures here are of what it learned, and not of the folder's team as it stands."),
    )


def rule_table(rules: list[RuleSummary], is_finished: bool) -> Node:
    largest = max(rule.share or 0.0 for rule in rules) or 1.0
    rows = (
        [
            [h("i.swatch", style=f"background:{colour}"), str(rule.line)],
            h("span.rule-text", rule.text),
            rule.change,
            "" if rule.share is None else bar(rule.share / largest, text=f"{rule.share:.1%}"),
        ]
        for rule, colour in zip(rules[:_MAX_LINES], colours_of(rules), strict=False)
    )
    values = ">Start → learned" if is_finished else ">Start → so far"
    return h(".long", table(["Line", "Rule or number", values, ">Chosen in training"], rows))


def policies(summary: RunSummary) -> Node:
    for policy in summary.policies:
        rows = ([*row.state, h("b", row.best), f"{row.value:.3g}", f"{row.share:.1%}"] for row in policy.commonest)
        yield h("h3", f"What the table of {policy.file} has learned"), remark(policy.summary)
        yield h(".long", table([*(f" {part}" for part in policy.parts), "Best choice", ">Q-value", ">Met"], rows))


def diffs(summary: RunSummary) -> Node:
    """Each heading names the file that holds the new text, or says that none does."""
    for name, lines in summary.diffs.items():
        if not summary.learned:
            yield h("h3", f"Its guess so far for {name}, which no file holds until the run has finished")
        elif holder := summary.learned.edited.get(name, name):
            yield h("h3", f"What changed in {summary.learned.folder / holder}")
        else:
            yield h("h3", f"What it learned for {name}, which has been edited since")
        yield diff(lines)


def diff(lines: Sequence[str]) -> Node:
    def line_at(at: int) -> Node:
        is_new, text = lines[at].startswith("+"), lines[at][1:]
        other = lines[at - 1 : at] if is_new else lines[at + 1 : at + 2]
        marked = _marked(text, other[0][1:]) if other and other[0][0] != lines[at][0] else text
        return h("ins" if is_new else "del", f"{lines[at][0]} ", marked)

    rest = len(lines) > _MAX_LINES and remark(f"And {len(lines) - _MAX_LINES:,} more lines.")
    return h(".diff.long", map(line_at, range(min(len(lines), _MAX_LINES))), rest)


def _marked(text: str, other: str) -> Node:
    """The words that differ stand out."""
    words, others = text.split(" "), other.split(" ")
    start = _shared_length(words, others)
    end = len(words) - _shared_length(words[start:][::-1], others[start:][::-1])
    before, after = "".join(f"{word} " for word in words[:start]), "".join(f" {word}" for word in words[end:])
    return [before, h("b", " ".join(words[start:end])), after] if start < end else text


def _shared_length(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _after(before: Performance, after: Performance) -> Node:
    gain = gain_of([before], [after])
    verdict = h("small", "Verdict"), h("strong", gain.verdict.capitalize()), h("small", str(gain))
    return performance_tile(after, "after"), h(f".tile.{gain.verdict}", verdict)


def _figures(entry: RunEntry) -> str:
    def shown(performance: Performance | None) -> str:
        if performance is None:
            return "?"
        return f"{performance.value:.0%}" if isinstance(performance, Score) else format_amount(performance.value)

    return f"{shown(entry.before)} → {shown(entry.after)}" if entry.before else ""


def _date(seconds: float) -> str:
    then, today = time.localtime(seconds), time.localtime()
    return time.strftime("today, %H:%M" if then[:3] == today[:3] else "%Y-%m-%d %H:%M", then)
