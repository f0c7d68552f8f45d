from pathlib import Path
from typing import Annotated

import typer

import cunning
from cunning.cli.console import Json, print_json, reporting_errors


def explain(
    brain: Annotated[Path, typer.Argument(metavar="BRAIN", help="A brain file.")],
    scene: Annotated[Path, typer.Argument(metavar="SCENE.json", help="What the character sees.")],
    as_json: Json = False,
) -> None:
    """Say what a brain does in a scene, why, and why not something else.

    \b
    Example:
      cunning explain guard.brain ambush.scene.json
    """
    from cunning.agent.cases import read_scene_file

    with reporting_errors(as_json):
        scene_file = read_scene_file(scene)
        decision = scene_file.decide(cunning.load(brain))
        if as_json:
            print_json(decision.as_json())
        else:
            print(decision.explain())
