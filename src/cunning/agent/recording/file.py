"""A replay's file: xz, holding a line of JSON and then the columns that it lists, one after another.

A file with several fights has that for each in turn.
"""

import json
import lzma
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from cunning.agent.recording.column_kinds import CHARACTER, ENTITY, SNAPSHOT, WORD
from cunning.agent.recording.field_columns import LAYER_COLUMNS
from cunning.agent.recording.header import Header
from cunning.agent.recording.old_replays import fill_results
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.tables import COLUMNS, stored_name
from cunning.base.errors import CunningError, Place
from cunning.base.files.text import read_bytes
from cunning.base.files.versions import FORMATS, require_format
from cunning.base.names import shorten

SUFFIX = ".replay"

_XZ = b"\xfd7zXZ\0"
_MAX_BYTES, _MAX_UNPACKED = 512 << 20, 2 << 30
_NUMBERS, _LAYERS, _LAYER_SIZES = "numbers", "layers", "layer_sizes"
_DTYPES = re.compile(r"[<>|=]?(b1|[iu][1248]|f[48])")


def replay_bytes(*fights: Recording) -> bytes:
    packer = lzma.LZMACompressor(preset=2)
    return b"".join([*(packer.compress(part) for fight in fights for part in _parts_of(fight)), packer.flush()])


def _parts_of(recording: Recording) -> Iterator[bytes]:
    layers = recording.header.layers
    columns = {
        _NUMBERS: recording.numbers.rows.astype("<f8", copy=False),
        _LAYERS: np.frombuffer(b"".join(layers), np.uint8),
        _LAYER_SIZES: np.array(list(map(len, layers)), "<i8"),
    } | {
        _column_name(name, column): table.rows[column]
        for name, table in recording.tables.items()
        for column in ("frame", *COLUMNS[name])
    }
    listed = [[name, values.dtype.str, len(values)] for name, values in columns.items()]
    head = {"format": FORMATS["replay"], **recording.header.model_dump(by_alias=True), "columns": listed}
    yield json.dumps(head).encode() + b"\n"
    yield from (values.tobytes() for values in columns.values())


def looks_like_a_replay(path: Path) -> bool:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(len(_XZ)) == _XZ
    return False


def read_replay(path: Path) -> Recording:
    """Its first fight."""
    return read_fights(path)[0]


def read_fights(path: Path) -> list[Recording]:
    raw, place = read_bytes(path, _MAX_BYTES), Place(str(path))
    if not raw.startswith(_XZ):
        what = "this file is empty" if not raw else "this is no replay"
        raise CunningError(f"{what}; a replay is saved by the inspector, `match --replays` or a Recorder", place)
    try:
        unpacker = lzma.LZMADecompressor()
        content = unpacker.decompress(raw, _MAX_UNPACKED)
        if not unpacker.eof:
            raise ValueError("it is cut short" if unpacker.needs_input else "it holds more than 2 GB")
        fights: list[Recording] = []
        at = 0
        while at < len(content) or not fights:
            head = json.loads(content[at : (at := content.index(b"\n", at) + 1)])
            require_format("replay", head["format"], place)
            fights.append(recording := Recording(Header.model_validate(head)))
            at += _read_columns(recording, head["columns"], memoryview(content)[at:])
            _validate(recording)
            if head["format"] == 1:
                fill_results(recording)
    except ValidationError as failure:
        cause = f"{'.'.join(map(str, failure.errors()[0]['loc']))}: {failure.errors()[0]['msg']}"
    except KeyError as failure:
        cause = f"it lacks {failure}"
    except (lzma.LZMAError, ValueError, TypeError, RecursionError) as failure:
        cause = str(failure)
    else:
        return fights
    raise CunningError(f"this replay is damaged: {cause[:1].lower()}{cause[1:]}", place)


def _column_name(table: str, column: str) -> str:
    return f"{stored_name(table)}.{stored_name(column)}"


def _read_columns(recording: Recording, listed: list[Any], content: memoryview) -> int:
    """Returns how many bytes they take."""
    columns, at = {}, 0
    for name, kind, count in listed:
        if not _DTYPES.fullmatch(kind) or not 0 <= count <= len(content):
            raise ValueError(f"its column '{shorten(str(name))}' has a wrong type or length")
        columns[name] = np.frombuffer(content, np.dtype(kind), count, at)
        at += columns[name].nbytes
    recording.numbers.append(columns[_NUMBERS])
    layers, ends = bytes(columns.get(_LAYERS, b"")), np.cumsum(columns.get(_LAYER_SIZES, [0]), dtype=int).tolist()
    if ends[:1] != [0] or ends != sorted(ends) or ends[-1] != len(layers):
        raise ValueError("its images and shapes have wrong sizes")
    recording.header.layers = [layers[start:end] for start, end in pairwise([0, *ends])]
    for name, table in recording.tables.items():
        rows = table.add(0, len(columns.get(_column_name(name, "frame"), ())))
        for column in ("frame", *COLUMNS[name]):
            values = columns.get(_column_name(name, column))
            if values is None:  # the replay is older than this column, which stays blank
                continue
            if len(values) != len(rows) or not np.can_cast(values.dtype, rows[column].dtype, "same_kind"):
                raise ValueError(f"its column '{name}.{column}' has a wrong type or length")
            rows[column] = values
    return at


def _validate(recording: Recording) -> None:
    header, frames = recording.header, recording.frames.rows
    if not (len(frames) and header.characters and header.words) or len(header.entities) < len(header.characters):
        raise ValueError("it holds no fight")
    if (np.diff(frames["time"]) < 0).any():
        raise ValueError("its time runs backwards")
    layers = np.concatenate(
        [*(frames[name] for name in LAYER_COLUMNS), [header.scenery.image if header.scenery else 0]]
    )
    if not 0 <= layers.min() <= layers.max() < len(header.layers):
        raise ValueError("it lacks some of its images or shapes")
    if any(each.frame >= len(frames) or each.character >= len(header.characters) for each in header.finishes):
        raise ValueError("a result has a wrong frame or character")
    for name, table in recording.tables.items():
        if (np.diff(table.rows["frame"], prepend=0, append=len(frames) - 1) < 0).any():
            raise ValueError(f"its {name} are out of order")
        for column, kind in COLUMNS[name].items():
            values = table.rows[column]
            if kind in (CHARACTER, ENTITY, WORD, SNAPSHOT):
                lowest = -1 if kind == ENTITY or (kind, name) == (SNAPSHOT, "payments") else 0
                is_valid = bool(((values >= lowest) & (values < len(getattr(header, kind)))).all())
            else:
                is_valid = name in ("decisions", "payments") or bool(np.isfinite(values).all())
            if not is_valid:
                raise ValueError(f"its {name} have a wrong {column}")
