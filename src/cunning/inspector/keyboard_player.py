"""A person at the keyboard, in place of one arena character's brain."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from cunning.mind.tables import NONE
from cunning.worlds.arena.limits import TICK
from cunning.worlds.arena.tables import Aim
from cunning.worlds.contract import Command

_WAYS = {"KeyW": (0, 1), "KeyA": (-1, 0), "KeyS": (0, -1), "KeyD": (1, 0)}
_WAYS |= {"ArrowUp": (0, 1), "ArrowLeft": (-1, 0), "ArrowDown": (0, -1), "ArrowRight": (1, 0)}
_PLAIN_KEYS = [*(f"Digit{digit}" for digit in "1234567890"), *(f"Key{letter}" for letter in "QERTFGZXCV")]
KEYS = [*_PLAIN_KEYS, *(f"Shift+{key}" for key in _PLAIN_KEYS)]
_PATIENCE = 20  # ticks for which an action that cannot begin stays asked for
_ARRIVED = 0.4  # yards


@dataclass(frozen=True)
class ActionSlot:
    """Of the action bar."""

    action: str
    key: str  # as printed; empty once the keys have run out
    waits: float  # seconds of its cooldown
    share: float  # of that cooldown, or of the global one, still to go
    reason: str  # why it cannot be used on the target
    is_asked: bool


class KeyboardPlayer:
    def __init__(self, character: int, fight: Any, manifest: Any) -> None:
        self.character, self.side, self.tally = character, fight.specs[character].side, Counter[int]()
        self.target: int | None = None
        self._held: set[str] = set()
        self.join(fight, manifest)

    def join(self, fight: Any, manifest: Any) -> None:
        """A new fight, or the same one with other brains."""
        self._fight, seat = fight, fight.specs[self.character]
        self._rows = {text: manifest.actions[key][1] for key, text in seat.vocabulary.actions.items()}
        self._actions = [text for text in self._rows if "(" not in text]
        self._goal: tuple[float, float] | None = None
        self._asked: tuple[str, int] | None = None
        self._patience, self.remark = 0, ""

    def press(self, key: str, is_down: bool) -> None:
        if (plain := key.removeprefix("Shift+")) in _WAYS:
            (self._held.add if is_down else self._held.discard)(plain)
            self._goal = None
        elif is_down and plain == "Tab":
            self._next_target(friendly=key != plain)
        elif is_down and key in KEYS[: len(self._actions)]:
            self.ask(self._actions[KEYS.index(key)])

    def let_go(self) -> None:
        self._held.clear()

    def walk_to(self, x: float, y: float) -> None:
        self._goal, self._asked = (x, y), None

    def ask(self, name: str) -> None:
        if name in self._actions and self._fight.in_play(self.character):
            self._asked, self._patience, self._goal = (name, self._aim_of(name)), _PATIENCE, None

    def command(self) -> Command:
        """For the next step."""
        unit = self._units[self.character]
        if self._asked and unit["began"] != NONE and self._patience < _PATIENCE:
            self._asked, self.remark = None, ""
        if self.target is None or not self._fight.in_play(self.target):
            self._next_target(friendly=False)
        heading = self._heading()
        if not (self._asked and unit["alive"]):
            return Command(heading=heading)
        name, target = self._asked
        scene = self._fight.observe(self.character)
        action, reason = self._variant(name, target, scene)
        ability, seen = self._fight.tables["abilities"][self._rows[action]], _seen(scene, target)
        is_far = ability["aim"] != Aim.SELF and seen and (seen["Distance"] > ability["range"] or not seen["InSight"])
        if is_far and not reason:
            heading = heading if self._held else self._toward(seen["x"], seen["y"])
        is_busy = unit["casting"] != NONE or unit["gcd_until"] > self._fight.state["now"]
        self._patience = _PATIENCE - 1 if (is_far or is_busy) and not reason else self._patience - 1
        hint = "you must be behind the target" if ability["behind"] else "stand still" if self._held else "waiting"
        self.remark = f"{name}: {reason or ('getting into range' if is_far else 'waiting' if is_busy else hint)}"
        self._asked = self._asked if self._patience > 0 else None
        return Command(action, target, heading)

    def bar(self) -> list[ActionSlot]:
        unit, now, slots = self._units[self.character], int(self._fight.state["now"]), []
        scene = self._fight.observe(self.character)
        for name, key in zip(self._actions, [*KEYS, *[""] * len(self._actions)], strict=False):
            action, reason = self._variant(name, self._aim_of(name), scene)
            ability = self._fight.tables["abilities"][self._rows[action]]
            left = max(int(unit["ready_at"][ability["family"]]) - now, 0)
            shared = max(int(unit["gcd_until"]) - now, 0) / ability["gcd"] if ability["gcd"] else 0.0
            share = min(left / ability["cooldown"] if left and ability["cooldown"] else shared, 1.0)
            printed = key.replace("Digit", "").replace("Key", "").replace("Shift+", "⇧")
            slots.append(
                ActionSlot(name, printed, left * TICK, share, reason, bool(self._asked and self._asked[0] == name))
            )
        return slots

    @property
    def _units(self) -> Any:
        return self._fight.state["units"][: self._fight.state["unit_count"]]

    def _variant(self, name: str, target: int, scene: dict[str, Any]) -> tuple[str, str]:
        """Of the forms in which an action can be taken, the one that needs no shift; with why it is barred."""
        abilities, form = self._fight.tables["abilities"], self._units[self.character]["form"]
        own = [text for text in self._rows if text.partition("(")[0] == name]
        action = next((text for text in own if abilities[self._rows[text]]["form"] == form), name)
        barring, seen = self._fight.specs[self.character].blocking_names[action], _seen(scene, target)
        return action, scene["self"]["unusable"].get(barring) or (
            seen["immune"].get(barring, "") if seen else "no target in sight"
        )

    def _aim_of(self, name: str) -> int:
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
        if self._held:
            x, y = (float(sum(_WAYS[key][axis] for key in self._held)) for axis in range(2))
            return x, y
        heading = self._toward(*self._goal) if self._goal else (0.0, 0.0)
        if math.hypot(*heading) < _ARRIVED:
            self._goal, heading = None, (0.0, 0.0)
        return heading

    def _toward(self, x: float, y: float) -> tuple[float, float]:
        unit = self._units[self.character]
        return x - float(unit["x"]), y - float(unit["y"])


def _seen(scene: dict[str, Any], character: int) -> Any:
    return next(
        (entity for entity in (scene["self"], *scene["friend"], *scene["enemy"]) if entity["id"] == character), None
    )
