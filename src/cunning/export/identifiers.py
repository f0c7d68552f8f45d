"""Any name as an identifier, and any text as a comment."""

import re
from collections.abc import Collection, Hashable
from itertools import count

from anyascii import anyascii

_MAX_LENGTH = 60


def snake(text: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+", anyascii(text))
    name = "_".join(words).lower()[:_MAX_LENGTH].rstrip("_")
    return name if name[:1].isalpha() else f"n{name}"


def pascal(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def one_line(text: str) -> str:
    """Without line ends, or controls that change the direction of writing."""
    return "".join(character if character.isprintable() else "?" for character in text)


class Namespace:
    """Gives each key a name of its own. A reserved one gets an underscore, and one that is taken a number."""

    def __init__(self, reserved: Collection[str] = (), taken: Collection[str] = ()) -> None:
        self._reserved, self._taken, self._names = reserved, set(taken), dict[Hashable, str]()

    def name(self, key: Hashable, wanted: str) -> str:
        if key not in self._names:
            tries = (f"{wanted}_{number}" if number > 1 else wanted for number in count(1))
            candidates = (f"{name}_" if name in self._reserved else name for name in tries)
            self._names[key] = next(name for name in candidates if name not in self._taken)
            self._taken.add(self._names[key])
        return self._names[key]
