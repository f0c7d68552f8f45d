"""The file that holds what an agent has learned."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from cunning.agent.numbers import names_of, numbers_in, state_of
from cunning.errors import CunningError, Place
from cunning.files.atomic import write_file
from cunning.files.documents import Document, read_json
from cunning.files.schema import Schema, validate
from cunning.files.text import TextFile, read_text
from cunning.files.versions import require_format
from cunning.formats.q_tables import TableEntry
from cunning.language.model import BrainModel, Rule
from cunning.names import fold

_MOST_BYTES = 64 << 20

_Share = Annotated[float, Field(ge=0, le=1)]
_Amount = Annotated[float, Field(ge=0)]
_Count = Annotated[int, Field(ge=0, lt=1 << 62)]


class SavedRule(Schema):
    rule: str
    weight: _Share
    updates: _Count = 0


class _Form(Schema):
    fights: _Count
    mean: Annotated[float, Field(ge=-1e150, le=1e150)]
    variance: _Amount
    win_rate: _Share


class _Dial(Schema):
    position: float
    fights: _Amount
    win_rate: _Share
    fights_at_end: _Amount
    wins_at_end: _Amount


class Save(Schema):
    brain: str
    rules: tuple[SavedRule, ...]
    form: _Form
    difficulty: _Dial
    peaks: dict[str, _Amount]
    table: TableEntry | None = None


def write_save(path: Path, state: Mapping[str, Any]) -> None:
    path = path.resolve()  # through a link, not over it
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, json.dumps(state, indent=1).encode() + b"\n")


def read_save(path: Path, brain: BrainModel) -> Save:
    """Or the numbers of an exported agent."""
    if "{" not in (file := read_text(path, _MOST_BYTES)).text and re.search(r"\d", file.text):
        return save_from(state_of(numbers_in(file), brain, path), brain)
    return validate(Save, read_json(path, "save", _MOST_BYTES))


def weights_in(save: Save, rules: Sequence[Rule]) -> list[float]:
    saved = {fold(each.rule): each.weight for each in save.rules}
    named = zip(rules, map(fold, names_of(rules)), strict=True)
    return [min(max(saved.get(name, rule.weight), rule.bounds[0]), rule.bounds[1]) for rule, name in named]


def save_from(state: Any, brain: BrainModel) -> Save:
    state = state_of(state, brain) if isinstance(state, list | tuple) else state
    if not isinstance(state, Mapping):
        raise CunningError(f"the state must be what agent.state() returned, not a {type(state).__name__}")
    content = dict(state)
    require_format("save", content.pop("format", 1), Place("the state"))
    try:
        return validate(Save, Document(TextFile(Path(), ""), content, is_json=True))
    except CunningError as error:
        raise CunningError(f"this is no agent's state: {'; '.join(p.message for p in error.problems)}") from None
