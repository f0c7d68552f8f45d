"""Frags, deaths and damage taken, by client, parsed from the server's console."""

import re
from collections import Counter

_KILL = re.compile(r"Kill: (\d+) (\d+) \d+:")
_DAMAGE = re.compile(r"\d+: client:(\d+) health:(-?\d+) damage:(\d+) armor:(\d+)")
_ENTRY = re.compile(r"ClientBegin: (\d+)")
_WORLD = 1022


class Scoreboard:
    """Any player may know the frags and deaths. The damage is only for measuring, and reaches no brain."""

    def __init__(self) -> None:
        self.frags, self.deaths, self.damage = Counter[int](), Counter[int](), Counter[int]()
        self.entered: set[int] = set()  # since the map was loaded

    def read_line(self, line: str) -> None:
        if found := _DAMAGE.fullmatch(line):
            client, health, damage, armour = map(int, found.groups())
            self.damage[client] += min(damage, health) + armour if health > 0 else 0
        elif found := _KILL.match(line):
            killer, victim = map(int, found.groups())
            self.frags[killer] += killer not in (victim, _WORLD)
            self.deaths[victim] += 1
        elif found := _ENTRY.fullmatch(line):
            self.entered.add(int(found[1]))
