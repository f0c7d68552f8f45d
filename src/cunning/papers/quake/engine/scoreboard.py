"""Frags, deaths and wounds, by client, as the server's console tells of them."""

import re
from collections import Counter

_KILL = re.compile(r"Kill: (\d+) (\d+) \d+:")
_WOUND = re.compile(r"\d+: client:(\d+) health:(-?\d+) damage:(\d+) armor:(\d+)")
_ENTRY = re.compile(r"ClientBegin: (\d+)")
_WORLD = 1022


class Scoreboard:
    """Any player may know the frags and deaths. The wounds are for measuring, and reach no brain."""

    def __init__(self) -> None:
        self.frags, self.deaths, self.wounds = Counter[int](), Counter[int](), Counter[int]()
        self.entered: set[int] = set()  # since the map was loaded

    def hear(self, line: str) -> None:
        if found := _WOUND.fullmatch(line):
            client, health, damage, armour = map(int, found.groups())
            self.wounds[client] += min(damage, health) + armour if health > 0 else 0
        elif found := _KILL.match(line):
            killer, victim = map(int, found.groups())
            self.frags[killer] += killer not in (victim, _WORLD)
            self.deaths[victim] += 1
        elif found := _ENTRY.fullmatch(line):
            self.entered.add(int(found[1]))
