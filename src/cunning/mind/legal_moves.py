"""A scene's `legal`: the only moves that may be chosen, as objects that name their action, or as plain names.

The objects become classes of the scene, and all that is not legal is blocked, as `unusable` and `immune` would do it.
"""

import logging
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from itertools import chain
from numbers import Number
from typing import Any, NamedTuple

from cunning.base.files.key_offsets import KeyPath
from cunning.base.names import fold, is_near_miss, name_of, shorten, suggestion
from cunning.language.model import CHOOSE, MOVE
from cunning.mind import key_checks
from cunning.mind.keys import ABSENT, canonical_name, look_up
from cunning.mind.layout import Layout
from cunning.mind.scene import Scene, SceneError
from cunning.mind.tables import SELF

LEGAL = "legal"
_NOT_LEGAL, _OTHER_MOVE, _NO_MOVE = "not among the legal moves", "that move has another action", "not a legal move"
_SHAPE = 'give the names of actions, as in ["check", "fold"], or objects such as {"action": "take", "stones": 2}'
_MAX_CACHED = 512
_NAMES = str, Enum

_log = logging.getLogger("cunning")


class Move(NamedTuple):
    action: str  # as the game spells it
    item: Any
    group: str
    position: int
    allows: frozenset[int]  # the brain's actions that it stands for


class LegalMoves:
    """Those of one scene."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._choose = frozenset(layout.actions_by_name.get(CHOOSE, ()))
        self.classes: dict[str, list[Move]] = {}  # by folded name
        self.named: set[int] = set()  # the brain's actions that a plain name allows, on any target but a move
        self._by_row: dict[int, Move] = {}

    def add_to(self, groups: list[Any]) -> None:
        """`groups` are the objects of each of the brain's classes."""
        for name, moves in self.classes.items():
            if moves and (group := self._layout.groups.get(name)) is not None:
                if groups[group]:
                    message = f"the scene has a '{name}' of its own, and its legal moves make that class; rename one"
                    raise SceneError(message, (name,))
                groups[group] = [move.item for move in moves]

    def block_the_rest(self, scene: Scene) -> None:
        layout, row = self._layout, 0
        numbers: Any = scene.numbers
        not_legal, other_move, no_move = range(len(scene.reasons), len(scene.reasons) + 3)
        scene.reasons += (_NOT_LEGAL, _OTHER_MOVE, _NO_MOVE)
        of_objects = set[int]().union(*(move.allows for move in chain(*self.classes.values())))
        usable = self.named | of_objects | self._choose
        for action in set(range(len(layout.actions))) - usable:
            numbers.extend((0, action, not_legal))
        specific, blocks = usable - self._choose, list[int]()
        for name, group in layout.groups.items():
            if moves := self.classes.get(name):
                for move in moves:
                    self._by_row[row] = move
                    row += 1
                    for action in specific - move.allows:
                        blocks += row, action, other_move
                continue
            barred = usable - self.named
            if group == SELF:  # a rule with no target makes the first move with its action
                barred -= of_objects
            for _ in range(int(numbers[group])):
                row += 1
                for action in barred:
                    blocks += row, action, no_move
        numbers.fromlist(blocks)
        scene.legal = self

    def actions_by_row(self) -> list[tuple[int, str]]:
        return [(row, move.action) for row, move in self._by_row.items()]

    def made_by(self, action: int, row: int) -> tuple[str | None, Move | None]:
        """For a choice of the brain: the name of its action, if the move is to give that, and any move that it is."""
        if move := self._by_row.get(row):
            return move.action if action in self._choose else None, move
        moves = () if action in self.named else chain(*self.classes.values())
        return None, next((move for move in moves if action in move.allows), None)


class LegalMovesReader:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._actions: dict[Any, tuple[str, frozenset[int]]] = {}

    def read(self, given: Any, as_list: Callable[[Any, str], list[Any]]) -> LegalMoves | None:
        """None if this is no list of moves, but some other fact that the game calls `legal`."""
        lists: list[tuple[Any, Any, KeyPath]] = [(MOVE, given, (LEGAL,))]
        if isinstance(given, Mapping):
            lists = [(key, entries, (LEGAL, name_of(key))) for key, entries in given.items()]
        elif not isinstance(given, Iterable):
            return None
        legal = LegalMoves(self._layout)
        for key, entries, path in lists:
            if type(entries) is not list:
                if isinstance(entries, str | bytes | Mapping) or not isinstance(entries, Iterable):
                    raise SceneError(f"{_shown(path)} must be a list of moves; {_SHAPE}", path)
                entries = as_list(entries, LEGAL)
            name = canonical_name(key, self._layout.groups)
            if name == "self" or name in legal.classes:
                raise SceneError(f"'{name}' cannot be a further class of legal moves; rename it", path)
            legal.classes[name] = self._moves_in(entries, name, path, legal.named)
            if legal.classes[name] and self._layout.model.declared_classes is not None:
                key_checks.require_known_classes(self._layout, [key])
        return legal

    def _moves_in(self, entries: list[Any], name: str, path: KeyPath, named: set[int]) -> list[Move]:
        moves: list[Move] = []
        group = self._layout.classes[self._layout.groups[name]] if name in self._layout.groups else name
        for position, entry in enumerate(entries):
            if type(entry) is dict and "action" in entry:
                action = entry["action"]
            elif isinstance(entry, _NAMES):
                named |= self._action_of(entry, path, position)[1]
                continue
            else:
                action = look_up(entry, "action")
            if not isinstance(action, _NAMES):
                is_bare = action is ABSENT and (isinstance(entry, Number) or hasattr(entry, "dtype"))
                what = f"is {shorten(repr(entry))}" if is_bare else "needs an 'action', which is a name"
                raise SceneError(f"{_shown((*path, position))} {what}; {_SHAPE}", (*path, position))
            if len(moves) < position:  # or a move's index in its class would not be the one in the game's list
                raise SceneError(f"in {_shown(path)}, put the plain names after the objects", (*path, position))
            text, allows = self._action_of(action, path, position)
            moves.append(Move(text, entry, group, position, allows))
        return moves

    def _action_of(self, action: str | Enum, path: KeyPath, position: int) -> tuple[str, frozenset[int]]:
        """The game may well have moves that the brain never names."""
        if found := self._actions.get(typed := (type(action), action)):
            return found
        layout, declared, path = self._layout, self._layout.model.declared_actions, (*path, position)
        name = canonical_name(action, layout.actions_by_name.keys() | (declared or {}).keys())
        bare, text = name.partition("(")[0], name_of(action)
        if declared is not None and bare not in declared:
            hint = suggestion(bare, map(str, declared.values()))
            raise SceneError(f"unknown action '{shorten(text)}' in {_shown(path)}{hint}", path)
        if declared is None and bare not in layout.actions_by_name:
            for likely in (each.name for each in layout.actions if is_near_miss(bare, each.name.key)):
                message = "%s: warning: the game has a legal move '%s', which no rule names; is '%s' meant to be that?"
                _log.warning(message, likely.place, shorten(text), likely)
                break
        if len(self._actions) >= _MAX_CACHED:
            self._actions.clear()
        indices = () if bare == CHOOSE else layout.actions_by_name.get(name, ())
        if indices and fold(text) == name == bare:  # one spelling, whichever rule makes the move
            text = layout.action_name(layout.actions[indices[0]])
        self._actions[typed] = found = text, frozenset(indices)
        return found


def _shown(path: KeyPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{shorten(key)}" for key in path)[1:]
