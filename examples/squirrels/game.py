"""Two squirrels race to stock up for winter. The one with more nuts in its tree after 120 turns wins."""

import math
import random
from dataclasses import dataclass

from cunning import draw

TURNS = 120
NUTS_ON_THE_GROUND = 6
MAX_CARRIED = 5
REACH = 1.0
DAZED_TURNS = 8


@dataclass
class Spot:
    id: int
    x: float
    y: float


@dataclass
class Squirrel:
    tree: Spot
    x: float
    y: float
    load: int = 0
    hoard: int = 0
    dazed: int = 0

    def run_to(self, place):
        """Returns whether it got there. A load slows it down."""
        way, speed = distance(self, place), 1.2 - 0.1 * self.load
        share = min(1.0, speed / way) if way else 0.0
        self.x += share * (place.x - self.x)
        self.y += share * (place.y - self.y)
        return way - speed <= REACH


def distance(one, other):
    return math.hypot(one.x - other.x, one.y - other.y)


def facts(one):
    return {"x": one.x, "y": one.y, "tree_x": one.tree.x, "tree_y": one.tree.y, "load": one.load, "hoard": one.hoard}


def scene(me, rival, nuts):
    """What a squirrel's brain sees: raw facts, from which `senses.brain` derives the distances."""
    full = {"gather": "cheeks are full", "raid": "cheeks are full"} if me.load == MAX_CARRIED else {}
    dazed = {"pounce": "dazed already"} if rival.dazed else {}
    seen = {
        "self": {**facts(me), "unusable": full},
        "nut": [{"id": nut.id, "x": nut.x, "y": nut.y} for nut in nuts],
        "rival": [{**facts(rival), "immune": dazed}],
    }
    add_senses_for_old_brains(seen, me, rival, nuts)
    return seen


def add_senses_for_old_brains(seen, me, rival, nuts):
    """Only for brains that have an older copy of `senses.brain`. No brain here reads these; a new game needs none."""
    seen["self"]["home"] = distance(me, me.tree)
    seen["rival"][0].update(
        distance=distance(me, rival), home=distance(rival, rival.tree), trespass=distance(rival, me.tree)
    )
    for nut, seen_nut in zip(nuts, seen["nut"], strict=True):
        seen_nut["distance"] = distance(me, nut)


def act(me, rival, nuts, decision):
    if decision.action == "gather":
        nut = next((nut for nut in nuts if nut.id == decision.target["id"]), None)  # the rival may have been quicker
        if nut and me.run_to(nut):
            nuts.remove(nut)
            me.load += 1
    elif decision.action == "store" and me.run_to(me.tree):
        me.hoard, me.load = me.hoard + me.load, 0
    elif decision.action == "raid" and me.run_to(rival.tree) and rival.hoard:
        rival.hoard, me.load = rival.hoard - 1, me.load + 1
    elif decision.action == "pounce" and me.run_to(rival):
        if distance(rival, me.tree) < distance(rival, rival.tree):  # a fight goes to the one on home ground
            winner, loser = me, rival
        else:
            winner, loser = rival, me
        taken = min(loser.load, MAX_CARRIED - winner.load)
        winner.load, loser.load, loser.dazed = winner.load + taken, 0, DAZED_TURNS


def show(left, right):
    """What the inspector cannot tell from the scenes: the trees, the loads and the score. No brain needs this."""
    draw.clear()
    draw.score(left.hoard, right.hoard, "nuts stored")
    for one, team in ((left, "a"), (right, "b")):
        draw.circle(one.tree.x, one.tree.y, 1.8, "#2f6b3c")
        draw.circle(one.tree.x, one.tree.y, 1.8, team, fill=False)
        draw.text(one.tree.x, one.tree.y + 2.8, f"{one.hoard} stored", team)
        state = "dazed" if one.dazed else f"carries {one.load}" if one.load else ""
        draw.text(one.x, one.y + 1.6, state, "burlywood")


def fight(a, b, seed):
    """Play one game between the teams a and b, of one agent each. Returns 1 if a won, -1 if b did, 0 for a draw."""
    chance = random.Random(seed)
    left, right = (Squirrel(Spot(0, x, 0), x, 0) for x in (-8, 8))
    players = [(a[0], left, right), (b[0], right, left)]
    nuts = []
    draw.background("#1b2a1e", bounds=(-11, -11, 11, 11))
    draw.speed(4)  # turns a second
    show(left, right)
    for turn in range(TURNS):
        if len(nuts) < NUTS_ON_THE_GROUND and (turn < NUTS_ON_THE_GROUND or chance.random() < 0.3):
            nuts.append(Spot(turn, chance.uniform(-10, 10), chance.uniform(-10, 10)))
        chance.shuffle(players)
        for agent, me, rival in players:
            if me.dazed:
                me.dazed -= 1
                continue
            hoard = me.hoard
            act(me, rival, nuts, agent.decide(scene(me, rival, nuts), now=turn))
            agent.reward(me.hoard - hoard)
        if draw.is_on:
            show(left, right)
    return (left.hoard > right.hoard) - (left.hoard < right.hoard)
