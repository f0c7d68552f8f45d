"""The brawl's rules as data, and what it offers a brain."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from cunning.base.errors import CunningError
from cunning.base.files.documents import read_toml
from cunning.base.files.schema import Schema, validate
from cunning.base.names import fold
from cunning.language.vocabulary import OfferedSense, Vocabulary

STOCK_RULES = Path(__file__).parent / "data" / "rules.toml"
MAX_PER_SIDE, MAX_ACTIONS = 10, 32
CLASSES = ("self", "opponent", "friend", "enemy")
MEASURES = ("DamageDone", "DamageSuffered")
HEALTH, ROUND = "Health", "Round"

_ANY_CASE = BeforeValidator(lambda word: fold(str(word)).strip())
_Health = Annotated[float, Field(ge=0, le=100)]
_Amount = Annotated[float, Field(ge=0, le=1e6)]
_Rounds = Annotated[int, Field(ge=1, le=100_000)]


class Attack(Schema):
    damage: _Amount = 0.0
    exposure: _Amount = 1.0


class Start(Schema):
    least: _Health
    most: _Health


class Stalemate(Schema):
    quiet_rounds: _Rounds
    most_rounds: _Rounds
    ends: Annotated[Literal["healthier", "draw"], _ANY_CASE]


class BrawlRules(Schema):
    defeat_at: _Health
    start: Start
    pairing: Annotated[Literal["rotating", "fixed", "shuffled"], _ANY_CASE]
    spread: Annotated[float, Field(ge=0, le=1)]
    stalemate: Stalemate
    actions: Annotated[dict[str, Attack], Field(min_length=1, max_length=MAX_ACTIONS)]

    @property
    def vocabulary(self) -> Vocabulary:
        senses = {fold(name): OfferedSense(name, "number", CLASSES) for name in (HEALTH, ROUND)}
        return Vocabulary(CLASSES, senses, {fold(name): name for name in self.actions}, MEASURES)


def read_rules(path: Path) -> BrawlRules:
    document = read_toml(path, "brawl rules")
    stock = read_toml(STOCK_RULES, "brawl rules").content  # a key that the file leaves out keeps its stock value
    content = stock | {fold(key): part for key, part in document.content.items()}
    rules = validate(BrawlRules, replace(document, content=content))
    if not 0 < rules.start.least <= rules.start.most:
        message = "the least starting health must be above 0, and no more than the most"
        raise CunningError(message, document.place("start"))
    if rules.defeat_at >= rules.start.most:
        message = "every team would start beaten; set this below the starting health"
        raise CunningError(message, document.place("defeat_at"))
    if len(rules.vocabulary.actions) < len(rules.actions):
        raise CunningError("two actions differ only in letter case", document.place("actions"))
    return rules
