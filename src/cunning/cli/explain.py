from pathlib import Path
from typing import Annotated

import typer

from cunning.base.files.text import reading_as
from cunning.cli.console import Encoding, Json, Member, print_json, reporting_errors


def explain(
    brain: Annotated[str, typer.Argument(metavar="BRAIN", help="A brain file, or a team.")],
    scene: Annotated[Path, typer.Argument(metavar="SCENE.json", help="What the character sees.")],
    member: Member = 1,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Say what a brain does in a scene, why, and why not something else.

    \b
    Example:
      cunning explain guard.brain ambush.scene.json
    """
    from cunning.agent.cases import read_scene_file
    from cunning.worlds.load_team import find_decider

    with reporting_errors(as_json), reading_as(encoding):
        scene_file = read_scene_file(scene)
        decision = scene_file.decide(find_decider(brain, member))
        if as_json:
            print_json(decision.as_json())
        else:
            print(decision.explain())
