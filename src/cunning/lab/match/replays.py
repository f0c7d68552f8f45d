"""Playing some fights of a match again, to save them."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from cunning.agent.recording.file import SUFFIX, replay_bytes
from cunning.agent.recording.recording import Recording
from cunning.agent.team import Team
from cunning.base.files.atomic import create_folder
from cunning.lab.match.executor import Progress, seeding_of
from cunning.worlds.compiled.recorder import FightRecorder
from cunning.worlds.contract import World
from cunning.worlds.own_game.world import GameMatchup


def save_replays(
    folder: Path, world: World, teams: tuple[Team, Team], seed: int, fights: Mapping[int, str], progress: Progress
) -> dict[str, str]:
    """`fights` holds a remark by each index. Returns them by file."""
    files = {}
    with closing(world.matchup(*teams)) as matchup:
        for done, index in enumerate(fights, start=1):
            seeding = seeding_of(seed, "match", index)
            recording = (
                matchup.record(seeding)
                if isinstance(matchup, GameMatchup)
                else FightRecorder(matchup, seeding).finish()
            )
            name_fight(recording, seed, index)
            files[f"fight-{index + 1}{SUFFIX}"] = replay_bytes(recording)
            progress("Saving replays", done, len(fights))
    if files:
        create_folder(folder, files)
    return {str(folder / name): remark for name, remark in zip(files, fights.values(), strict=True)}


def name_fight(recording: Recording, seed: int, index: int) -> None:
    header = recording.header
    header.title, header.seed, header.fight = title_of(seed, index), seed, index


def title_of(seed: int, index: int) -> str:
    return f"Fight {index + 1} of seed {seed}"
