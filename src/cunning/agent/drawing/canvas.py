"""What a game has drawn so far. A recorded decision takes a snapshot of it."""

import io
import weakref
from collections import deque
from dataclasses import dataclass
from typing import Any

MAX_SHAPES = 2_000  # of those that `clear` removes, and as many that are kept
MAX_BYTES = 64 << 20  # of all the shapes and images that snapshots hold; the oldest give way
MAX_PIXELS = 960  # along an image's longer side

Bounds = tuple[float, float, float, float]


@dataclass
class Layer:
    """A JPEG image, or a JSON list of shapes. It is emptied when newer ones need the room."""

    data: bytes


@dataclass(frozen=True)
class Ground:
    color: str = ""
    bounds: Bounds | None = None
    y_down: bool = False


@dataclass(frozen=True)
class Drawing:
    """It stands by itself, so that the events before it can be dropped."""

    ground: Ground
    speed: float
    ground_image: bytes
    kept: Layer | None
    shapes: Layer | None
    image: Layer | None
    score: tuple[float, float | None] | None
    score_name: str
    remark: str


class Canvas:
    """There is one in a process."""

    def __init__(self) -> None:
        self.is_on = False  # whether anything records it
        self.wants_renders = False  # whether an environment should render its frames, which slows it down
        self.render_seconds = 30.0  # that this may add to one fight
        self._watchers: dict[int, bool] = {}
        self.ground = Ground()
        self.speed: float | None = None
        self.ground_image: Any = None
        self._encoded_ground: tuple[Any, bytes] = (None, b"")
        self._layers: deque[Layer] = deque()
        self._bytes = 0
        self.begin_fight()

    def _clear(self) -> None:
        self.shapes: deque[str] = deque(maxlen=MAX_SHAPES)
        self.pixels: Any = None  # of a frame that no snapshot has taken yet; () removes the one on show
        self.score: tuple[float, float | None] | None = None
        self.usual_speed = 1.0  # unless the game has set one
        self.score_name = self.remark = ""
        self._snapshot: Drawing | None = None
        self.has_changed = True

    def watch(self, watcher: object, *, wants_renders: bool = False) -> None:
        """Turn drawing on, until `unwatch` or the end of the watcher."""
        if id(watcher) not in self._watchers:
            weakref.finalize(watcher, self._forget, id(watcher))
        self._watchers[id(watcher)] = wants_renders
        self.is_on, self.wants_renders = True, self.wants_renders or wants_renders

    def unwatch(self, watcher: object) -> None:
        self._forget(id(watcher))

    def begin_fight(self) -> None:
        """Erase all but the ground and the speed."""
        self.kept: deque[str] = deque(maxlen=MAX_SHAPES)
        self._clear()

    def snapshot(self) -> Drawing | None:
        """The very same object, until the game draws again. None if it has drawn nothing."""
        if self.has_changed:
            self.has_changed, last = False, self._snapshot or _BLANK
            pixels, self.pixels = self.pixels, None
            if self.ground_image is not self._encoded_ground[0]:
                self._encoded_ground = self.ground_image, _jpeg(self.ground_image)
            self._snapshot = Drawing(
                self.ground,
                self.speed or self.usual_speed,
                self._encoded_ground[1],
                self._layer(_json_list(self.kept), last.kept),
                self._layer(_json_list(self.shapes), last.shapes),
                last.image if pixels is None else self._layer(_jpeg(pixels), last.image),
                self.score,
                self.score_name,
                self.remark,
            )
        return None if self._snapshot == _BLANK else self._snapshot

    def _forget(self, watcher: int) -> None:
        if self._watchers.pop(watcher, None) is None:
            return
        self.is_on, self.wants_renders = bool(self._watchers), any(list(self._watchers.values()))
        if not self.is_on:  # or the next to watch would begin with a stale picture
            self._layers, self._bytes = deque(), 0
            self._clear()

    def _layer(self, data: bytes, last: Layer | None) -> Layer | None:
        if not data or (last and last.data == data):
            return last if data else None
        self._layers.append(layer := Layer(data))
        self._bytes += len(data)
        in_use = (self._snapshot.kept, self._snapshot.image) if self._snapshot else ()
        for _ in range(len(self._layers)):
            if self._bytes <= MAX_BYTES:
                break
            oldest = self._layers.popleft()
            if any(oldest is each for each in in_use):
                self._layers.append(oldest)
            else:
                self._bytes, oldest.data = self._bytes - len(oldest.data), b""
        return layer


def _json_list(shapes: deque[str]) -> bytes:
    return f"[{','.join(shapes.copy())}]".encode() if shapes else b""


def _jpeg(pixels: Any) -> bytes:
    if pixels is None or not len(pixels):
        return b""
    from PIL import Image

    image, stream = Image.fromarray(pixels), io.BytesIO()
    if (factor := -(-max(image.size) // MAX_PIXELS)) > 1:
        image = image.reduce(factor)
    # Restart markers give the parts that have not changed the same bytes, which a replay's compression then finds.
    image.save(stream, "JPEG", quality=80, subsampling=0, restart_marker_blocks=16)
    return stream.getvalue()


_BLANK = Drawing(Ground(), 1.0, b"", None, None, None, None, "", "")
canvas = Canvas()
