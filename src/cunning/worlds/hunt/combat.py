"""Kernels: attacks, deaths and EXP."""

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.random import uniform
from cunning.mind.tables import NONE
from cunning.worlds.compiled.deaths import interrupt_sequence, lose_target
from cunning.worlds.hunt.manifest import ActionCode
from cunning.worlds.hunt.players import (
    CLAYMORE_ATTACK,
    KNIGHT_LUK,
    KNIGHT_STR,
    LEVEL,
    agility,
    clear_statuses,
    dexterity,
    next_ready_at,
    vitality,
)
from cunning.worlds.hunt.state import KNIGHT_ROW, HuntState, HuntTables, Monster, Pair, Player

_RESPAWN_MS = 4000  # OpenKore's stock wait
_MASTERY = 40  # of the two-handed sword, at level 10


@part
def roll_below(hunt: HuntState, limit: int) -> int:
    return int(uniform(hunt.rolls) * limit)


@inline
def _roll_hit(hunt: HuntState, hit: int, flee: int) -> bool:
    return roll_below(hunt, 100) < min(max(80 + hit - flee, 5), 100)


@inline
def victim_of(hunt: HuntState, monster: Monster) -> Player:
    pair = hunt.pairs[monster.target_pair]
    return pair.knight if monster.targets_knight else pair.priest


@part
def set_target(hunt: HuntState, monster: Monster, target_pair: int, knight: bool) -> None:
    """Aim the monster at that pair's knight or priest. With NONE, any knight may attack it again."""
    if monster.target_pair == target_pair and monster.targets_knight == knight:
        return
    if monster.has_attacked:
        victim_of(hunt, monster).aggressives -= 1
    monster.target_pair, monster.targets_knight, monster.has_attacked = target_pair, knight, False
    if target_pair == NONE:
        monster.tagged_by = NONE


@part
def knight_attack(hunt: HuntState, tables: HuntTables, index: int, monster: Monster) -> None:
    """The priest gets half of the EXP if it lives, and is in the field."""
    pair = hunt.pairs[index]
    knight, priest, dex = pair.knight, pair.priest, dexterity(pair.knight)
    knight.sitting = False
    knight.ready_at = next_ready_at(knight.ready_at, hunt.now, 2 * (550 - 550 * (4 * agility(knight) + dex) // 1000))
    set_target(hunt, monster, index, True)
    monster.tagged_by = index
    if not _roll_hit(hunt, LEVEL + dex, tables.flee):
        return
    strength = KNIGHT_STR + knight.levels[ActionCode.BLESSING.value]
    max_attack = CLAYMORE_ATTACK + 5 * knight.levels[ActionCode.IMPOSITIO.value]
    min_attack = min(dex * 14 // 10, max_attack)
    weapon = (min_attack + roll_below(hunt, max_attack - min_attack + 1)) * (100 if tables.large else 75) // 100
    damage = strength + (strength // 10) * (strength // 10) + dex // 5 + KNIGHT_LUK // 5 + weapon
    soft_defence = tables.vit + roll_below(hunt, (tables.vit // 20) * (tables.vit // 20))
    damage = damage * (100 - tables.defence) // 100 - soft_defence
    monster.hp -= max(damage, 1) + _MASTERY
    if monster.hp <= 0:
        share = tables.exp // 2 if priest.hp > 0 and priest.x >= 0 else 0
        knight.exp, priest.exp = knight.exp + (share or tables.exp), priest.exp + share
        set_target(hunt, monster, NONE, False)
        monster.hp, monster.ready_at = 0, hunt.now + tables.respawn


@part
def monster_attack(hunt: HuntState, tables: HuntTables, monster: Monster) -> None:
    """Each attacker beyond the second costs its victim a share of flee and defence."""
    victim = victim_of(hunt, monster)
    monster.ready_at = next_ready_at(monster.ready_at, hunt.now, tables.attack_ms)
    victim.aggressives += 0 if monster.has_attacked else 1
    monster.has_attacked, victim.sitting = True, False
    crowd, vit = max(victim.aggressives - 2, 0), vitality(victim)
    if not _roll_hit(hunt, tables.hit, (LEVEL + agility(victim)) * max(10 - crowd, 0) // 10):
        return
    kept = max(20 - crowd, 0)
    hard = (22 if victim.is_knight else 18) * kept // 20
    soft = (vit // 2 + roll_below(hunt, vit * (vit - 15) // 150)) * (20 + victim.levels[ActionCode.ANGELUS.value]) // 20
    damage = tables.min_attack + roll_below(hunt, tables.max_attack - tables.min_attack + 1)
    damage = max(damage * (100 - hard) // 100 - soft * kept // 20, 1)
    if victim.levels[ActionCode.KYRIE.value]:
        absorbed = min(damage, victim.shield)
        damage -= absorbed
        victim.shield, victim.shield_hits = victim.shield - absorbed, victim.shield_hits - 1
        if victim.shield == 0 or victim.shield_hits == 0:
            victim.levels[ActionCode.KYRIE.value] = 0
    if damage:
        _apply_damage(hunt, hunt.pairs[monster.target_pair], victim, damage)


@inline
def _apply_damage(hunt: HuntState, pair: Pair, victim: Player, damage: int) -> None:
    victim.damage_suffered += min(damage, victim.hp)
    victim.hp = max(victim.hp - damage, 0)
    if not victim.is_knight and pair.casting.code != NONE:  # a hit breaks a cast
        pair.casting.code, victim.ready_at = NONE, hunt.now
    if victim.hp == 0:
        victim.deaths, victim.ready_at, victim.resting = victim.deaths + 1, hunt.now + _RESPAWN_MS, False
        clear_statuses(victim)
        if victim.is_knight:
            lose_target(pair.memory, KNIGHT_ROW)
            lose_target(pair.coordinator.memory, KNIGHT_ROW)
        else:
            interrupt_sequence(pair.memory)
        for index in range(hunt.monster_count):
            monster = hunt.monsters[index]
            if monster.target_pair != NONE and victim_of(hunt, monster).hp == 0:
                set_target(hunt, monster, NONE, False)
