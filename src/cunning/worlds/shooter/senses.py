"""Kernels: a pilot's knowledge as a brain's senses."""

from cunning.base.kernel.jit import inline, part
from cunning.mind.tables import NONE
from cunning.worlds.shooter.arsenal import FULL_HEALTH, WEAPON_COUNT, WORTH_AT, PickupEffect, Weapon
from cunning.worlds.shooter.manifest import SenseCode
from cunning.worlds.shooter.nav_graph import NO_WAY, Item, NavGraph
from cunning.worlds.shooter.perception import distance_to, length
from cunning.worlds.shooter.state import WORTH, Battle, Body, Pilot

FAR, FORGOTTEN = 4000.0, 60.0  # the most of any distance, and of LastSeen
UNDER_FIRE = 1000  # ms after a wound
_DEFAULT_RANGE = 400.0  # at which it expects to meet one who is out of sight
_GOOD_ENOUGH = 0.75  # of the best weapon's worth: changing takes half a second
_DETOUR = 200.0  # added to the walk to each item, or the nearest would always win


@inline
def rounds(body: Body, weapon: int) -> int:
    """That it could fire."""
    if not body.owns >> weapon & 1 or WORTH[weapon, 0] == 0.0:
        return 0
    return 1 if weapon == Weapon.GAUNTLET else body.ammo[weapon]


@inline
def _worth_at(weapon: int, away: float) -> float:
    for band in range(1, len(WORTH_AT)):
        if away < WORTH_AT[band]:
            share = (away - WORTH_AT[band - 1]) / (WORTH_AT[band] - WORTH_AT[band - 1])
            return float(WORTH[weapon, band - 1] * (1.0 - share) + WORTH[weapon, band] * share)
    return float(WORTH[weapon, len(WORTH_AT) - 1])


@part
def best_weapon(body: Body, away: float) -> int:
    """The one in hand, if that is nearly as good."""
    best, most = body.weapon, _worth_at(body.weapon, away) / _GOOD_ENOUGH if rounds(body, body.weapon) else -1.0
    for weapon in range(WEAPON_COUNT):
        if rounds(body, weapon) and _worth_at(weapon, away) > most:
            best, most = weapon, _worth_at(weapon, away)
    return best


@inline
def _item_worth(item: Item, body: Body, firepower: float) -> float:
    """Roughly in points of health. `firepower` is the worth of the best weapon that it has."""
    if item.gift == PickupEffect.HEALTH:
        return min(item.amount, item.most - body.health) * max(1.0, 3.0 - 2.0 * body.health / FULL_HEALTH)
    if item.gift == PickupEffect.ARMOUR:
        return min(item.amount, item.most - body.armour)
    left = rounds(body, item.weapon) / item.amount
    if item.gift == PickupEffect.AMMO:
        return 20.0 * (1.0 - left) if body.owns >> item.weapon & 1 else 0.0
    own = _worth_at(item.weapon, _DEFAULT_RANGE / 1.5)
    return 20.0 + 1.5 * max(own - firepower, 0.0) if left == 0.0 else 0.5 * own * (0.6 - left)


@inline
def _choose_item(battle: Battle, nav_graph: NavGraph, pilot: Pilot, body: Body) -> float:
    """Returns its worth."""
    firepower, keenest, chosen_worth = 0.0, 0.0, 0.0
    for weapon in range(WEAPON_COUNT):
        firepower = max(firepower, _worth_at(weapon, _DEFAULT_RANGE / 1.5) if rounds(body, weapon) else 0.0)
    pilot.wanted = NONE
    for index in range(len(nav_graph.items)):
        item = nav_graph.items[index]
        walk = nav_graph.walk[item.spot, body.spot]
        if (
            walk < NO_WAY
            and pilot.shunned_until[index] <= battle.now
            and pilot.back_at[index] <= battle.now + (0 if nav_graph.sees[body.spot, item.spot] else 1000)
        ):
            worth = _item_worth(item, body, firepower)
            if worth > keenest * (walk + _DETOUR):
                pilot.wanted, keenest, chosen_worth = index, worth / (walk + _DETOUR), worth
    return chosen_worth


@inline
def _find_cover(nav_graph: NavGraph, spot: int, threat: int) -> int:
    """The nearest spot that no ray from the threat reaches; NONE if there is none."""
    for rank in range(len(nav_graph.nearest[spot])):
        if not nav_graph.sees[threat, nav_graph.nearest[spot, rank]]:
            return int(nav_graph.nearest[spot, rank])
    return NONE


@part
def take_readings(battle: Battle, nav_graph: NavGraph, index: int) -> None:
    """Into `battle.readings`: of itself, its target, and its friends, whom a team's overlay shows."""
    pilot, body, readings = battle.pilots[index], battle.bodies[index], battle.readings
    contact, away = pilot.contact, distance_to(body, pilot.contact)
    for row in range(battle.count):
        other = battle.bodies[row]
        if other.side == body.side:
            readings[row, SenseCode.Health.value], readings[row, SenseCode.Weapon.value] = (
                max(other.health, 0.0),
                other.weapon,
            )
            readings[row, SenseCode.Distance.value] = min(
                length(other.x - body.x, other.y - body.y, other.z - body.z), FAR
            )
    target, own = readings[contact.who], readings[index]
    target[SenseCode.Health.value], target[SenseCode.Weapon.value] = pilot.guessed_health[contact.who], contact.weapon
    target[SenseCode.Distance.value], target[SenseCode.Visible.value] = min(away, FAR), pilot.visible
    target[SenseCode.LastSeen.value] = min((battle.now - pilot.seen_at) / 1000, FORGOTTEN)
    pilot.cover = _find_cover(nav_graph, body.spot, contact.spot)
    pilot.best_weapon = best_weapon(body, away if pilot.visible else min(away, _DEFAULT_RANGE))
    own[SenseCode.ItemWorth.value] = _choose_item(battle, nav_graph, pilot, body)
    own[SenseCode.ItemDistance.value] = (
        FAR if pilot.wanted == NONE else min(nav_graph.walk[nav_graph.items[pilot.wanted].spot, body.spot], FAR)
    )
    own[SenseCode.CoverDistance.value] = (
        FAR if pilot.cover == NONE else min(nav_graph.walk[pilot.cover, body.spot], FAR)
    )
    own[SenseCode.Armour.value], own[SenseCode.Ammo.value] = body.armour, rounds(body, body.weapon)
    own[SenseCode.BeingShot.value] = battle.now - pilot.hurt_at < UNDER_FIRE
    own[SenseCode.BestWeapon.value] = pilot.controls.weapon == pilot.best_weapon
    own[SenseCode.Loaded.value] = body.busy <= 200
    own[SenseCode.Shells.value], own[SenseCode.Rockets.value] = (
        rounds(body, Weapon.SHOTGUN.value),
        rounds(body, Weapon.ROCKET.value),
    )
    own[SenseCode.Bolts.value], own[SenseCode.Slugs.value] = (
        rounds(body, Weapon.LIGHTNING.value),
        rounds(body, Weapon.RAIL.value),
    )
    own[SenseCode.Cells.value], own[SenseCode.Armed.value] = rounds(body, Weapon.PLASMA.value), 0.0
    for probe in range(SenseCode.Shells.value, SenseCode.Cells.value + 1):
        own[SenseCode.Armed.value] = max(own[SenseCode.Armed.value], min(own[probe], 1.0))
