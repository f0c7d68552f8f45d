import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from cunning.base.errors import CunningError
from cunning.cli import options
from cunning.cli.console import command_scope, print_json, say


def serve(
    brains: Annotated[list[str], typer.Argument(metavar="BRAIN...", help="Brains, or teams, to make agents from.")],
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="On 127.0.0.1; 0 takes a free one.")] = 7411,
    saves: Annotated[Path, typer.Option(metavar="DIR", help="Where agents save what they learn.")] = Path("saves"),
    inspect: Annotated[bool, typer.Option("--inspect", help="Show the agents in the inspector as they play.")] = False,
    inspect_port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="The inspector's; 0 takes any. [default: 7420, if free]"),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the inspector's address.")] = False,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Decide for a game in any language, over JSON lines. Edits to the brains take effect as they are saved.

    \b
    Examples:
      cunning serve guard.brain thief.brain
      cunning serve guard.brain --inspect
    """
    from cunning.worlds.catalog import find_brains

    with command_scope(as_json, encoding):
        if not inspect and (inspect_port is not None or no_browser):
            raise CunningError(f"{'--no-browser' if no_browser else '--inspect-port'} needs --inspect")
        found = find_brains(brains, reload=True)
        from cunning.agent.serving.server import HOST, AgentServer

        server = AgentServer(port, found, saves.absolute(), say)
        inspector = {}
        if inspect:
            from cunning.agent.attaching.attach import MEGABYTES, open_link
            from cunning.agent.attaching.messages import Settings

            inspector["inspector"] = open_link(
                Settings("cunning serve", inspect_port, not no_browser, MEGABYTES)
            ).address
            say(f"The inspector is at {inspector['inspector']}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with server, suppress(KeyboardInterrupt):
        port = server.server_address[1]
        if as_json:
            print_json({"host": HOST, "port": port, "brains": list(found), **inspector})
        else:
            print(f"Serving {', '.join(found)} on {HOST}:{port}. Ctrl-C ends it.")
        sys.stdout.flush()
        server.serve_forever()
