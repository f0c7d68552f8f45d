"""Kernels: a pilot's knowledge as a brain's senses."""

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.records import Array
from cunning.mind.tables import NONE
from cunning.worlds.shooter.arsenal import DPS_RANGES, FULL_HEALTH, WEAPON_COUNT, PickupEffect, Weapon
from cunning.worlds.shooter.manifest import SenseCode, WeaponAction
from cunning.worlds.shooter.nav_graph import NO_WAY, Item, NavGraph
from cunning.worlds.shooter.perception import distance_to, length
from cunning.worlds.shooter.state import DPS, Battle, Body, Pilot

MAX_DISTANCE, MAX_LAST_SEEN = 4000.0, 60.0  # senses are clamped to these
UNDER_FIRE_MS = 1000  # how long BeingShot stays true
_DEFAULT_RANGE = 400.0  # at which it expects to meet an enemy who is out of sight
_GOOD_ENOUGH = 0.75  # of the best weapon's damage a second, since changing takes half a second
_DETOUR = 200.0  # added to the path length to each item, or the nearest would always win


@inline
def usable_ammo(body: Body, weapon: int) -> int:
    if not body.owns >> weapon & 1 or DPS[weapon, 0] == 0.0:
        return 0
    return 1 if weapon == Weapon.GAUNTLET else body.ammo[weapon]


@inline
def lacks_ammo(body: Body, weapon_action: int) -> bool:
    """Whether the action would change to a weapon that the body cannot fire."""
    return WeaponAction.IDLE < weapon_action < WEAPON_COUNT and not usable_ammo(body, weapon_action)


@inline
def _dps_at(weapon: int, distance: float) -> float:
    for band in range(1, len(DPS_RANGES)):
        if distance < DPS_RANGES[band]:
            fraction = (distance - DPS_RANGES[band - 1]) / (DPS_RANGES[band] - DPS_RANGES[band - 1])
            return float(DPS[weapon, band - 1] * (1.0 - fraction) + DPS[weapon, band] * fraction)
    return float(DPS[weapon, len(DPS_RANGES) - 1])


@part
def best_weapon(body: Body, distance: float) -> int:
    """The one in hand, if that is nearly as good."""
    best = body.weapon
    best_dps = _dps_at(best, distance) / _GOOD_ENOUGH if usable_ammo(body, best) else -1.0
    for weapon in range(WEAPON_COUNT):
        if usable_ammo(body, weapon) and _dps_at(weapon, distance) > best_dps:
            best, best_dps = weapon, _dps_at(weapon, distance)
    return best


@inline
def _item_worth(item: Item, body: Body, firepower: float) -> float:
    """Roughly in points of health. `firepower` is the damage a second of its best weapon."""
    if item.effect == PickupEffect.HEALTH:
        return min(item.amount, item.max_amount - body.health) * max(1.0, 3.0 - 2.0 * body.health / FULL_HEALTH)
    if item.effect == PickupEffect.ARMOUR:
        return min(item.amount, item.max_amount - body.armour)
    left = usable_ammo(body, item.weapon) / item.amount
    if item.effect == PickupEffect.AMMO:
        return 20.0 * (1.0 - left) if body.owns >> item.weapon & 1 else 0.0
    own = _dps_at(item.weapon, _DEFAULT_RANGE / 1.5)
    return 20.0 + 1.5 * max(own - firepower, 0.0) if left == 0.0 else 0.5 * own * (0.6 - left)


@inline
def _choose_item(battle: Battle, nav_graph: NavGraph, pilot: Pilot, body: Body) -> float:
    """Pick the item with the most worth for the distance to it. Returns that worth."""
    firepower, best_rate, chosen_worth = 0.0, 0.0, 0.0
    for weapon in range(WEAPON_COUNT):
        firepower = max(firepower, _dps_at(weapon, _DEFAULT_RANGE / 1.5) if usable_ammo(body, weapon) else 0.0)
    pilot.wanted_item = NONE
    for index in range(len(nav_graph.items)):
        item = nav_graph.items[index]
        path_length = nav_graph.path_length[item.node, body.node]
        is_due = pilot.expected_at[index] <= battle.now + (0 if nav_graph.can_see[body.node, item.node] else 1000)
        if is_due and path_length < NO_WAY and pilot.ignored_until[index] <= battle.now:
            worth = _item_worth(item, body, firepower)
            if worth > best_rate * (path_length + _DETOUR):
                pilot.wanted_item, best_rate, chosen_worth = index, worth / (path_length + _DETOUR), worth
    return chosen_worth


@inline
def _find_cover(nav_graph: NavGraph, node: int, threat: int) -> int:
    """The nearest node that no ray from the threat reaches; NONE if there is none."""
    for rank in range(len(nav_graph.nearest[node])):
        if not nav_graph.can_see[threat, nav_graph.nearest[node, rank]]:
            return int(nav_graph.nearest[node, rank])
    return NONE


@inline
def _set_position(senses: Array[float], x: float, y: float, z: float) -> None:
    senses[SenseCode.x.value], senses[SenseCode.y.value], senses[SenseCode.z.value] = x, y, z


@part
def read_senses(battle: Battle, nav_graph: NavGraph, index: int) -> None:
    """Into `battle.senses`: of itself, its target, and its friends, whom a team's overlay shows."""
    pilot, body, senses = battle.pilots[index], battle.bodies[index], battle.senses
    target, distance = pilot.target, distance_to(body, pilot.target)
    for row in range(battle.count):
        other = battle.bodies[row]
        if other.side == body.side:
            friend, gap = senses[row], length(other.x - body.x, other.y - body.y, other.z - body.z)
            friend[SenseCode.Health.value], friend[SenseCode.Weapon.value] = max(other.health, 0.0), other.weapon
            friend[SenseCode.Distance.value] = min(gap, MAX_DISTANCE)
            _set_position(friend, other.x, other.y, other.z)
    enemy, own = senses[target.who], senses[index]
    enemy[SenseCode.Health.value], enemy[SenseCode.Weapon.value] = pilot.guessed_health[target.who], target.weapon
    enemy[SenseCode.Distance.value], enemy[SenseCode.Visible.value] = min(distance, MAX_DISTANCE), pilot.visible
    enemy[SenseCode.LastSeen.value] = min((battle.now - pilot.seen_at) / 1000, MAX_LAST_SEEN)
    _set_position(enemy, target.x, target.y, target.z)  # as last seen or guessed, and never the body's own
    pilot.cover = _find_cover(nav_graph, body.node, target.node)
    pilot.best_weapon = best_weapon(body, distance if pilot.visible else min(distance, _DEFAULT_RANGE))
    own[SenseCode.ItemWorth.value] = _choose_item(battle, nav_graph, pilot, body)
    own[SenseCode.ItemDistance.value] = own[SenseCode.CoverDistance.value] = MAX_DISTANCE
    if pilot.wanted_item != NONE:
        item = nav_graph.items[pilot.wanted_item]
        own[SenseCode.ItemDistance.value] = min(nav_graph.path_length[item.node, body.node], MAX_DISTANCE)
    if pilot.cover != NONE:
        own[SenseCode.CoverDistance.value] = min(nav_graph.path_length[pilot.cover, body.node], MAX_DISTANCE)
    own[SenseCode.Armour.value], own[SenseCode.Ammo.value] = body.armour, usable_ammo(body, body.weapon)
    own[SenseCode.BeingShot.value] = battle.now - pilot.hurt_at < UNDER_FIRE_MS
    own[SenseCode.BestWeapon.value] = pilot.controls.weapon == pilot.best_weapon
    own[SenseCode.Loaded.value] = body.busy <= 200
    own[SenseCode.Shells.value] = usable_ammo(body, Weapon.SHOTGUN.value)
    own[SenseCode.Rockets.value] = usable_ammo(body, Weapon.ROCKET.value)
    own[SenseCode.Bolts.value] = usable_ammo(body, Weapon.LIGHTNING.value)
    own[SenseCode.Slugs.value] = usable_ammo(body, Weapon.RAIL.value)
    own[SenseCode.Cells.value] = usable_ammo(body, Weapon.PLASMA.value)
    own[SenseCode.Armed.value] = 0.0
    for code in range(SenseCode.Shells.value, SenseCode.Cells.value + 1):
        own[SenseCode.Armed.value] = max(own[SenseCode.Armed.value], min(own[code], 1.0))
