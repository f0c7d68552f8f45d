from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cunning.base.errors import CunningError
from cunning.base.files.atomic import create_folder, require_unused
from cunning.base.names import fold, suggestion
from cunning.cli import options
from cunning.cli.console import command_scope, print_json, print_table, progress_bars, unused_folder

_STUDIES = ("arena", "brawl", "hunt", "shooter")


def reproduce(
    world: Annotated[str, typer.Argument(metavar="WORLD", help=f"One of: {', '.join(_STUDIES)}.")],
    fights: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=options.MAX_FIGHTS,
            metavar="N",
            help="Behind each win rate. [default: 1000 for arena, 10000 for brawl, 20 for hunt] "
            "For shooter, the training duels of each run. [default: 300]",
        ),
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="For the figures. [default: runs/WORLD-N]")] = None,
    as_json: options.Json = False,
) -> None:
    """Repeat a paper's experiments, and set its claims beside our results.

    \b
    Example:
      cunning reproduce arena --out runs/thesis
    """
    with command_scope(as_json):
        if fold(world) not in _STUDIES:
            raise CunningError(f"unknown world '{world}'{suggestion(world, _STUDIES)}")
        folder = out or unused_folder(fold(world))
        require_unused(folder)
        from cunning.papers.studies import arena, brawl, hunt, shooter  # they load the worlds, which --help need not

        module = {"arena": arena, "brawl": brawl, "hunt": hunt, "shooter": shooter}[fold(world)]
        with progress_bars() as progress:
            study = module.reproduce(fights or module.DEFAULT_FIGHTS, seed, jobs, progress)
        create_folder(folder, study.figures)
        if as_json:
            figures = [str(folder / name) for name in study.figures]
            print_json({"rows": [asdict(row) for row in study.rows], "note": study.caveat, "figures": figures})
            return
        print(f"\n{study.paper}")
        rows = [(r.claim, r.show(r.paper), r.show(r.ours), " to ".join(map(r.show, r.interval))) for r in study.rows]
        print_table([("claim", "paper", "ours", "95% interval"), *rows])
        print(f"{study.caveat}\nThe figures are in {folder}")
