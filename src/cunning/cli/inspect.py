import signal
import sys
import threading
import webbrowser
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from cunning.base.errors import CunningError
from cunning.base.files.text import reading_as
from cunning.cli import options
from cunning.cli.console import command_scope, print_json, progress_bars


def inspect(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WHAT]...", help="Two teams, a run's folder, or replays. [default: a stock fight]"),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="On 127.0.0.1; 0 takes a free one. [default: 7420, if free]"),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    map_name: options.Map = None,
    world: options.World = None,
    world_command: options.WorldCommand = None,
    senses: options.Senses = None,
    actions: options.Actions = None,
    option: options.GameOptions = None,
    swap: options.Swap = None,
    timeout: options.Timeout = None,
    fitness: options.Fitness = None,
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
    fight: Annotated[
        int,
        typer.Option(min=1, max=options.MAX_FIGHTS, metavar="N", help="Begin with fight N of the match of that seed."),
    ] = 1,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where training runs go. [default: runs, in the first team]")
    ] = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Watch a fight in your browser, ask why, edit the brains, train them, and play against them.

    \b
    Examples:
      cunning inspect
      cunning inspect my-team arena/expert
      cunning inspect guard.brain thief.brain --world mygame.py:fight
      cunning inspect runs/first
      cunning inspect losses/fight-12.replay
    """
    with command_scope(as_json, encoding):
        if not find_spec("nicegui"):
            raise CunningError('the inspector is an extra; install Cunning with it: pip install ".[inspector]"')
        from cunning.inspector.arguments import read_arguments
        from cunning.inspector.guard import Access
        from cunning.inspector.listening import HOST, listen
        from cunning.inspector.server import serve, warm_up
        from cunning.lab.match.match import WARMING_UP

        game: dict[str, object] = {"world": world, "world_command": world_command, "senses": senses, "actions": actions}
        game |= {"option": tuple(option) if option else None, "swap": swap}
        given = {name: value for name, value in game.items() if value is not None}
        others = {"game_settings": given, "timeout": timeout, "jobs": jobs, "fitness": fitness}
        arguments = read_arguments(names or [], map_name, seed, fight - 1, out, **others)
        with progress_bars() as progress:
            progress(WARMING_UP, 0, 0)
            warm_up(arguments)
        listener = listen(port)
    port, access = listener.getsockname()[1], Access()

    def on_ready() -> None:
        url, launch_url = (f"http://{HOST}:{port}/?token={token}" for token in (access.token, access.launch_token))
        if as_json:
            print_json({"host": HOST, "port": port, "url": url})
        else:
            print(f"The inspector is at {url} until Ctrl-C.")
        sys.stdout.flush()
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(launch_url,), daemon=True).start()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, suppress(KeyboardInterrupt), reading_as(encoding):
        serve(arguments, listener, access, on_ready)
