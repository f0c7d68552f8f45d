"""What the commands say of a user's game: its sides, and how to go on when it fails."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from cunning.base.errors import CunningError, Problem
from cunning.base.shell import quoted

_NO_SWAP = "If they cannot play each other's side, start again with --no-swap."


def flags_of_game(world: str | None, command: str | None, timeout: float | None) -> list[str]:
    given = {"--world": world, "--world-command": command, "--timeout": timeout and f"{timeout:g}"}
    return [f"{flag} {quoted(value)}" for flag, value in given.items() if value]


def tell_of_sides(not_swapped: str | None) -> None:
    if not_swapped:
        print(f"Sides were not swapped, as {not_swapped}.")


@contextmanager
def telling_how_to_repeat(
    teams: Sequence[str | None], flags: Sequence[str], way_on: Callable[[], str] = str, swap_advice: str = _NO_SWAP
) -> Iterator[None]:
    """`way_on` says how to resume the run, if there is one."""
    from cunning.lab.match.formula import NoValueError
    from cunning.worlds.contract import FightError

    try:
        yield
    except FightError as error:
        names = [quoted(name) for name in error.teams or teams if name]
        command = ["cunning match", *names, *flags, f"--fight-seed {error.seed}"]
        if error.swapped:
            command.append("--fight-side b")
        if error.match_reproduces:
            advice = [f"To repeat it: {' '.join(command)}"]
        elif way_on():
            advice = [f"To repeat it: {way_on().partition(': ')[2]}"]
        else:
            advice = ["To repeat it, give the same command again."]
        if error.swapped:
            advice.append(f"The teams had changed places in it. {swap_advice}")
        if way_on():
            advice.append(f"Mend it{way_on()} --accept-changes")
        (problem,) = error.problems
        raise CunningError([Problem("\n".join([problem.message, *advice]), problem.place)]) from None
    except NoValueError as error:
        if not way_on():
            raise
        message = error.problems[0].message
        raise CunningError(f"{message}\nMend it{way_on()} --accept-changes --fitness FORMULA") from None
