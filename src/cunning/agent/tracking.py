"""Finding an object of one scene again in the next."""

from numbers import Integral
from typing import Any, NamedTuple

from cunning.base.names import fold, name_of
from cunning.mind.layout import Layout
from cunning.mind.scene import Scene
from cunning.mind.tables import NONE

Identity = tuple[int, int, Any]  # a class, a position in it or NONE, and an id or None


class Tracked(NamedTuple):
    """An object that a sequence follows."""

    group: str  # folded
    position: int
    id: Any
    classmates: tuple[Any, ...] = ()  # all the objects of its class, where it has no id


def identity_of(scene: Scene, row: int) -> Identity:
    """An object is known by its `id`, or else by its position in its class."""
    group, position = 0, row
    while position >= (count := int(scene.numbers[group])):
        group, position = group + 1, position - count
    return group, position if scene.ids[row] is None else NONE, scene.ids[row]


def row_of(identity: Identity | None, scene: Scene) -> int:
    if identity is None or identity[0] >= len(scene.shape.widths):
        return NONE
    group, position, name = identity
    rows = rows_of_class(scene, group)
    ids = scene.ids[rows]
    if name is None:
        return int(rows.start + position) if position < len(ids) and ids[position] is None else NONE
    ids = ids if name in ids or type(name) is not str else list(map(plain_id, ids))  # as after a restore
    return int(rows.start + ids.index(name)) if name in ids else NONE


def plain_id(identity: Any) -> int | float | str | None:
    """As JSON can hold it. An id that is neither a number nor text is known by how it prints."""
    if isinstance(identity, Integral):
        return int(identity)
    return identity if identity is None or type(identity) is float else name_of(identity)


def rows_of_class(scene: Scene, group: int) -> slice:
    first = int(sum(scene.numbers[earlier] for earlier in range(group)))
    return slice(first, first + int(scene.numbers[group]))


def track(layout: Layout, scene: Scene, row: int) -> Tracked | None:
    if row == NONE:
        return None
    rows = rows_of_class(scene, group := identity_of(scene, row)[0])
    classmates = tuple(scene.objects[rows]) if scene.ids[row] is None else ()
    return Tracked(fold(layout.classes[group]), row - rows.start, scene.ids[row], classmates)


def find(tracked: Tracked | None, layout: Layout, scene: Scene) -> int:
    """By its `id`; else as the very same object; else, if the game makes its objects anew, by its position."""
    if tracked is None or (group := layout.groups.get(tracked.group)) is None:
        return NONE
    if tracked.classmates:
        rows = rows_of_class(scene, group)
        present = {id(item): row for row, item in enumerate(scene.objects[rows], start=rows.start)}
        if not present.keys().isdisjoint(map(id, tracked.classmates)):
            return present.get(id(tracked.classmates[tracked.position]), NONE)
    return row_of((group, tracked.position, tracked.id), scene)
