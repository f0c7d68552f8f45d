"""A campaign's file: its levels in order, and who the enemies are."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from cunning.base.errors import CunningError, Place, Problems
from cunning.base.files.documents import read_toml
from cunning.base.files.schema import Schema, validate
from cunning.base.files.text import find_beside
from cunning.worlds.shooter.level import Level, is_level, level_file, read_level
from cunning.worlds.shooter.manifest import MAX_PER_SIDE

STOCK_CAMPAIGN = Path(__file__).with_name("q-boltz.toml")


class _LevelEntry(Schema):
    map: Annotated[str, Field(min_length=1)]
    enemies: Annotated[int, Field(ge=1, le=MAX_PER_SIDE)] = 2
    frags: Annotated[int, Field(ge=1, le=1000)] = 5
    lives: Annotated[int, Field(ge=1, le=1000)] = 10


class _CampaignFile(Schema):
    enemy: str = "shooter/trained"
    level: Annotated[tuple[_LevelEntry, ...], Field(min_length=1, max_length=100)]


@dataclass(frozen=True)
class CampaignLevel:
    map: Level | str  # one of ours, or the name of one of the game's
    place: Place
    enemies: int
    frags: int
    lives: int

    @property
    def title(self) -> str:
        return self.map if isinstance(self.map, str) else self.map.title


@dataclass(frozen=True)
class Campaign:
    enemy: str  # a team's name
    levels: tuple[CampaignLevel, ...]


def read_campaign(path: Path) -> Campaign:
    document = read_toml(path, "campaign")
    entries, problems, levels = validate(_CampaignFile, document), Problems(), []
    for index, entry in enumerate(entries.level):
        file, place = find_beside(path.parent, entry.map), document.place("level", index, "map")
        name = str(file) if file.is_file() or file.suffix.lower() == ".toml" else entry.map
        try:
            found = read_level(level_file(name)) if is_level(name) else name
        except CunningError as error:
            problems.absorb(error)
        else:
            levels.append(CampaignLevel(found, place, entry.enemies, entry.frags, entry.lives))
    problems.raise_errors()
    own_enemy = find_beside(path.parent, entries.enemy)
    return Campaign(str(own_enemy) if own_enemy.exists() or own_enemy.suffix else entries.enemy, tuple(levels))
