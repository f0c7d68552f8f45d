"""A hunting ground as data: the map, its monster, and the styles of its knights."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from cunning.base.errors import CunningError
from cunning.base.files.documents import read_toml
from cunning.base.files.schema import Schema, validate
from cunning.base.files.versions import FORMATS
from cunning.base.names import fold, shorten, suggestion
from cunning.language.tokens import RESERVED

MAX_PAIRS, MAX_MONSTERS, MAX_STYLES = 64, 500, 8
TOLD, UNTOLD = "told", "nothing"

_DATA = Path(__file__).parent / "data"
_DEFAULT_GROUND = "orcs"
_KIND = "hunting ground"

_Count = Annotated[int, Field(ge=0, le=10_000_000)]
_Seconds = Annotated[float, Field(ge=0, le=86_400)]
_Minutes = Annotated[float, Field(ge=0.01, le=1440)]
_Milliseconds = Annotated[int, Field(ge=100, le=1_000_000)]


class MonsterStats(Schema):
    hp: Annotated[int, Field(ge=1, le=1_000_000_000)]
    attack: tuple[_Count, _Count]
    defence: Annotated[int, Field(ge=0, le=100)]
    vit: Annotated[int, Field(ge=0, le=1000)]
    hit: _Count
    flee: _Count
    exp: _Count
    attack_ms: _Milliseconds
    walk_ms: _Milliseconds
    large: bool = False
    aggressive: bool = False


class Style(Schema):
    rests_below: Annotated[float, Field(ge=0, le=100)] = 50  # percent of its HP
    pauses: _Seconds = 0
    gathers: Annotated[int, Field(ge=1, le=10)] = 1
    roams: Annotated[int, Field(ge=0, le=1000)] = 0  # cells


class HuntingGround(Schema):
    pairs: Annotated[int, Field(ge=1, le=MAX_PAIRS)]
    minutes: _Minutes
    side: Annotated[int, Field(ge=2, le=2000)]
    monsters: Annotated[int, Field(ge=1, le=MAX_MONSTERS)]
    respawn_seconds: _Seconds
    road: Annotated[int, Field(ge=1, le=10_000)]
    gemstones: _Count
    knights: Annotated[tuple[str, ...], Field(min_length=1, max_length=MAX_STYLES)]
    style_minutes: _Minutes
    told: bool
    monster: MonsterStats
    styles: dict[str, Style]

    def with_knights(self, *styles: str, told: bool = False) -> "HuntingGround":
        return self.model_copy(update={"knights": styles, "told": told})

    def as_toml(self) -> bytes:
        def written(value: Any) -> str:
            if isinstance(value, dict):
                return "{ " + ", ".join(f"{key} = {written(part)}" for key, part in value.items()) + " }"
            return json.dumps(value)

        entries = {"format": FORMATS[_KIND], **self.model_dump()}
        return "".join(f"{key} = {written(value)}\n" for key, value in entries.items()).encode()


def find_ground(map_name: str | None) -> HuntingGround:
    """A stock name or a file; and after a colon the knights' styles, and perhaps `told`: `orcs:steady,roamer`."""
    name, colon, tail = (map_name or "").rpartition(":")
    if not colon or tail.lower().endswith(".toml"):
        name, tail = map_name or "", ""
    stock = {file.stem: file for file in sorted(_DATA.glob("*.toml"))}
    if not name.lower().endswith(".toml") and fold(name or _DEFAULT_GROUND) not in stock:
        hint = suggestion(name, stock)
        if fold(name.split(",")[0]) in read_ground(stock[_DEFAULT_GROUND]).styles:
            hint = f"; for a style of knight, write {_DEFAULT_GROUND}:{shorten(name)}"
        raise CunningError(f"the hunt has no ground '{shorten(name)}'{hint}")
    ground = read_ground(stock.get(fold(name or _DEFAULT_GROUND), Path(name)))
    words = list(dict.fromkeys(fold(word.strip()) for word in tail.split(",") if word.strip()))
    styles = [word for word in words if word != TOLD]
    for style in styles:
        if style not in ground.styles:
            raise CunningError(f"unknown style of knight '{shorten(style)}'{suggestion(style, ground.styles)}")
    return ground.with_knights(*(styles or ground.knights), told=ground.told or TOLD in words)


def read_ground(path: Path) -> HuntingGround:
    document, stock = read_toml(path, _KIND), read_toml(_DATA / f"{_DEFAULT_GROUND}.toml", _KIND).content
    content = stock | {fold(key): part for key, part in document.content.items()}
    if isinstance(content["styles"], dict):
        content["styles"] = stock["styles"] | {fold(name): style for name, style in content["styles"].items()}
    ground = validate(HuntingGround, replace(document, content=content))
    ground = ground.with_knights(*dict.fromkeys(map(fold, ground.knights)), told=ground.told)
    if ground.monster.attack[0] > ground.monster.attack[1]:
        raise CunningError("the attack runs from its least to its most", document.place("monster", "attack"))
    if len(ground.styles) > MAX_STYLES:
        raise CunningError(f"the ground is over the limit of {MAX_STYLES} styles", document.place("styles"))
    for name in ground.styles:
        if not (name.isascii() and name.isalpha()) or name in (*RESERVED, TOLD, UNTOLD, "none", "config"):
            message = "name this style otherwise, with one word of plain letters"
            raise CunningError(message, document.place("styles", name))
    for name in ground.knights:
        if name not in ground.styles:
            message = f"unknown style '{shorten(name)}'{suggestion(name, ground.styles)}"
            raise CunningError(message, document.place("knights"))
    return ground
