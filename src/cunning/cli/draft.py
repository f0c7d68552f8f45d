from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cunning.base.errors import CunningError
from cunning.base.shell import quoted
from cunning.cli import options
from cunning.cli.console import command_scope, print_json, print_table, progress_bars
from cunning.cli.own_game import game_flags_of

if TYPE_CHECKING:
    from cunning.lab.draft.draft import Draft


def draft(
    out: Annotated[Path, typer.Argument(metavar="OUT.brain", help="The brain to write. It must not exist yet.")],
    world: options.World = None,
    world_command: options.WorldCommand = None,
    option: options.GameOptions = None,
    senses: options.Senses = None,
    actions: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,...",
            help="The game's actions, each with any class that it targets, as in rest,bite[prey]. "
            "With gym:ID: as for match.",
        ),
    ] = None,
    outputs: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="The numeric outputs that the game reads from a decision.")
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="TEAM", help="The opponent. [default: none, or the draft itself if the game needs one]"),
    ] = None,
    members: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="How many agents the team starts with.")
    ] = 1,
    fights: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="How many to watch.")] = 10,
    seed: options.Seed = 0,
    timeout: options.Timeout = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Watch a few fights of your game, and write a brain to start from.

    \b
    Examples:
      cunning draft wolf.brain --world mygame.py:fight --actions "rest,bite[prey]"
      cunning draft pole.brain --world gym:CartPole-v1 --senses x,speed,angle,spin --actions left,right
    """
    from cunning.worlds.catalog import find_contest, find_game
    from cunning.worlds.own_game.source import is_gym, split_names

    with command_scope(as_json, encoding):
        gym_actions, own_actions = (actions, None) if is_gym(world) else (None, actions)
        game = find_game(world, world_command, None, timeout, options=option, senses=senses, actions=gym_actions)
        if game is None:
            raise CunningError("name the game to watch, with --world mygame.py:fight or --world-command")
        opponent = find_contest([against], None, game)[0][0] if against else None
        from cunning.lab.draft.draft import write_draft
        from cunning.lab.draft.plan import read_plan

        plan = read_plan(split_names(own_actions), split_names(outputs))
        with progress_bars() as progress:
            written = write_draft(out, game, plan, opponent, members, fights, seed, progress)
        if as_json:
            print_json({"file": str(out), **asdict(written)})
            return
        _print_draft(out, written, fights)
        teams = [str(out), against or (str(out) if written.plays_itself else "")]
        flags = game_flags_of(world, world_command, timeout, encoding, option, senses, gym_actions)
        if members > 1:
            print(f"To play it, list it in a team.toml with count = {members}.")
        else:
            print("Write your rules in it, and then: cunning match", *map(quoted, filter(None, teams)), *flags)


def _print_draft(out: Path, written: Draft, fights: int) -> None:
    print(f"Wrote {out}, from {written.scenes:,} scenes.")
    parts = {"classes": written.classes, "senses": written.senses, "actions": written.actions}
    print_table([(title, ", ".join(names)) for title, names in (parts | {"outputs": written.outputs}).items() if names])
    for omission in written.left_out:
        print(f"Left out: {omission}.")
    if not (written.actions or written.outputs):
        print("No action is known, so it does nothing yet. With --actions, it would watch random play.")
    if written.cut_short:
        print(f"It left {written.cut_short} of {fights} fights before their end. A match needs fights that end.")
