from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cunning.cli import options
from cunning.cli.console import command_scope, print_json, print_table, progress_bars, say
from cunning.cli.options import run_folder, setting
from cunning.cli.running import make_request, run_command
from cunning.cli.train import print_findings
from cunning.lab.run.request import Request
from cunning.lab.train.methods import METHODS
from cunning.papers.quake.engine.opponent import BotOpponent

if TYPE_CHECKING:
    from cunning.lab.train.findings import TrainingFindings

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)

_MAX_MINUTES, _MAX_CHANGES = 20_000, 5  # the engine's clock ends after 2 ** 31 ms
_DEFAULTS = {**asdict(BotOpponent()), "minutes": 200, "judge_minutes": 20}
_MAP, _BOT, _SKILL = "One of OpenArena's own maps.", "Which of its bots.", "The bot's skill, from 1 to 5."
_SEED = "Of our side's chance. The engine has its own, so no result repeats exactly."


@app.callback()
def _quake() -> None:
    """Play in the real Quake III engine, on an OpenArena server that each command starts and stops.

    \b
    Example:
      cunning quake match shooter/trained --map aggressor --skill 3 --minutes 10
    """


@app.command()
def match(
    team: Annotated[str, typer.Argument(metavar="TEAM", help="A team of one for the shooter, or one brain.")],
    map_name: Annotated[str, typer.Option("--map", metavar="MAP", help=_MAP)] = BotOpponent.map,
    bot: Annotated[str, typer.Option(metavar="NAME", help=_BOT)] = BotOpponent.bot,
    skill: Annotated[int, typer.Option(min=1, max=5, metavar="K", help=_SKILL)] = BotOpponent.skill,
    minutes: Annotated[int, typer.Option(min=1, max=_MAX_MINUTES, metavar="N", help="Of the game's time.")] = 10,
    seed: Annotated[int, typer.Option(metavar="N", help=_SEED)] = 0,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Duel with a built-in bot, as fast as the machine allows. Nothing is learned.

    \b
    Example:
      cunning quake match shooter/fsm --skill 5 --minutes 30
    """
    with command_scope(as_json, encoding):
        from cunning.worlds.catalog import find_quake_team

        found = find_quake_team(team)
        from cunning.lab.match.match import play_match, warm_up
        from cunning.papers.quake.engine.duel import Duel

        with closing(Duel(found, BotOpponent(map_name, bot, skill), seed)) as duel, progress_bars() as progress:
            warm_up(duel, progress)
            result = play_match(duel, minutes, seed, progress=progress, stage="Game-minutes")
        counts = {name: int(result.measures[name]) for name in ("frags", "deaths", "damage_done", "damage_taken")}
        frags, deaths, done, taken = counts.values()
        if as_json:
            timing = {"game_seconds": result.game_seconds, "seconds": result.seconds}
            ratio = done / taken if taken else None
            print_json({**counts, "damage_ratio": ratio, **timing, "actions": result.action_uses})
            return
        print(f"{team} against {bot} at skill {skill} on {map_name}: {frags} frags and {deaths} deaths")
        print(f"It dealt {done:,} damage and took {taken:,}" + (f", a ratio of {done / taken:.2f}." if taken else "."))
        speed = result.game_seconds / result.seconds
        print(f"{result.game_seconds:,.0f} game-seconds took {result.seconds:.1f} s: {speed:.0f} times real time.")


@app.command()
def train(
    team: options.Learner = None,
    map_name: Annotated[
        str | None, typer.Option("--map", metavar="MAP", help=f"{_MAP} [default: {BotOpponent.map}]")
    ] = None,
    bot: Annotated[str | None, setting(_BOT, BotOpponent.bot, metavar="NAME")] = None,
    skill: Annotated[int | None, setting(_SKILL, BotOpponent.skill, metavar="K", min=1, max=5)] = None,
    minutes: Annotated[
        int | None, setting("Game-minutes of training.", _DEFAULTS["minutes"], min=1, max=_MAX_MINUTES)
    ] = None,
    judge_minutes: Annotated[
        int | None, setting("Frozen, before and after.", _DEFAULTS["judge_minutes"], min=1, max=_MAX_MINUTES // 4)
    ] = None,
    method: Annotated[str | None, setting(f"One of {', '.join(METHODS)}.", "as for train", metavar="NAME")] = None,
    seed: Annotated[int | None, setting(_SEED, 0)] = None,
    out: Annotated[Path | None, run_folder("train")] = None,
    resume: options.Resume = False,
    finish: options.Finish = False,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Learn a Q-table, or a rule brain's weights, against a built-in bot.

    The score is the damage dealt less the damage taken, in a minute. The run's folder is then the learned team,
    unless that proved worse.

    \b
    Examples:
      cunning quake train shooter/untrained --minutes 200 --out runs/sarge
      cunning quake train --resume --out runs/sarge
    """
    settings = {"team": team, "map": map_name, "bot": bot, "skill": skill, "method": method, "seed": seed}
    settings |= {"minutes": minutes, "judge_minutes": judge_minutes}
    request = make_request("quake train", settings, out, resume, finish=finish, encoding=encoding)
    run_command("quake train", "quake.json", request, _train, _print_findings, as_json, can_finish=True)


def _train(request: Request) -> "TrainingFindings":
    from cunning.papers.quake.training import train_in_engine

    return train_in_engine(request, _DEFAULTS)


def _print_findings(findings: "TrainingFindings") -> None:
    print("\nThe score is the damage done less the damage taken, in a minute.")
    print_findings(findings)


@app.command()
def campaign(
    file: Annotated[
        Path | None, typer.Argument(metavar="CAMPAIGN.toml", help="Your own, in place of the stock one.")
    ] = None,
    player: Annotated[str, typer.Option(metavar="NAME", help="Whose save to play.")] = "player",
    save: Annotated[
        Path | None, setting("The save's folder.", "the player's, in your data folder", metavar="DIR")
    ] = None,
    difficulty: Annotated[str | None, setting("easy, normal or hard.", "the save's, at first normal", "NAME")] = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="From the first level. The enemies still remember.")
    ] = False,
    no_client: Annotated[bool, typer.Option("--no-client", help="Print the command that joins, and wait.")] = False,
    stand_in: Annotated[
        str | None, typer.Option(metavar="TEAM", help="This plays in your place, with no window and at full speed.")
    ] = None,
    minutes: Annotated[
        float | None,
        setting("Stop after so many game-minutes.", "no limit, or 60 for a stand-in", min=0, max=_MAX_MINUTES),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help=_SEED)] = 0,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Play level after level in OpenArena, against a squad that learns how you fight and remembers it.

    \b
    Examples:
      cunning quake campaign --difficulty easy
      cunning quake campaign --stand-in shooter/sniper --save saves/trial
    """
    with command_scope(as_json, encoding, lambda: "; your progress is saved"):
        from cunning.papers.quake.campaign.campaign_file import STOCK_CAMPAIGN
        from cunning.papers.quake.campaign.progress import ENEMIES, default_folder
        from cunning.papers.quake.campaign.running import CampaignOptions, play_campaign

        file = file or STOCK_CAMPAIGN
        folder = save or default_folder(file, f"{player} ({stand_in})" if stand_in else player)
        minutes = 60.0 if stand_in and minutes is None else minutes
        settings = CampaignOptions(difficulty, restart, stand_in, not no_client, minutes, seed)
        summary = play_campaign(file, folder, settings, say)
        if as_json:
            standing = {"save": str(folder), "won": summary.is_won, "level": summary.progress.level}
            changes = [{"state": state, "was": was, "now": now} for state, (was, now) in summary.changes.items()]
            attempts = [attempt.model_dump() for attempt in summary.attempts]
            print_json(standing | {"difficulty": summary.progress.difficulty, "attempts": attempts, "lessons": changes})
            return
        level = summary.progress.level
        print("The campaign is won." if summary.is_won else f"Next: level {level} of {summary.levels}.")
        print("What the enemies have learned:" if summary.changes else "None of the enemies' best choices has changed.")
        for state, (was, now) in list(summary.changes.items())[:_MAX_CHANGES]:
            print_table([(f"{was} -> {now}",), (f"  where {state}",)])
        print(f"The save: {folder}\nThe enemies, as a team: {folder / ENEMIES}")
