"""What a run remembers of a user's game, so that resuming can tell whether it is still the same game."""

from dataclasses import dataclass

MAIN_FILE = "__main__"  # the key of the file that was named, wherever it lies and whatever it is called


@dataclass(frozen=True)
class GameVersion:
    """Only digests: a run may be shared, and the game's other files are not the run's to copy."""

    files: dict[str, str]  # the SHA-256 of each, by its module's name
    results: str | None = None  # of a few fights; None for a game that does not repeat them
    fights: int = 8  # how many those were
