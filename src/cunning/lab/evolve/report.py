"""The report of an evolution: fitness by generation, the judgement, and what changed in the files."""

import difflib
import re
from collections.abc import Iterator, Sequence
from html import escape

from cunning.lab.evolve.findings import EvolutionFindings
from cunning.lab.evolve.history import Generation
from cunning.lab.match.statistics import Score
from cunning.lab.run.folder import PLOTS, REPORT
from cunning.lab.run.page import page, standings_table, table, verdict
from cunning.lab.run.plots import plot
from cunning.lab.train.explanation_page import explanation_tables, sentence_list

_CURVE = f"{PLOTS}/generations.png"
_IMAGE = f'<img src="{_CURVE}" alt="Fitness by generation">'


def evolved_report(findings: EvolutionFindings) -> dict[str, bytes]:
    settings, history, first = findings.settings, findings.history, findings.standings[0].before
    tuning = f", of which the first {settings.tuning_fights:,} tuned weights and numbers" * bool(settings.tuning_fights)
    body = [
        f"<h1>{escape(settings.title)}</h1>",
        f"<p>{history.generation_count:,} generations with the method <i>{escape(settings.method)}"
        f"</i> and seed {settings.seed}: {history.fights:,} fights{tuning}. Judged on "
        f"{settings.judge_fights:,} that evolution never saw.</p>",
        verdict(findings),
        sentence_list(history.explanation.sentences),
        standings_table(findings),
        _IMAGE if history.generations else "",
        *explanation_tables(history.explanation),
    ]
    if history.changes:
        body += ["<h2>What was discovered</h2>", table(["Change"], ([change] for change in history.changes), "rules")]
    for name, text in (history.winner or {}).items():
        original = findings.run.original_text(name)
        body += [f"<h2>{escape(name)}</h2>", "<pre>" + "\n".join(_differences(original, text)) + "</pre>"]
    fitness = "wins less losses, a fight" if isinstance(first, Score) else first.measure
    plots = {_CURVE: _curve(history.generations, fitness)} if history.generations else {}
    return {**plots, REPORT: page("Evolution report", body)}


def managed_report(generations: Sequence[Generation], fitness: str, lost_periods: int) -> dict[str, bytes]:
    body = [
        "<h1>OpenKore bots</h1>",
        f"<p>{len(generations):,} generations, in which bots lost {lost_periods:,} periods.</p>",
    ]
    return {_CURVE: _curve(generations, fitness), REPORT: page("Bot manager's report", [*body, _IMAGE])}


def _differences(old: str, new: str) -> Iterator[str]:
    for line in list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=2, lineterm=""))[2:]:
        tag, start = {"+": "ins", "-": "del"}.get(line[0], "span"), re.match(r"@@ \S+ \+(\d+)", line)
        yield f"\n<b>From line {start[1]}</b>" if start else f"<{tag}>{escape(line)}</{tag}>"


def _curve(generations: Sequence[Generation], fitness: str) -> bytes:
    with plot("The candidates' mean fitness, and dotted the best one's, luck included", "generation", fitness) as drawn:
        for series in dict.fromkeys(generation.series for generation in generations):
            own = [generation for generation in generations if generation.series == series]
            numbers = range(1, len(own) + 1)
            (line,) = drawn.axes.plot(numbers, [generation.mean for generation in own], marker=".", label=series)
            drawn.axes.plot(numbers, [generation.best for generation in own], ":", color=line.get_color())
        if generations[0].series:
            drawn.axes.legend()
    return drawn.png
