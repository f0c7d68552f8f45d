"""What `match` and `train` say when a user's game fails."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from cunning.cli.console import quoted
from cunning.errors import CunningError, Problem


def flags_of_game(world: str | None, command: str | None, timeout: float | None) -> list[str]:
    given = {"--world": world, "--world-command": command, "--timeout": timeout and f"{timeout:g}"}
    return [f"{flag} {quoted(value)}" for flag, value in given.items() if value]


@contextmanager
def telling_how_to_repeat(
    teams: Sequence[str | None], flags: Sequence[str], swap: bool, way_on: Callable[[], str] = str
) -> Iterator[None]:
    from cunning.worlds.contract import FightError

    try:
        yield
    except FightError as error:
        names = [quoted(name) for name in error.teams or teams if name]
        command = ["cunning match", *names, *flags, *["--swap"] * (swap or error.swap), f"--fight-seed {error.seed}"]
        advice = [f"To repeat it: {' '.join(command)}", *([f"Mend it{way_on()}"] if way_on() else [])]
        (problem,) = error.problems
        raise CunningError([Problem("\n".join([problem.message, *advice]), problem.place)]) from None
