"""Kernels: blows, deaths and EXP."""

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.mind.tables import NONE
from cunning.worlds.hunt.manifest import ActionCode
from cunning.worlds.hunt.players import (
    CLAYMORE,
    KNIGHT_LUK,
    KNIGHT_STR,
    LEVEL,
    after,
    agility,
    clear_statuses,
    dexterity,
    vitality,
)
from cunning.worlds.hunt.state import HuntState, HuntTables, Monster, Pair, Player

_RESPAWN_MS = 4000  # OpenKore's stock wait
_MASTERY = 40  # of the two-handed sword, at level 10


@part
def below(hunt: HuntState, limit: int) -> int:
    return int(uniform(hunt.rolls) * limit)


@inline
def _lands(hunt: HuntState, hit: int, flee: int) -> bool:
    return below(hunt, 100) < min(max(80 + hit - flee, 5), 100)


@inline
def victim_of(hunt: HuntState, monster: Monster) -> Player:
    pair = hunt.pairs[monster.foe]
    return pair.knight if monster.is_on_knight else pair.priest


@part
def turn_on(hunt: HuntState, monster: Monster, foe: int, knight: bool) -> None:
    """With NONE it is free again, for any knight."""
    if monster.foe == foe and monster.is_on_knight == knight:
        return
    if monster.has_swung:
        victim_of(hunt, monster).aggressives -= 1
    monster.foe, monster.is_on_knight, monster.has_swung = foe, knight, False
    monster.hunter = NONE if foe == NONE else monster.hunter


@part
def strike(hunt: HuntState, book: HuntTables, index: int, monster: Monster) -> None:
    """One blow of that pair's knight. A priest gets half of the EXP if it lives, and is in the field."""
    pair = hunt.pairs[index]
    knight, priest, dex = pair.knight, pair.priest, dexterity(pair.knight)
    knight.sitting = False
    knight.ready_at = after(knight.ready_at, hunt.now, 2 * (550 - 550 * (4 * agility(knight) + dex) // 1000))
    turn_on(hunt, monster, index, True)
    monster.hunter = index
    if not _lands(hunt, LEVEL + dex, book.flee):
        return
    strength = KNIGHT_STR + knight.levels[ActionCode.BLESSING.value]
    most = CLAYMORE + 5 * knight.levels[ActionCode.IMPOSITIO.value]
    least = min(dex * 14 // 10, most)
    weapon = (least + below(hunt, most - least + 1)) * (100 if book.large else 75) // 100
    damage = strength + (strength // 10) * (strength // 10) + dex // 5 + KNIGHT_LUK // 5 + weapon
    damage = damage * (100 - book.defence) // 100 - book.vit - below(hunt, (book.vit // 20) * (book.vit // 20))
    monster.hp -= max(damage, 1) + _MASTERY
    if monster.hp <= 0:
        share = book.exp // 2 if priest.hp > 0 and priest.x >= 0 else 0
        knight.exp, priest.exp = knight.exp + (share or book.exp), priest.exp + share
        turn_on(hunt, monster, NONE, False)
        monster.hp, monster.ready_at = 0, hunt.now + book.respawn


@part
def maul(hunt: HuntState, book: HuntTables, monster: Monster) -> None:
    """One blow of a monster. Each attacker beyond the second costs its victim a share of flee and defence."""
    victim = victim_of(hunt, monster)
    monster.ready_at = after(monster.ready_at, hunt.now, book.attack_ms)
    victim.aggressives += 0 if monster.has_swung else 1
    monster.has_swung, victim.sitting = True, False
    crowd, vit = max(victim.aggressives - 2, 0), vitality(victim)
    if not _lands(hunt, book.hit, (LEVEL + agility(victim)) * max(10 - crowd, 0) // 10):
        return
    kept = max(20 - crowd, 0)
    hard = (22 if victim.is_knight else 18) * kept // 20
    soft = (vit // 2 + below(hunt, vit * (vit - 15) // 150)) * (20 + victim.levels[ActionCode.ANGELUS.value]) // 20
    damage = book.least_attack + below(hunt, book.most_attack - book.least_attack + 1)
    damage = max(damage * (100 - hard) // 100 - soft * kept // 20, 1)
    if victim.levels[ActionCode.KYRIE.value]:
        absorbed = min(damage, victim.shield)
        damage, victim.shield, victim.shield_hits = damage - absorbed, victim.shield - absorbed, victim.shield_hits - 1
        if victim.shield == 0 or victim.shield_hits == 0:
            victim.levels[ActionCode.KYRIE.value] = 0
    if damage:
        _wound(hunt, hunt.pairs[monster.foe], victim, damage)


@inline
def _wound(hunt: HuntState, pair: Pair, victim: Player, damage: int) -> None:
    victim.damage_suffered += min(damage, victim.hp)
    victim.hp = max(victim.hp - damage, 0)
    if not victim.is_knight and pair.casting.act != NONE:  # a hit breaks a cast
        pair.casting.act, victim.ready_at = NONE, hunt.now
    if victim.hp == 0:
        victim.deaths, victim.ready_at, victim.resting = victim.deaths + 1, hunt.now + _RESPAWN_MS, False
        clear_statuses(victim)
        for index in range(hunt.monster_count):
            monster = hunt.monsters[index]
            if monster.foe != NONE and victim_of(hunt, monster).hp == 0:
                turn_on(hunt, monster, NONE, False)
