"""A user's mistake: what it is, where it is, and a collector so that all come in one pass."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from cunning.base.names import shorten, suggestion

MAX_ERRORS = 1000
_MAX_SUGGESTIONS = 100


@dataclass(frozen=True, order=True, slots=True)
class Place:
    """A position in a file. Lines and columns count from 1; line 0 means the file as a whole."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file


@dataclass(frozen=True, slots=True)
class Problem:
    message: str
    place: Place | None = None
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        text = f"warning: {self.message}" if self.severity == "warning" else self.message
        return f"{self.place}: {text}" if self.place else text

    def as_json(self) -> dict[str, object]:
        place = self.place or Place("")
        return {
            "file": place.file or None,
            "line": place.line or None,
            "column": place.column or None,
            "message": self.message,
        }


class CunningError(Exception):
    """A mistake in a brain, scene, team or argument. Each line of its text names a place and a cause."""

    def __init__(self, what: str | Iterable[Problem], place: Place | None = None) -> None:
        self.problems = (Problem(what, place),) if isinstance(what, str) else tuple(what)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class EngineError(CunningError):
    """A real game's server has died, hangs or talks nonsense. It is not the user's mistake."""


class Problems:
    """Collects errors and warnings, each once, however many brains include the faulty file."""

    def __init__(self) -> None:
        self._errors: dict[Problem, None] = {}
        self._warnings: dict[Problem, None] = {}

    @property
    def errors(self) -> list[Problem]:
        return _in_reading_order(self._errors)

    @property
    def warnings(self) -> list[Problem]:
        return _in_reading_order(self._warnings)

    @property
    def wants_hints(self) -> bool:
        """Looking for the name that was meant is slow, so only the first errors get it."""
        return len(self._errors) < _MAX_SUGGESTIONS

    @property
    def is_full(self) -> bool:
        return len(self._errors) >= MAX_ERRORS

    def error(self, message: str, place: Place | None) -> None:
        last = Problem(f"only the first {MAX_ERRORS:,} errors are listed")
        self._errors[last if self.is_full else Problem(message, place)] = None

    def warn(self, message: str, place: Place | None) -> None:
        self._warnings[Problem(message, place, "warning")] = None

    def unknown(self, what: str, name: str, known: Iterable[str], place: Place | None) -> None:
        hint = suggestion(name, known) if self.wants_hints else ""
        self.error(f"unknown {what} '{shorten(name)}'{hint}", place)

    def absorb(self, error: CunningError) -> None:
        for problem in error.problems:
            self.error(problem.message, problem.place)

    def raise_errors(self) -> None:
        if self._errors:
            raise CunningError(self.errors)


def _in_reading_order(problems: Iterable[Problem]) -> list[Problem]:
    return sorted(problems, key=lambda problem: (problem.place is None, problem.place or Place("")))
