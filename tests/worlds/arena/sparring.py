"""A fight in which the test gives every order, and nothing is left to chance."""

from functools import cache
from pathlib import Path

from cunning.agent.team import Member, Team
from cunning.base.errors import Place
from cunning.worlds.arena.world import Arena
from cunning.worlds.contract import Command, Seeding


@cache
def _matchup(ours, theirs, map_name):
    teams = [Team("", Path(), tuple(Member(None, kind, Place("")) for kind in side.split())) for side in (ours, theirs)]
    return Arena(teams, map_name).matchup(*teams)


class Sparring:
    """Ours stand at the centre. Theirs stand `apart` yards to the east, with their backs turned."""

    def __init__(self, ours, theirs, apart=3, map_name=None, lucky=False):
        matchup = _matchup(ours, theirs, map_name)
        self.fight = matchup.fight()
        self.fight.tables = matchup.tables.copy()
        if not lucky:
            self.fight.tables.classes["critical"] = self.fight.tables.classes["dodge"] = 0
        self.fight.tables.classes["forms"]["weapon"]["damage"] = 0
        self.fight.reset(Seeding(1, False))
        self.data, self.units = matchup.manifest.data, self.fight.state.units
        for unit in self.units[: self.fight.state.unit_count]:
            unit.x, unit.y, unit.facing_x = apart * unit.side, 0, 1

    @property
    def now(self):
        return self.fight.state.now / 10

    def wait(self, seconds):
        for _ in range(round(seconds * 10)):
            self.fight.step({})

    def use(self, who, action, target=None, then=0):
        """Keep ordering it until it has begun."""
        for _ in range(300):
            self.fight.step({who: Command(action, target)})
            if self.units[who].began >= 0:
                return self.wait(then)
        raise AssertionError(f"{action} never began: {self.me(who)['unusable']}")

    def me(self, who):
        return self.fight.observe(who)["self"]

    def view(self, who, other):
        scene = self.fight.observe(who)
        return next((seen for seen in scene["enemy"] + scene["friend"] if seen["id"] == other), None)

    def lost(self, who):
        return self.units[who].max_health - self.units[who].health

    def set(self, who, resource, amount):
        self.units[who].resources[list(self.data.resources).index(resource)] = amount

    def lasts(self, who, sense):
        start = self.now
        while self.me(who)[sense]:
            self.wait(0.1)
        return round(self.now - start + 0.1, 1)
