"""How a user's game is named on the command line, to tell the user what to type."""

from collections.abc import Iterable

from cunning.agent.recording.header import Header
from cunning.base.shell import quoted


def command_for(header: Header) -> str | None:
    """The command that plays a replay's fight in its game. None unless it was saved from a user's game."""
    if not header.game_flags:
        return None
    flags: Iterable[tuple[str, object]] = header.game_flags
    if header.seed is not None and header.fight is not None:
        flags = [*flags, ("seed", header.seed), ("fight", header.fight + 1)]
    # A replay may be someone else's, so it never gets to suggest a program, or a flag in place of a team.
    words = [f"--{name} {'COMMAND' if name == 'world-command' else quoted(value)}" for name, value in flags]
    return " ".join(["cunning inspect", *(quoted(team.lstrip("-")) for team in header.teams if team), *words])
