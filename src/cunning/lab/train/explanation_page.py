"""The parts of a report that say what a run learned and how its team loses."""

from collections.abc import Iterator, Sequence
from html import escape

from cunning.lab.run.page import table
from cunning.lab.train.explanation import Explanation, show_share

_VERDICTS = {"better": "helps", "worse": "harms", "undecided": "no clear worth"}


def sentence_list(sentences: Sequence[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(sentence)}</li>' for sentence in sentences)}</ul>" if sentences else ""


def explanation_tables(explanation: Explanation) -> Iterator[str]:
    if changes := explanation.measured:
        yield "<h2>What the largest changes were worth</h2>"
        yield (
            f"<p>Each was undone by itself for {changes[0].fights:,} of the judging fights, and its worth is what the "
            "team lost by that. Changes may need each other, or stand in for each other, so worths do not add up.</p>"
        )
        rows = [(own.worth.brief, _VERDICTS[own.worth.verdict], own.description) for own in changes if own.worth]
        yield table(["Worth", "Verdict", "Change"], rows, "rules")
    if (contrast := explanation.contrast) and contrast.differences:
        yield f"<h2>{contrast.better.capitalize()} against {contrast.worse}</h2>"
        yield (
            f"<p>From {contrast.better_fights:,} {contrast.better} and {contrast.worse_fights:,} {contrast.worse} of "
            f"the {'learned' if explanation.learned_contrast else 'starting'} team. A situation has its share of the "
            "team's decisions, and a rule its share of its file's actions. What goes with losing may be its cause, "
            "or only its sign.</p>"
        )
        yield table(
            ["Where", "Kind", f"In {contrast.better}", f"In {contrast.worse}", "Situation or rule"],
            [(d.where, d.kind, show_share(d.in_better), show_share(d.in_worse), d.text) for d in contrast.differences],
            "rules",
        )
