"""What a user's game drew, as the canvas takes it. A replay may come from anyone, so each layer is checked first."""

import base64
import io
from functools import lru_cache
from typing import Annotated, Any, Literal

from PIL import Image
from pydantic import Field, FiniteFloat, TypeAdapter

from cunning.agent.drawing.canvas import MAX_PIXELS, MAX_SHAPES
from cunning.agent.recording.field_columns import LAYER_COLUMNS
from cunning.agent.recording.recording import Recording
from cunning.base.errors import CunningError

_Shape = tuple[
    Literal["circle", "line", "polygon", "text"],
    Annotated[list[FiniteFloat], Field(min_length=2)],
    Annotated[str, Field(pattern="^(#[0-9a-f]{6,8}|a|b)$")],
    bool | Annotated[str, Field(max_length=1_000)],  # whether it is filled, or the text
]
_SHAPES: TypeAdapter[list[_Shape]] = TypeAdapter(Annotated[list[_Shape], Field(max_length=MAX_SHAPES)])


def layers_at(recording: Recording, frame: int) -> dict[str, bytes]:
    header, row = recording.header, recording.frames.rows[frame]
    ground = header.layers[header.scenery.image if header.scenery else 0]
    return {"ground_image": ground} | {name: header.layers[row[name]] for name in LAYER_COLUMNS}


def for_canvas(name: str, data: bytes) -> Any:
    """A JPEG image in base 64, or a list of shapes; or None."""
    try:
        return None if not data else _image(data) if name.endswith("image") else _shapes(data)
    except (ValueError, OSError, Image.DecompressionBombError):
        raise CunningError("this replay is damaged: some of what its game drew cannot be shown") from None


@lru_cache(maxsize=4)
def _shapes(data: bytes) -> list[_Shape]:
    return _SHAPES.validate_json(data)


def _image(data: bytes) -> str:
    if max(Image.open(io.BytesIO(data), formats=["JPEG"]).size) > MAX_PIXELS:
        raise ValueError
    return base64.b64encode(data).decode()
