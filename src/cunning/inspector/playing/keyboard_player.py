"""A person at the keyboard, in place of one arena character's brain."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from cunning.mind.tables import NONE
from cunning.worlds.arena.limits import TICK
from cunning.worlds.arena.tables import Aim
from cunning.worlds.contract import Command

_DIRECTIONS = {"KeyW": (0, 1), "KeyA": (-1, 0), "KeyS": (0, -1), "KeyD": (1, 0)}
_DIRECTIONS |= {"ArrowUp": (0, 1), "ArrowLeft": (-1, 0), "ArrowDown": (0, -1), "ArrowRight": (1, 0)}
_PLAIN_KEYS = [*(f"Digit{digit}" for digit in "1234567890"), *(f"Key{letter}" for letter in "QERTFGZXCV")]
KEYS = [*_PLAIN_KEYS, *(f"Shift+{key}" for key in _PLAIN_KEYS)]
_QUEUE_TICKS = 20  # for which an action that cannot begin stays queued
_ARRIVAL_RADIUS = 0.4  # yards


@dataclass(frozen=True)
class ActionSlot:
    """One button of the action bar."""

    action: str
    key: str  # as printed; empty once the keys have run out
    cooldown: float  # seconds left
    share: float  # of that cooldown, or of the global one, still to go
    reason: str  # why it cannot be used on the target
    is_queued: bool


class KeyboardPlayer:
    def __init__(self, character: int, fight: Any, manifest: Any, tally: Counter[int]) -> None:
        """`tally` counts the person's fights by their outcome."""
        self.character, self.side, self.tally = character, fight.specs[character].side, tally
        self.target: int | None = None
        self._held_keys: set[str] = set()
        self.join(fight, manifest)

    def join(self, fight: Any, manifest: Any) -> None:
        """Join a new fight, or the same one with other brains."""
        self._fight, spec = fight, fight.specs[self.character]
        self._rows = {text: manifest.actions[key][1] for key, text in spec.vocabulary.actions.items()}
        self._actions = [text for text in self._rows if "(" not in text]
        self._destination: tuple[float, float] | None = None
        self._queued: tuple[str, int] | None = None
        self._ticks_left, self.hint = 0, ""

    def press(self, key: str, is_down: bool) -> None:
        if (plain := key.removeprefix("Shift+")) in _DIRECTIONS:
            self._held_keys = self._held_keys | {plain} if is_down else self._held_keys - {plain}
            self._destination = None
        elif is_down and plain == "Tab":
            self._next_target(friendly=key != plain)
        elif is_down and key in KEYS[: len(self._actions)]:
            self.queue(self._actions[KEYS.index(key)])

    def release_keys(self) -> None:
        self._held_keys.clear()

    def walk_to(self, x: float, y: float) -> None:
        self._destination, self._queued = (x, y), None

    def queue(self, name: str) -> None:
        if name in self._actions and self._fight.in_play(self.character):
            self._queued, self._ticks_left, self._destination = (name, self._target_for(name)), _QUEUE_TICKS, None

    def command(self) -> Command:
        """The command for the next step. A queued action waits for range and for the global cooldown."""
        unit = self._units[self.character]
        if self._queued and unit["began"] != NONE and self._ticks_left < _QUEUE_TICKS:
            self._queued, self.hint = None, ""
        if self.target is None or not self._fight.in_play(self.target):
            self._next_target(friendly=False)
        heading = self._heading()
        if not (self._queued and unit["alive"]):
            return Command(heading=heading)
        name, target = self._queued
        scene = self._fight.observe(self.character)
        action, reason = self._variant(name, target, scene)
        ability, seen = self._fight.tables["abilities"][self._rows[action]], _find_unit(scene, target)
        is_far = ability["aim"] != Aim.SELF and seen and (seen["Distance"] > ability["range"] or not seen["InSight"])
        if is_far and not reason and not self._held_keys:
            heading = self._toward(seen["x"], seen["y"])
        is_busy = unit["casting"] != NONE or unit["gcd_until"] > self._fight.state["now"]
        self._ticks_left = _QUEUE_TICKS - 1 if (is_far or is_busy) and not reason else self._ticks_left - 1
        if not reason and is_far:
            reason = "getting into range"
        elif not reason and not is_busy:
            reason = "you must be behind the target" if ability["behind"] else "stand still" if self._held_keys else ""
        self.hint = f"{name}: {reason or 'waiting'}"
        if self._ticks_left <= 0:
            self._queued = None
        return Command(action, target, heading)

    def action_bar(self) -> list[ActionSlot]:
        unit, now, slots = self._units[self.character], int(self._fight.state["now"]), []
        scene = self._fight.observe(self.character)
        for name, key in zip_longest(self._actions, KEYS[: len(self._actions)], fillvalue=""):
            action, reason = self._variant(name, self._target_for(name), scene)
            ability = self._fight.tables["abilities"][self._rows[action]]
            left = max(int(unit["ready_at"][ability["family"]]) - now, 0)
            shared = max(int(unit["gcd_until"]) - now, 0) / ability["gcd"] if ability["gcd"] else 0.0
            share = min(left / ability["cooldown"] if left and ability["cooldown"] else shared, 1.0)
            printed = key.replace("Digit", "").replace("Key", "").replace("Shift+", "⇧")
            is_queued = bool(self._queued and self._queued[0] == name)
            slots.append(ActionSlot(name, printed, left * TICK, share, reason, is_queued))
        return slots

    @property
    def _units(self) -> Any:
        return self._fight.state["units"][: self._fight.state["unit_count"]]

    def _variant(self, name: str, target: int, scene: dict[str, Any]) -> tuple[str, str]:
        """The variant of the action that needs no change of form, and why it is blocked, if it is."""
        abilities, form = self._fight.tables["abilities"], self._units[self.character]["form"]
        own = [text for text in self._rows if text.partition("(")[0] == name]
        action = next((text for text in own if abilities[self._rows[text]]["form"] == form), name)
        key, seen = self._fight.specs[self.character].blocking_names[action], _find_unit(scene, target)
        immunity = seen["immune"].get(key, "") if seen else "no target in sight"
        return action, scene["self"]["unusable"].get(key) or immunity

    def _target_for(self, name: str) -> int:
        """A spell for friends goes to oneself, unless a friend is the target."""
        ability = self._fight.tables["abilities"][self._rows[name]]
        target = self.character if self.target is None else self.target
        if ability["aim"] == Aim.ENEMY or ability["finisher"]:
            return target
        return target if ability["aim"] == Aim.FRIEND and self._units["side"][target] == self.side else self.character

    def _next_target(self, friendly: bool) -> None:
        units = self._units
        others = [at for at, unit in enumerate(units) if unit["alive"] and (unit["side"] == self.side) == friendly]
        self.target = next((at for at in others if self.target is None or at > self.target), next(iter(others), None))

    def _heading(self) -> tuple[float, float]:
        if self._held_keys:
            x, y = (float(sum(_DIRECTIONS[key][axis] for key in self._held_keys)) for axis in range(2))
            return x, y
        heading = self._toward(*self._destination) if self._destination else (0.0, 0.0)
        if math.hypot(*heading) < _ARRIVAL_RADIUS:
            self._destination, heading = None, (0.0, 0.0)
        return heading

    def _toward(self, x: float, y: float) -> tuple[float, float]:
        unit = self._units[self.character]
        return x - float(unit["x"]), y - float(unit["y"])


def _find_unit(scene: dict[str, Any], character: int) -> Any:
    units = (scene["self"], *scene["friend"], *scene["enemy"])
    return next((unit for unit in units if unit["id"] == character), None)
