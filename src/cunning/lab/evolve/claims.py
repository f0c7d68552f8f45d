"""Keeps the genes of a team apart: each has a key of its own, and no statement is brought up twice."""

from collections import Counter

from cunning.base.errors import Place
from cunning.lab.evolve.revision import Statement, Statements


class Claims:
    def __init__(self, statements: Statements) -> None:
        self.statements = statements
        self._seen: set[object] = set()
        self._taken = Counter[str]()

    def key(self, *words: object) -> str:
        """It says what a gene stands for, and not where, so it outlasts the adding and removing of lines."""
        key = " ".join(map(str, words))
        self._taken[key] += 1
        return key if self._taken[key] == 1 else f"{key} #{self._taken[key]}"

    def claim(self, place: Place, purpose: str) -> Statement | None:
        """The statement there, if it may change, and another brain that includes it has not brought it up already."""
        claim = (statement := self.statements.at(place), purpose)
        is_new = claim not in self._seen
        self._seen.add(claim)
        return statement if is_new and self.statements.is_free(place) else None
