"""`cunning.draw`: a game's own background, shapes, score and frames in the inspector's field."""

import json
import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, ParamSpec

import numpy as np

from cunning.agent.drawing.canvas import Bounds, Ground, canvas
from cunning.base.errors import CunningError
from cunning.base.names import shorten, suggestion

Color = str | Sequence[int]  # a CSS name, "#rrggbb" or "#rrggbbaa", three or four numbers to 255, or a team: "a" or "b"
P = ParamSpec("P")

_GREY = "#93a1b8"
_MAX_NUMBER, _MAX_POINTS, _MAX_TEXT, _MAX_SIDE = 1e30, 1_000, 200, 8_192
_COMMANDS = ("background", "circle", "clear", "line", "polygon", "rectangle", "score", "speed", "text")


def _never_fails(method: Callable[P, None]) -> Callable[P, None]:
    """A game must not crash because someone has begun to watch it. So a wrong value is shown on the field instead."""

    @wraps(method)
    def guarded(*arguments: P.args, **keywords: P.kwargs) -> None:
        if not (canvas.is_on or method.__name__ in ("background", "speed") or keywords.get("keep")):
            return
        try:
            method(*arguments, **keywords)
        except (CunningError, TypeError, ValueError, OverflowError) as error:
            caller = sys._getframe(1)
            is_users = caller.f_globals is not globals()
            place = f"{Path(caller.f_code.co_filename).name}:{caller.f_lineno}: " if is_users else ""
            canvas.remark = f"{place}draw.{method.__name__} drew nothing: {error}"
            _warn_once(place or method.__name__)
        canvas.has_changed = True

    return guarded


@lru_cache(maxsize=64)
def _warn_once(place: str) -> None:
    logging.getLogger("cunning").warning("%s", canvas.remark)


class Draw:
    """Shapes are in the units of the scenes' `x` and `y`. A decision is shown with all that was drawn before it."""

    @property
    def is_on(self) -> bool:
        """Whether anything records the game. If not, it can skip its drawing."""
        return canvas.is_on

    @_never_fails
    def background(self, look: Any = None, bounds: Sequence[float] | None = None, *, y_down: bool = False) -> None:
        """A colour or an RGB array, over the least x and y and the greatest. It removes the shapes that were kept."""
        is_image = not isinstance(look, str) and np.ndim(look) > 1
        if is_image and bounds is None:
            raise CunningError("an image needs bounds, as in bounds=(0, 0, 640, 480)")
        color = "" if is_image or look is None else _color(look)
        ground = Ground(color, None if bounds is None else _bounds(bounds), bool(y_down))
        canvas.ground_image, canvas.ground = _pixels(look) if is_image else None, ground
        canvas.kept.clear()

    @_never_fails
    def clear(self) -> None:
        """Remove the shapes, but for those drawn with `keep=True`."""
        canvas.shapes.clear()

    @_never_fails
    def circle(
        self, x: float, y: float, radius: float, color: Color = _GREY, *, fill: bool = True, keep: bool = False
    ) -> None:
        _add("circle", [x, y, radius], color, bool(fill), keep)

    @_never_fails
    def line(self, x1: float, y1: float, x2: float, y2: float, color: Color = _GREY, *, keep: bool = False) -> None:
        _add("line", [x1, y1, x2, y2], color, False, keep)

    @_never_fails
    def rectangle(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        color: Color = _GREY,
        *,
        fill: bool = True,
        keep: bool = False,
    ) -> None:
        """`x` and `y` are its corner with the least of both."""
        x, y, width, height = _numbers([x, y, width, height])
        _add("polygon", [x, y, x + width, y, x + width, y + height, x, y + height], color, bool(fill), keep)

    @_never_fails
    def polygon(
        self, points: Iterable[Sequence[float]], color: Color = _GREY, *, fill: bool = True, keep: bool = False
    ) -> None:
        corners = [tuple(point) for _, point in zip(range(_MAX_POINTS + 1), points, strict=False)]
        if not 2 <= len(corners) <= _MAX_POINTS or any(len(corner) != 2 for corner in corners):
            raise CunningError(f"it takes 2 to {_MAX_POINTS:,} points, each a pair of x and y")
        _add("polygon", [number for corner in corners for number in corner], color, bool(fill), keep)

    @_never_fails
    def text(self, x: float, y: float, text: object, color: Color = "#e8ebf0", *, keep: bool = False) -> None:
        """Centred on the point."""
        _add("text", [x, y], color, str(text)[:_MAX_TEXT], keep)

    @_never_fails
    def score(self, a: float, b: float | None = None, name: str = "score") -> None:
        """The running score of the team a, and of any team b."""
        first, second = _numbers([a, 0 if b is None else b])
        canvas.score, canvas.score_name = (first, None if b is None else second), shorten(str(name))

    @_never_fails
    def frame(self, pixels: Any) -> None:
        """The game's own picture, as rows of RGB values to 255. It covers the background's bounds. None removes it."""
        canvas.pixels = () if pixels is None else _pixels(pixels)

    @_never_fails
    def speed(self, seconds: float) -> None:
        """How much of the game's clock the inspector plays in one real second, at 1×."""
        if not (number := _numbers([seconds])[0]) > 0:
            raise CunningError(f"the speed must be above 0, not {number:g}")
        canvas.speed = number


draw = Draw()


def draw_commands(commands: Any) -> None:
    """For a game in another language. Each is a list: a method's name, its arguments, and any object of keywords."""
    if not (isinstance(commands, list) and all(isinstance(each, list) and each for each in commands)):
        raise CunningError('\'commands\' must be a list of lists, as in [["clear"], ["circle", 3, 4, 1, "red"]]')
    for name, *arguments in commands:
        if name not in _COMMANDS:
            raise CunningError(f"there is no command '{shorten(str(name))}'{suggestion(str(name), _COMMANDS)}")
        keywords = arguments.pop() if arguments and isinstance(arguments[-1], dict) else {}
        getattr(draw, name)(*arguments, **keywords)


def _add(kind: str, numbers: list[Any], color: Color, fill_or_text: bool | str, keep: bool) -> None:
    listed = ",".join([f"{number:.7g}" for number in _numbers(numbers)])
    shape = f'["{kind}",[{listed}],"{_color(color)}",{json.dumps(fill_or_text)}]'
    (canvas.kept if keep else canvas.shapes).append(shape)


def _numbers(values: Iterable[Any]) -> list[float]:
    numbers = []
    for value in values:
        if isinstance(value, str) or not hasattr(value, "__float__") or not abs(float(value)) < _MAX_NUMBER:
            raise CunningError(f"{shorten(repr(value))} is not a finite number")
        numbers.append(float(value))
    return numbers


def _bounds(bounds: Sequence[float]) -> Bounds:
    numbers = _numbers(bounds) if isinstance(bounds, Iterable) else []
    if len(numbers) != 4 or numbers[0] >= numbers[2] or numbers[1] >= numbers[3]:
        raise CunningError("the bounds are the least x and y, and then the greatest, as in (0, 0, 640, 480)")
    return numbers[0], numbers[1], numbers[2], numbers[3]


def _color(color: Color) -> str:
    if isinstance(color, str):
        return color if color in ("a", "b") else _named_color(color)
    parts = _numbers(color) if isinstance(color, Iterable) else []
    if len(parts) not in (3, 4) or not all(0 <= part <= 255 for part in parts):
        raise CunningError(f"{shorten(repr(color))} is no colour; give a name, or three or four numbers up to 255")
    return "#" + bytes(map(round, parts)).hex()


@lru_cache(maxsize=256)
def _named_color(name: str) -> str:
    from PIL import ImageColor

    try:
        return "#" + bytes(ImageColor.getrgb(name)).hex()
    except ValueError:
        raise CunningError(f"'{shorten(name)}' is no colour{suggestion(name, ImageColor.colormap)}") from None


def _pixels(image: Any) -> Any:
    """A copy, since a game draws its next frame into the same array."""
    array = np.asarray(image)
    is_shaped = array.ndim == 3 and array.shape[2] in (3, 4) and array.size and max(array.shape) <= _MAX_SIDE
    if not (is_shaped and array.dtype.kind in "iu"):
        wanted = f"whole numbers to 255, in the shape (height, width, 3), of at most {_MAX_SIDE:,} a side"
        raise CunningError(f"an image is an array of {wanted}; this has {array.dtype} in the shape {array.shape}")
    return np.array(array[..., :3], np.uint8, order="C")
