from pathlib import Path
from typing import Annotated

import typer

from cunning.cli import options
from cunning.cli.console import command_scope, print_json


def explain(
    brain: options.Brain,
    scene: Annotated[Path, typer.Argument(metavar="SCENE.json", help="What the character sees.")],
    member: options.Member = 1,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Say what a brain does in a scene, why, and why not something else.

    \b
    Example:
      cunning explain guard.brain ambush.scene.json
    """
    from cunning.agent.cases import read_scene_file
    from cunning.worlds.load_team import find_decider

    with command_scope(as_json, encoding):
        scene_file = read_scene_file(scene)
        decision = scene_file.decide(find_decider(brain, member).decide)
        if as_json:
            print_json(decision.as_json())
        else:
            print(decision.explain())
