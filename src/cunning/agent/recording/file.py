"""A replay's file: xz, holding a line of JSON and then the columns that it lists, one after another."""

import json
import lzma
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from cunning.agent.recording.column_kinds import CHARACTER, ENTITY, SNAPSHOT, WORD
from cunning.agent.recording.header import Header
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.tables import COLUMNS, stored_name
from cunning.base.errors import CunningError, Place
from cunning.base.files.text import read_bytes
from cunning.base.files.versions import FORMATS, require_format
from cunning.base.names import shorten

SUFFIX = ".replay"

_XZ = b"\xfd7zXZ\0"
_MAX_BYTES, _MAX_UNPACKED = 512 << 20, 2 << 30
_NUMBERS = "numbers"
_DTYPES = re.compile(r"[<>|=]?(b1|[iu][1248]|f[48])")


def replay_bytes(recording: Recording) -> bytes:
    columns = {_NUMBERS: recording.numbers.rows.astype("<f8", copy=False)} | {
        _column_name(name, column): table.rows[column]
        for name, table in recording.tables.items()
        for column in ("frame", *COLUMNS[name])
    }
    listed = [[name, values.dtype.str, len(values)] for name, values in columns.items()]
    head = {"format": FORMATS["replay"], **recording.header.model_dump(by_alias=True), "columns": listed}
    packer = lzma.LZMACompressor(preset=2)
    parts = [packer.compress(json.dumps(head).encode() + b"\n")]
    parts += [packer.compress(values.tobytes()) for values in columns.values()]
    return b"".join([*parts, packer.flush()])


def looks_like_a_replay(path: Path) -> bool:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(len(_XZ)) == _XZ
    return False


def read_replay(path: Path) -> Recording:
    raw, place = read_bytes(path, _MAX_BYTES), Place(str(path))
    if not raw.startswith(_XZ):
        what = "this file is empty" if not raw else "this is no replay"
        raise CunningError(f"{what}; a replay is saved by the inspector, `match --replays` or a Recorder", place)
    try:
        unpacker = lzma.LZMADecompressor()
        content = unpacker.decompress(raw, _MAX_UNPACKED)
        if not unpacker.eof:
            raise ValueError("it is cut short" if unpacker.needs_input else "it holds more than 2 GB")
        head = json.loads(content[: (end := content.index(b"\n"))])
        require_format("replay", head["format"], place)
        recording = Recording(Header.model_validate(head))
        _read_columns(recording, head["columns"], memoryview(content)[end + 1 :])
        _validate(recording)
    except ValidationError as failure:
        cause = f"{'.'.join(map(str, failure.errors()[0]['loc']))}: {failure.errors()[0]['msg']}"
    except KeyError as failure:
        cause = f"it lacks {failure}"
    except (lzma.LZMAError, ValueError, TypeError, RecursionError) as failure:
        cause = str(failure)
    else:
        return recording
    raise CunningError(f"this replay is damaged: {cause[:1].lower()}{cause[1:]}", place)


def _column_name(table: str, column: str) -> str:
    return f"{stored_name(table)}.{stored_name(column)}"


def _read_columns(recording: Recording, listed: list[Any], content: memoryview) -> None:
    columns, at = {}, 0
    for name, kind, count in listed:
        if not _DTYPES.fullmatch(kind) or not 0 <= count <= len(content):
            raise ValueError(f"its column '{shorten(str(name))}' has a wrong type or length")
        columns[name] = np.frombuffer(content, np.dtype(kind), count, at)
        at += columns[name].nbytes
    recording.numbers.append(columns[_NUMBERS])
    for name, table in recording.tables.items():
        rows = table.add(0, len(columns.get(_column_name(name, "frame"), ())))
        for column in ("frame", *COLUMNS[name]):
            values = columns.get(_column_name(name, column))
            if values is None:  # the replay is older than this column, which stays blank
                continue
            if len(values) != len(rows) or not np.can_cast(values.dtype, rows[column].dtype, "same_kind"):
                raise ValueError(f"its column '{name}.{column}' has a wrong type or length")
            rows[column] = values


def _validate(recording: Recording) -> None:
    header, frames = recording.header, recording.frames.rows
    if not (len(frames) and header.characters and header.words) or len(header.entities) < len(header.characters):
        raise ValueError("it holds no fight")
    if (np.diff(frames["time"]) < 0).any():
        raise ValueError("its time runs backwards")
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
