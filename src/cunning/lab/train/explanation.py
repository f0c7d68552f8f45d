"""What a run learned and how its team loses, in a few sentences."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from cunning.lab.match.statistics import Gain
from cunning.lab.train.changes import Change
from cunning.lab.train.contrast import Contrast, Difference

_MAX_CHANGES_SAID, _MAX_DIFFERENCES_SAID = 3, 2


@dataclass
class Explanation:
    changes: list[Change] = field(default_factory=list)
    start_contrast: Contrast | None = None
    learned_contrast: Contrast | None = None

    def note(self, contrast: Contrast | None, learned: bool) -> None:
        """The start's comes first, and is kept only where it has to stand in."""
        if learned:
            self.start_contrast, self.learned_contrast = None if contrast else self.start_contrast, contrast
        else:
            self.start_contrast = contrast

    @property
    def contrast(self) -> Contrast | None:
        return self.learned_contrast or self.start_contrast

    @property
    def measured(self) -> list[Change]:
        """The most valuable first."""
        return sorted((each for each in self.changes if each.worth), key=lambda c: -c.worth.value if c.worth else 0)

    @property
    def harms(self) -> list[str]:
        worths = ((change.description, change.worth) for change in self.measured)
        return [_said(description, worth) for description, worth in worths if worth and worth.verdict == "worse"]

    @property
    def sentences(self) -> list[str]:
        return [*self._of_changes(), *self._of_contrast()]

    def as_json(self) -> dict[str, Any]:
        changes = [
            {
                "change": each.description,
                "worth": each.worth.as_json(),
                "verdict": each.worth.verdict,
                "fights": each.fights,
            }
            for each in self.measured
            if each.worth
        ]
        team = "learned" if self.learned_contrast else "start"
        contrast = self.contrast and {"team": team, **asdict(self.contrast)}
        return {"summary": self.sentences, "changes": changes, "contrast": contrast}

    def _of_changes(self) -> Iterator[str]:
        clear = [(c.description, c.worth) for c in self.measured if c.worth and c.worth.verdict != "undecided"]
        for description, worth in sorted(clear, key=lambda pair: -abs(pair[1].value))[:_MAX_CHANGES_SAID]:
            yield _said(description, worth)
        if len(clear) < _MAX_CHANGES_SAID and (unclear := len(self.measured) - len(clear)):
            other, fights = "other " if clear else "", f"{self.measured[0].fights:,} fights"
            if unclear == 1:
                (named,) = (c.description for c in self.measured if c.worth and c.worth.verdict == "undecided")
                yield f"{named} showed no clear worth when it was undone for {fights}."
            else:
                yield f"The {unclear} {other}largest changes showed no clear worth when each was undone for {fights}."

    def _of_contrast(self) -> Iterator[str]:
        if (contrast := self.contrast) is None:
            return
        losing = "losing" if contrast.worse == "losses" else "doing worse"
        said = [
            f"{losing} goes with {_describe(each, contrast)}" for each in contrast.differences[:_MAX_DIFFERENCES_SAID]
        ] or [f"no rule or situation clearly goes with {losing}"]
        for number, text in enumerate(said):
            if self.learned_contrast:
                yield f"{text[0].upper()}{text[1:]}."
            else:
                reason = "" if number else " (the final team's fights were too alike to compare)"
                yield f"At the start{reason}, {text}."


def _describe(difference: Difference, contrast: Contrast) -> str:
    more = "more" if difference.in_worse > difference.in_better else "less"
    worse, better = show_share(difference.in_worse), show_share(difference.in_better)
    if difference.kind == "situation":
        subject, whole = f"'{difference.text}' holding {more} often", "decisions"
    else:
        subject, whole = f"choosing '{difference.text}' {more} often", "its file's actions"
    return f"{subject} ({difference.where}): {worse} of {whole} in {contrast.worse}, and {better} in {contrast.better}"


def show_share(share: float) -> str:
    return "100%" if share >= 0.995 else f"{100 * share:.2g}%"


def _said(description: str, worth: Gain) -> str:
    return f"{description} {'was worth' if worth.value > 0 else 'did harm:'} {worth.brief}."
