"""Writing what a game drew into a recording, and the bounds of its field."""

import math

from cunning.agent.drawing.canvas import MAX_BYTES, Bounds, Drawing, Ground, Layer
from cunning.agent.recording.header import Scenery
from cunning.agent.recording.looks import Look
from cunning.agent.recording.recording import Recording

_NOWHERE = (math.inf, math.inf, -math.inf, -math.inf)
_MARGIN = 1 / 12  # of the longer side of all positions so far
_SIZES_ACROSS = 48  # how many times a character's size goes into that side


class DrawingWriter:
    """It gives the header a new scenery whenever that changes, so that the page can tell."""

    def __init__(self, recording: Recording, box: Bounds | None) -> None:
        self._recording, self._header = recording, recording.header
        self.box = box  # round all positions so far
        self._ground, self._ground_image, self._has_layers = Ground(), 0, False
        self._drawing: Drawing | None = None
        self.columns: dict[str, float] = {}  # of each new frame
        self._stored, self._bytes = {b"": 0}, 0
        self._update_scenery()

    def is_new(self, drawing: Drawing | None) -> bool:
        return drawing is not None and drawing is not self._drawing and drawing != self._drawing

    def has_another_image(self, drawing: Drawing | None) -> bool:
        before = self._drawing and self._drawing.image
        return bool(drawing and drawing.image and before and drawing.image is not before and drawing.image != before)

    def add(self, drawing: Drawing | None) -> None:
        """It is shown in the last frame, and in those that follow."""
        if not (drawing and self.is_new(drawing)):
            return
        self._drawing, header, (first, second) = drawing, self._header, drawing.score or (0.0, None)
        layers = {"kept_shapes": drawing.kept, "shapes": drawing.shapes, "image": drawing.image}
        self.columns = {name: self._store(layer) for name, layer in layers.items()}
        self.columns |= {"first_score": first, "second_score": second or 0.0}
        for name, value in self.columns.items():
            self._recording.frames.rows[name][-1] = value
        header.speed, header.remark = drawing.speed, drawing.remark or header.remark
        if drawing.score:
            header.score_name, header.scores = drawing.score_name, 1 if second is None else 2
        state = drawing.ground, self._store(Layer(drawing.ground_image)), self._has_layers or any(layers.values())
        if state != (self._ground, self._ground_image, self._has_layers):
            self._ground, self._ground_image, self._has_layers = state
            self._update_scenery()

    def include(self, looks: list[Look]) -> None:
        box = west, south, east, north = self.box or _NOWHERE
        for look in looks:
            x, y = look.x, look.y
            if x is not None and y is not None and not (west <= x <= east and south <= y <= north):
                west, south, east, north = min(west, x), min(south, y), max(east, x), max(north, y)
        if (west, south, east, north) != box:
            is_first, self.box = self.box is None, (west, south, east, north)
            if is_first or not self._ground.bounds:
                self._update_scenery()

    def _store(self, layer: Layer | None) -> int:
        data = layer.data if layer else b""
        if data not in self._stored and self._bytes + len(data) <= 2 * MAX_BYTES:
            self._stored[data], self._bytes = len(self._header.layers), self._bytes + len(data)
            self._header.layers.append(data)
        return self._stored.get(data, 0)

    def _update_scenery(self) -> None:
        if not (self.box or self._has_layers):
            return
        ground = self._ground
        west, south, east, north = ground.bounds or self.box or (0.0, 0.0, 0.0, 0.0)
        side = max(east - west, north - south) or 1 / _MARGIN
        margin = 0.0 if ground.bounds else side * _MARGIN
        self._header.scenery = Scenery(
            bounds=(west - margin, south - margin, east + margin, north + margin),
            character_size=max(side / _SIZES_ACROSS, 1e-30),
            color=ground.color,
            image=self._ground_image,
            y_down=ground.y_down,
            has_own_bounds=ground.bounds is not None,
        )
