"""The file from which a broken run goes on."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from cunning.base.errors import CunningError
from cunning.base.files.documents import read_json
from cunning.base.files.versions import FORMATS

INPUTS = "inputs"  # the folder beside it
_MAX_RUN_BYTES = 256 << 20
_STEPS = re.compile(r"[/\\]")  # of a path

S = TypeVar("S")
H = TypeVar("H")


@dataclass
class Spending:
    """What a run's budget must remember."""

    asked: dict[str, int] = field(default_factory=dict)  # the counts of fights that were lowered, as they began
    # Only a run with a time limit keeps these, so that the others' files depend on their seeds alone.
    seconds: float = 0.0
    judging_pace: float = 0.0  # seconds a fight


@dataclass
class Saved(Generic[S, H]):
    settings: S
    inputs: dict[str, str]  # each file's SHA-256
    history: H
    finished: bool = False
    spending: Spending = field(default_factory=Spending)


def read_run_file(
    file: Path, kind: str, settings_type: Any, history_type: Any, methods: Collection[str]
) -> Saved[Any, Any]:
    document = read_json(file, kind, _MAX_RUN_BYTES)
    settings = document.content.get("settings")
    if isinstance(settings, dict) and isinstance(against := settings.get("against", ()), str | None):
        settings["against"] = [against] if against else []  # training had one opponent up to format 2
    try:
        saved = _adapter(settings_type, history_type).validate_python(document.content)
    except ValidationError as failure:
        first = failure.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise CunningError(f"this run is damaged: {where}: {first['msg']}", document.place(*first["loc"])) from None
    for name in saved.inputs:
        if not name.startswith(f"{INPUTS}/") or ".." in _STEPS.split(name):
            message = "this run is damaged: it names a file outside itself"
            raise CunningError(message, document.place("inputs", name))
    if saved.settings.method not in methods:
        message = f"this release has no method '{saved.settings.method}'; upgrade Cunning to resume the run"
        raise CunningError(message, document.place("settings", "method"))
    return saved


@cache
def _adapter(settings_type: Any, history_type: Any) -> TypeAdapter[Saved[Any, Any]]:
    return TypeAdapter(cast(Any, Saved)[settings_type, history_type])


def encode_run_file(kind: str, saved: Saved[Any, Any]) -> bytes:
    parts = {"format": FORMATS[kind], **vars(saved)}
    return (
        "{\n" + ",\n".join(f'"{key}": {json.dumps(value, default=vars)}' for key, value in parts.items()) + "\n}\n"
    ).encode()
