"""A report's page. Users' text in it stays text."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from cunning.base.files.versions import FORMATS
from cunning.lab.match.statistics import Score
from cunning.lab.run.findings import Findings

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 66rem; margin: 2rem auto; padding: 0 1rem; color: #1b1b1b; }
table { border-collapse: collapse; margin: 1rem 0; }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top; }
td { white-space: nowrap; }
.rules td:last-child, pre { font: 13px/1.7 ui-monospace, monospace; white-space: pre-wrap; }
ins, del { text-decoration: none; }
ins { background: #dcecf7; }
del { background: #fae5d7; }
img { max-width: 100%; }
"""
_VERDICTS = {
    "better": "The learned team is clearly better.",
    "worse": "The learned team is clearly worse than the one that it started from.",
    "undecided": "The difference may be chance: it would take more judging fights to tell the two apart.",
}


def page(title: str, body: Iterable[str]) -> bytes:
    head = (
        f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta name="cunning-format" content="{FORMATS["report"]}">\n'
        f'<meta name="viewport" content="width=device-width">\n<title>{escape(title)}</title>\n<style>{_STYLE}</style>'
    )
    return "\n".join([head, *body, "</html>\n"]).encode(errors="replace")


def verdict(findings: Findings[Any, Any]) -> str:
    gain, learned_folder, not_swapped = findings.gain, findings.learned_folder, findings.settings.not_swapped
    sentences = [f"<b>{_VERDICTS[gain.verdict]}</b> On the same seeds, its gain is {escape(str(gain))}."]
    sentences += [escape(warning.message) for warning in findings.warnings]
    if findings.cases:
        sentences.append(escape(findings.cases.sentence))
    if learned_folder:
        sentences.append(f"So this folder holds the team as it was, and the learned one is in <i>{learned_folder}</i>.")
    if not_swapped:
        sentences.append(f"Sides were not swapped, as {escape(not_swapped)}.")
    return f"<p>{' '.join(sentences)}</p>"


def standings_table(findings: Findings[Any, Any]) -> str:
    """Each opponent and scenario, before and after."""
    rows: list[Sequence[object]] = []
    for standing in findings.standings:
        before, after = standing.before, standing.after
        rows.append((standing.label, before, after, standing.gain.verdict))
        if isinstance(before, Score) and isinstance(after, Score):
            rows.append(("", before.counts, after.counts, ""))
            rows += [(f"as {side}", old, after.by_side[side], "") for side, old in before.by_side.items()]
    return table([findings.standings[0].after.title, "Before", "After", "Verdict"], rows)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], kind: str = "") -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return "\n".join([f'<table class="{kind}">', row("th", headings), *(row("td", r) for r in rows), "</table>"])
