"""One player's save: how far they have come, and the enemies as that player has taught them."""

import json
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

import platformdirs
from pydantic import Field

from cunning.agent.bundle import bundle
from cunning.agent.team import Team
from cunning.base.errors import CunningError, Place
from cunning.base.files.atomic import create_folder, is_unused, write_file
from cunning.base.files.documents import read_json
from cunning.base.files.schema import Schema, validate
from cunning.base.files.versions import FORMATS
from cunning.base.names import fold

FILE, ENEMIES = "progress.json", "enemies"

_Count = Annotated[int, Field(ge=0)]


class Attempt(Schema):
    level: Annotated[int, Field(ge=1)]
    end: Literal["won", "lost", "left"]
    frags: _Count
    deaths: _Count
    seconds: Annotated[float, Field(ge=0)]


class Progress(Schema):
    campaign: str  # its file's name, without the suffix
    level: Annotated[int, Field(ge=1)] = 1  # the next to play
    difficulty: Literal["easy", "normal", "hard"] = "normal"
    attempts: tuple[Attempt, ...] = ()


def default_folder(campaign: Path, player: str) -> Path:
    saves = Path(platformdirs.user_data_dir("cunning", appauthor=False), "campaigns")
    return saves / campaign.stem / quote(fold(player), safe=" ").replace(".", "%2E")


def is_new(folder: Path) -> bool:
    if not is_unused(folder) and not (folder / FILE).is_file():
        raise CunningError(f"this is no campaign's save, as it has no {FILE}; name a new folder", Place(str(folder)))
    return is_unused(folder)


def create_save(folder: Path, campaign: Path, enemies: Team) -> None:
    files = {f"{ENEMIES}/{name}": content for name, content in bundle(enemies).items()}
    create_folder(folder, files | {FILE: _encoded(Progress(campaign=campaign.stem))})


def read_progress(folder: Path, campaign: Path) -> Progress:
    progress = validate(Progress, document := read_json(folder / FILE, "progress"))
    if fold(progress.campaign) != fold(campaign.stem):
        message = f"this save is of the campaign '{progress.campaign}', not '{campaign.stem}'; name another with --save"
        raise CunningError(message, document.place("campaign"))
    return progress


def write_progress(folder: Path, progress: Progress) -> None:
    write_file(folder / FILE, _encoded(progress))


def _encoded(progress: Progress) -> bytes:
    return json.dumps({"format": FORMATS["progress"], **progress.model_dump()}, indent=1).encode() + b"\n"
