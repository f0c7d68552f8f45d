"""Kernels: what a priest sees: itself, its knight, and the monsters that are after either."""

from cunning.base.kernel.jit import inline, part
from cunning.base.kernel.records import Array
from cunning.mind.tables import NONE, SELF, Frame
from cunning.worlds.hunt.manifest import SenseCode
from cunning.worlds.hunt.players import cells_between, most_hp, most_sp
from cunning.worlds.hunt.skills import why_immune, why_unusable
from cunning.worlds.hunt.state import (
    ENEMY,
    FIRST_MONSTER_ROW,
    FRIEND,
    KNIGHT_ROW,
    MAX_SEEN,
    PRIEST_ROW,
    ActionWiring,
    HuntState,
    HuntTables,
    Monster,
    Pair,
    Player,
)


@inline
def _flag(holds: bool) -> float:
    return 1.0 if holds else 0.0


@inline
def player_sense(book: HuntTables, pair: Pair, player: Player, probe: int, now: int) -> float:
    if probe >= SenseCode.SINCE:
        return (now - player.cast_on_at[probe - SenseCode.SINCE.value]) / 1000
    if probe >= SenseCode.STATUS:
        return _flag(player.levels[probe - SenseCode.STATUS.value] > 0)
    if probe == SenseCode.DISTANCE:
        return float(cells_between(pair.priest, player.x, player.y))
    if probe == SenseCode.HEALTH:
        return 100 * player.hp / most_hp(player)
    if probe == SenseCode.HP:
        return float(player.hp)
    if probe == SenseCode.MANA:
        return 100 * player.sp / most_sp(player)
    if probe == SenseCode.SP:
        return float(player.sp)
    if probe == SenseCode.DELTA_HP:
        return float(player.hp - most_hp(player))
    if probe == SenseCode.AGGRESSIVES:
        return float(player.aggressives)
    if probe == SenseCode.PARTY_AGGRESSIVES:
        return float(pair.priest.aggressives + pair.knight.aggressives)
    if probe == SenseCode.SITTING:
        return _flag(player.sitting)
    if probe == SenseCode.DEAD:
        return _flag(player.hp == 0)
    if probe == SenseCode.IN_TOWN:
        return _flag(player.x < 0)
    if probe == SenseCode.RESTING:
        return _flag(player.resting)
    if probe == SenseCode.FOLLOWING:
        return _flag(pair.following)
    if probe == SenseCode.IDLE:
        return (now - pair.busy_at) / 1000
    if probe == SenseCode.GEMSTONES:
        return float(pair.gemstones)
    if probe == SenseCode.TOLD:
        return float(book.styles[pair.style].label if book.told else 0)
    return pair.crowd if probe == SenseCode.CROWD else pair.walking if probe == SenseCode.WALKING else pair.seated


@inline
def monster_sense(book: HuntTables, pair: Pair, monster: Monster, probe: int) -> float:
    if probe == SenseCode.DISTANCE:
        return float(cells_between(pair.priest, monster.x, monster.y))
    return 100 * monster.hp / book.monster_hp if probe == SenseCode.HEALTH else float(monster.hp)


@part
def find_foes(hunt: HuntState, index: int) -> int:
    """Lists them in `hunt.seen`, and returns how many they are."""
    count = 0
    for number in range(hunt.monster_count):
        if hunt.monsters[number].foe == index and count < MAX_SEEN:
            hunt.seen[count] = number
            count += 1
    return count


@part
def observe(hunt: HuntState, book: HuntTables, pair: Pair, foes: int, probes: Array[int], frame: Frame) -> None:
    frame.counts[SELF], frame.counts[FRIEND], frame.counts[ENEMY] = 1, 1, foes
    frame.members[SELF, 0], frame.members[FRIEND, 0] = PRIEST_ROW, KNIGHT_ROW
    for position in range(foes):
        frame.members[ENEMY, position] = FIRST_MONSTER_ROW + position
    for column in range(len(probes)):
        probe = probes[column]
        if probe == NONE:
            continue
        for row in range(FIRST_MONSTER_ROW):
            player = pair.knight if row == KNIGHT_ROW else pair.priest
            frame.values[row, column] = player_sense(book, pair, player, probe, hunt.now)
        for position in range(foes):
            monster = hunt.monsters[hunt.seen[position]]
            frame.values[FIRST_MONSTER_ROW + position, column] = monster_sense(book, pair, monster, probe)


@part
def bar(book: HuntTables, pair: Pair, now: int, deeds: Array[ActionWiring], frame: Frame) -> None:
    for action in range(len(deeds)):
        deed = deeds[action]
        reason = frame.barred[0, action] = 0 if deed.act == NONE else why_unusable(book, pair, deed, now)
        for row in range(0 if reason else FIRST_MONSTER_ROW + frame.counts[ENEMY]):
            frame.barred[1 + row, action] = 0 if deed.act == NONE else why_immune(pair, deed, row)
