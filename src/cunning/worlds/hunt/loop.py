"""Kernels: a period, tick after tick, and the priests' deciding in it. A single step is the same loop."""

from cunning.agent.learning.reward_models import RewardLearning, close_model, due_model, note_action
from cunning.base.kernel.jit import inline, jit, part
from cunning.base.kernel.random import seed_stream
from cunning.base.kernel.records import Array
from cunning.mind.tables import NONE
from cunning.worlds.compiled.coordinator import open_post
from cunning.worlds.compiled.q_tables import learns
from cunning.worlds.compiled.turn import KEEP_GOING, BrainState, reward_learning_of, take_turn
from cunning.worlds.hunt.knights import knight_acts, watch_knight
from cunning.worlds.hunt.manifest import SKILL_COUNT, ActionCode
from cunning.worlds.hunt.monsters import monster_acts, somewhere
from cunning.worlds.hunt.players import most_hp, most_sp, recover, walk
from cunning.worlds.hunt.senses import bar, find_foes, observe
from cunning.worlds.hunt.skills import begin_cast, finish_cast, why_immune, why_unusable
from cunning.worlds.hunt.state import (
    FIRST_MONSTER_ROW,
    KNIGHT_ROW,
    TICK,
    ActionWiring,
    HuntState,
    HuntTables,
    Pair,
    Player,
    Wiring,
)

_THINK_MS, _ORDERS_MS, _UPKEEP_MS = 200, 1000, 500
_LONG_AGO = -1_000_000_000


@part
def _enter(player: Player, x: int, y: int) -> None:
    player.x, player.y, player.hp, player.sp = x, y, most_hp(player), most_sp(player)
    for skill in range(SKILL_COUNT):
        player.cast_on_at[skill] = _LONG_AGO


@part
def _begin(hunt: HuntState, book: HuntTables, seed: int) -> None:
    """From a blank state, in which the monsters have yet to spawn."""
    seed_stream(hunt.rolls, seed, 0)
    seed_stream(hunt.places, seed, 1)
    for index in range(hunt.pair_count):
        pair, x, y = hunt.pairs[index], somewhere(hunt, book.side), somewhere(hunt, book.side)
        pair.knight.is_knight = pair.memory.kept = True
        pair.quarry = pair.casting.act = pair.memory.behavior = NONE
        pair.gemstones, pair.crowd = book.gemstones, 1.0
        _enter(pair.knight, x, y)
        _enter(pair.priest, x + (1 if x == 0 else -1), y)
        seed_stream(pair.memory.stream, seed, 2 + index)
        open_post(pair.post, seed, index)
    for index in range(hunt.monster_count):
        hunt.monsters[index].foe = hunt.monsters[index].hunter = NONE


@part
def _step(book: HuntTables, priest: Player, dx: int, dy: int, now: int) -> None:
    dx = 0 if (dx < 0 and priest.x <= -book.road) or (dx > 0 and priest.x >= book.side - 1) else dx
    dy = 0 if (dy < 0 and priest.y <= 0) or (dy > 0 and priest.y >= book.side - 1) else dy
    if dx or dy:
        walk(priest, dx, dy, now)


@part
def _carry_out(hunt: HuntState, book: HuntTables, pair: Pair, deed: ActionWiring, row: int) -> None:
    """A cast interrupts resting and following, and ends neither."""
    priest, now = pair.priest, hunt.now
    hunt.action_uses[deed.act] += 1 if pair.side == 0 else 0
    pair.busy_at = pair.busy_at if deed.act == ActionCode.SIT else now
    if deed.act < SKILL_COUNT:
        begin_cast(book, pair, deed, row, now)
        if priest.ready_at <= now:
            finish_cast(book, pair, now)
        return
    priest.resting, pair.following = deed.act == ActionCode.REST, deed.act == ActionCode.FOLLOW
    if deed.act == ActionCode.SIT or priest.resting:
        priest.sitting = priest.aggressives == 0
        return
    dx, dy = (pair.knight.x - priest.x, pair.knight.y - priest.y) if row == KNIGHT_ROW else (0, 0)
    if row >= FIRST_MONSTER_ROW:
        monster = hunt.monsters[hunt.seen[row - FIRST_MONSTER_ROW]]
        dx, dy = monster.x - priest.x, monster.y - priest.y
    if not pair.following:
        _step(book, priest, -dx if dx or dy else 1, -dy, now)
    elif max(abs(dx), abs(dy)) > 1:  # nobody can stop on another's cell
        _step(book, priest, dx, dy, now)


@part
def _obey(hunt: HuntState, book: HuntTables, index: int) -> None:
    pair = hunt.pairs[index]
    deed, row = pair.command, pair.command_row
    is_there = row < FIRST_MONSTER_ROW + find_foes(hunt, index)
    if deed.act != NONE and is_there and not (why_unusable(book, pair, deed, hunt.now) or why_immune(pair, deed, row)):
        _carry_out(hunt, book, pair, deed, row)
    else:
        pair.priest.resting = pair.following = False
        _step(book, pair.priest, pair.command_x, pair.command_y, hunt.now)


@inline
def _tally(pair: Pair, totals: Array[float]) -> None:
    totals[0], totals[1], totals[3] = pair.priest.exp, pair.healing_done, pair.sp_spent
    totals[2] = pair.priest.damage_suffered + pair.knight.damage_suffered


@part
def _learn(pair: Pair, reward_learning: RewardLearning, now: float, everything: bool, weights: Array[float]) -> None:
    tracker = reward_learning.trackers[pair.tracker]
    _tally(pair, tracker.totals)
    for _ in range(tracker.model_count):
        due = due_model(tracker, now, everything)
        if due != NONE:
            close_model(reward_learning, tracker, due, now, weights)


@inline
def _decide(
    hunt: HuntState, book: HuntTables, brain_state: BrainState[Wiring], reward_learning: RewardLearning, index: int
) -> None:
    """Each priest has a coordinator of its own, which goes first, once a second."""
    pair, choice, seconds = hunt.pairs[index], brain_state.registers[0].choice, hunt.now / 1000
    for turn in range(0 if pair.post.brain != NONE and pair.orders_at <= hunt.now else 1, 2):
        brain, memory = (pair.brain, pair.memory) if turn else (pair.post.brain, pair.post.memory)
        foes = find_foes(hunt, index) if brain_state.wiring.sees_monsters[brain] else 0
        observe(hunt, book, pair, foes, brain_state.wiring.probes[brain], brain_state.frame)
        bar(book, pair, hunt.now, brain_state.wiring.deeds[brain], brain_state.frame)
        memory.now = seconds
        if learns(brain_state.q_tables, pair.side, memory):
            _tally(pair, memory.totals)
        take_turn(brain_state, index, pair.side, pair.post, not turn, brain, memory)
        if not turn:
            pair.orders_at = hunt.now + _ORDERS_MS
    if 0 <= pair.tracker < len(reward_learning.trackers):
        _learn(pair, reward_learning, seconds, False, brain_state.weights)
        if choice.rule != NONE:
            ends = seconds + reward_learning.parameters.longest_effect
            note_action(reward_learning.trackers[pair.tracker], choice.rule, choice.row, seconds, ends)
    if choice.rule == NONE:
        pair.priest.resting = pair.following = False
    else:
        brain_state.uses[brain_state.tables.rules[choice.rule].weight] += 1
        _carry_out(hunt, book, pair, brain_state.wiring.deeds[pair.brain, choice.action], choice.row)


@part
def _keep_up(hunt: HuntState, book: HuntTables) -> None:
    for index in range(hunt.pair_count):
        pair = hunt.pairs[index]
        pair.style = (index // 2 + hunt.now // book.style_ms) % book.style_count  # alike for both sides
        watch_knight(pair, hunt.now, _UPKEEP_MS)
        for player in (pair.knight, pair.priest):
            if player.hp > 0:
                recover(player, hunt.now, _UPKEEP_MS)
            elif player.ready_at <= hunt.now:
                player.hp, player.x, player.y, pair.is_roaming = 1, -book.road, book.side // 2, False


@jit
def advance(
    states: Array[HuntState],
    books: Array[HuntTables],
    brain_state: BrainState[Wiring],
    seed: int,
    ticks: int,
) -> None:
    """With a seed, a period begins first. Records are arrays of one, which Numba takes far faster from Python."""
    hunt, book, reward_learning = states[0], books[0], reward_learning_of(brain_state)
    if seed != KEEP_GOING:
        _begin(hunt, book, seed)
    for now in range(hunt.now, min(hunt.now + ticks * TICK, book.period), TICK):
        if now % _UPKEEP_MS == 0:
            _keep_up(hunt, book)
        for index in range(hunt.monster_count):
            if hunt.monsters[index].ready_at <= now:
                monster_acts(hunt, book, hunt.monsters[index])
        for index in range(hunt.pair_count):
            pair = hunt.pairs[index]
            if pair.knight.ready_at <= now and pair.knight.hp > 0:
                knight_acts(hunt, book, index)
            if pair.priest.ready_at > now or pair.priest.hp == 0:
                continue
            if pair.casting.act != NONE:
                finish_cast(book, pair, now)
            elif pair.driven:
                _obey(hunt, book, index)
            elif pair.brain != NONE:
                _decide(hunt, book, brain_state, reward_learning, index)
                pair.priest.ready_at = pair.priest.ready_at if pair.priest.ready_at > now else now + _THINK_MS
        hunt.now += TICK
    for index in range(hunt.pair_count if hunt.now >= book.period else 0):
        if 0 <= hunt.pairs[index].tracker < len(reward_learning.trackers):
            _learn(hunt.pairs[index], reward_learning, hunt.now / 1000, True, brain_state.weights)
