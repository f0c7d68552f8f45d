"""Kernels: from the bodies of a battle to its pilots' controls. The simulation and the real engine both call this."""

from cunning.agent.learning.reward_models import RewardLearning, close_model, due_model, note_action
from cunning.base.kernel.jit import inline, jit, part
from cunning.base.kernel.random import seed_stream
from cunning.base.kernel.records import Array
from cunning.mind.tables import NONE, SELF, Memory
from cunning.worlds.compiled.coordinator import open_post
from cunning.worlds.compiled.q_tables import learns
from cunning.worlds.compiled.turn import BrainState, reward_learning_of, take_turn
from cunning.worlds.shooter.aim import aim, take_up
from cunning.worlds.shooter.arsenal import FIRST_HEALTH, WEAPON_COUNT, Weapon
from cunning.worlds.shooter.manifest import MEASURES, Move, WeaponAction
from cunning.worlds.shooter.moves import set_goal, steer
from cunning.worlds.shooter.nav_graph import NavGraph
from cunning.worlds.shooter.perception import feel, reckon, watch
from cunning.worlds.shooter.senses import rounds, take_readings
from cunning.worlds.shooter.state import DECISION, ENEMY, FRIEND, GLIMPSES, LONG_AGO, Battle, Pilot, Wiring

_MEASURE_COUNT = len(MEASURES)


@jit
def brief(battles: Array[Battle], seed: int) -> None:
    """Pilots that are blank but for their brains. Each side needs a body."""
    battle = battles[0]
    for side in range(2):
        open_post(battle.posts[side], seed, side)
    for index in range(battle.count):
        pilot = battle.pilots[index]
        seed_stream(pilot.memory.stream, seed, 100 + index)
        seed_stream(pilot.chance, seed, 200 + index)
        pilot.memory.kept, pilot.memory.behavior, pilot.circling = True, NONE, 1.0
        pilot.contact.spot = pilot.goal = pilot.link = pilot.wanted = NONE
        pilot.contact.weapon = pilot.controls.weapon = pilot.last_fired = Weapon.MACHINEGUN
        pilot.seen_at = pilot.hurt_at = LONG_AGO
        for slot in range(GLIMPSES):
            pilot.glimpses[slot].who = NONE
        for other in range(battle.count - 1, -1, -1):
            pilot.guessed_health[other] = FIRST_HEALTH
            pilot.contact.who = other if battle.bodies[other].side != battle.bodies[index].side else pilot.contact.who


@inline
def _fill_frame(battle: Battle, brain_state: BrainState[Wiring], index: int, brain: int, leads: bool) -> None:
    frame, body, target = brain_state.frame, battle.bodies[index], battle.pilots[index].contact.who
    frame.members[SELF, 0], frame.members[ENEMY, 0] = index, target
    frame.counts[SELF], frame.counts[ENEMY], frame.counts[FRIEND] = 1, 1, 0
    for row in range(battle.count):
        is_friend = battle.bodies[row].side == body.side and battle.bodies[row].alive
        if is_friend and (row != index or leads):
            frame.members[FRIEND, frame.counts[FRIEND]] = row
            frame.counts[FRIEND] += 1
        for column in range(len(brain_state.wiring.probes[brain]) if is_friend or row == target else 0):
            if brain_state.wiring.probes[brain, column] != NONE:
                frame.values[row, column] = battle.readings[row, brain_state.wiring.probes[brain, column]]
    for action in range(len(brain_state.wiring.deeds[brain])):
        hands = brain_state.wiring.deeds[brain, action].hands
        frame.barred[0, action] = WeaponAction.IDLE < hands < WEAPON_COUNT and not rounds(body, hands)


@inline
def _leads(battle: Battle, index: int) -> bool:
    """Of one that lives: it is its team's first member, or by succession the first that lives."""
    side = battle.bodies[index].side
    for earlier in range(index):
        if battle.bodies[earlier].side == side and (battle.bodies[earlier].alive or not battle.posts[side].succession):
            return False
    return battle.posts[side].brain != NONE


@inline
def _tally(battle: Battle, own: int, leads: bool, memory: Memory) -> None:
    """A coordinator's measures are its whole team's."""
    for measure in range(_MEASURE_COUNT):
        memory.totals[measure] = 0.0
        for index in range(0 if leads else own, battle.count if leads else own + 1):
            memory.totals[measure] += battle.pilots[index].totals[measure] if battle.bodies[index].side == 0 else 0.0


@part
def _practise(pilot: Pilot, reward_learning: RewardLearning, rule: int, now: float, weights: Array[float]) -> None:
    tracker = reward_learning.trackers[pilot.tracker]
    for measure in range(_MEASURE_COUNT):
        tracker.totals[measure] = pilot.totals[measure]
    for _ in range(tracker.model_count):
        due = due_model(tracker, now, False)
        if due != NONE:
            close_model(reward_learning, tracker, due, now, weights)
    if rule != NONE:
        note_action(tracker, rule, pilot.contact.who, now, now + 1.0)


@inline
def _decide(battle: Battle, brain_state: BrainState[Wiring], index: int) -> None:
    """A leader decides for its team first."""
    pilot, side = battle.pilots[index], battle.bodies[index].side
    post, choice = battle.posts[side], brain_state.registers[0].choice
    for turn in range(0 if _leads(battle, index) else 1, 1 if pilot.driven else 2):
        brain, memory = (pilot.brain, pilot.memory) if turn else (post.brain, post.memory)
        _fill_frame(battle, brain_state, index, brain, not turn)
        memory.now = battle.now / 1000
        if learns(brain_state.q_tables, side, memory):
            _tally(battle, index, not turn, memory)
        take_turn(brain_state, index, side, post, not turn, brain, memory)
    if pilot.driven:
        return
    pilot.deed.move, pilot.deed.hands = Move.Stay, WeaponAction.IDLE
    if choice.rule != NONE:
        deed = brain_state.wiring.deeds[pilot.brain, choice.action]
        pilot.deed.move, pilot.deed.hands = deed.move, deed.hands
        brain_state.uses[brain_state.tables.rules[choice.rule].weight] += 1
        battle.move_uses[deed.move] += side == 0
    if 0 <= pilot.tracker < len(brain_state.trackers):
        _practise(pilot, reward_learning_of(brain_state), choice.rule, battle.now / 1000, brain_state.weights)


@inline
def _deliberate(battle: Battle, nav_graph: NavGraph, brain_state: BrainState[Wiring], index: int) -> None:
    pilot, body = battle.pilots[index], battle.bodies[index]
    reckon(battle, nav_graph, pilot, body)
    take_readings(battle, nav_graph, index)
    _decide(battle, brain_state, index)
    set_goal(nav_graph, pilot, body, battle.now)
    take_up(pilot, body)


@inline
def pilot_all(battle: Battle, nav_graph: NavGraph, brain_state: BrainState[Wiring]) -> None:
    for index in range(battle.count):
        pilot, body = battle.pilots[index], battle.bodies[index]
        if pilot.brain == NONE and not pilot.driven:
            continue
        feel(battle, pilot, body)
        watch(battle, index)
        if not body.alive:
            pilot.controls.fires, pilot.controls.weapon, pilot.goal = False, Weapon.MACHINEGUN, NONE
            continue
        if battle.now % DECISION == 0:
            _deliberate(battle, nav_graph, brain_state, index)
        steer(nav_graph, pilot, body, battle.now)
        aim(pilot, body, battle.now)


@jit
def pilot_tick(battles: Array[Battle], nav_graph: NavGraph, brain_state: BrainState[Wiring]) -> None:
    """For a battle whose bodies another game moves."""
    pilot_all(battles[0], nav_graph, brain_state)
