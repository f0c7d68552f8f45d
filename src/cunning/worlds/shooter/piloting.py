"""Kernels: from the bodies of a battle to its pilots' controls. The simulation and the real engine both call this."""

from cunning.agent.learning.reward_models import RewardLearning, close_model, due_model, note_action
from cunning.base.kernel.jit import inline, jit, part
from cunning.base.kernel.random import seed_stream
from cunning.base.kernel.records import Array
from cunning.mind.tables import NONE, SELF, Memory
from cunning.worlds.compiled.coordinator import open_post
from cunning.worlds.compiled.q_tables import learns
from cunning.worlds.compiled.turn import BrainState, practice_of, take_turn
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
def _fill_frame(battle: Battle, minds: BrainState[Wiring], index: int, brain: int, leads: bool) -> None:
    frame, body, target = minds.frame, battle.bodies[index], battle.pilots[index].contact.who
    frame.members[SELF, 0], frame.members[ENEMY, 0] = index, target
    frame.counts[SELF], frame.counts[ENEMY], frame.counts[FRIEND] = 1, 1, 0
    for row in range(battle.count):
        is_friend = battle.bodies[row].side == body.side and battle.bodies[row].alive
        if is_friend and (row != index or leads):
            frame.members[FRIEND, frame.counts[FRIEND]] = row
            frame.counts[FRIEND] += 1
        for column in range(len(minds.wiring.probes[brain]) if is_friend or row == target else 0):
            if minds.wiring.probes[brain, column] != NONE:
                frame.values[row, column] = battle.readings[row, minds.wiring.probes[brain, column]]
    for action in range(len(minds.wiring.deeds[brain])):
        hands = minds.wiring.deeds[brain, action].hands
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
def _practise(pilot: Pilot, practice: RewardLearning, rule: int, now: float, weights: Array[float]) -> None:
    pupil = practice.pupils[pilot.pupil]
    for measure in range(_MEASURE_COUNT):
        pupil.totals[measure] = pilot.totals[measure]
    for _ in range(pupil.model_count):
        due = due_model(pupil, now, False)
        if due != NONE:
            close_model(practice, pupil, due, now, weights)
    if rule != NONE:
        note_action(pupil, rule, pilot.contact.who, now, now + 1.0)


@inline
def _decide(battle: Battle, minds: BrainState[Wiring], index: int) -> None:
    """A leader decides for its team first."""
    pilot, side = battle.pilots[index], battle.bodies[index].side
    post, choice = battle.posts[side], minds.registers[0].choice
    for turn in range(0 if _leads(battle, index) else 1, 1 if pilot.driven else 2):
        brain, memory = (pilot.brain, pilot.memory) if turn else (post.brain, post.memory)
        _fill_frame(battle, minds, index, brain, not turn)
        memory.now = battle.now / 1000
        if learns(minds.recall, side, memory):
            _tally(battle, index, not turn, memory)
        take_turn(minds, index, side, post, not turn, brain, memory)
    if pilot.driven:
        return
    pilot.deed.move, pilot.deed.hands = Move.Stay, WeaponAction.IDLE
    if choice.rule != NONE:
        deed = minds.wiring.deeds[pilot.brain, choice.action]
        pilot.deed.move, pilot.deed.hands = deed.move, deed.hands
        minds.uses[minds.tables.rules[choice.rule].weight] += 1
        battle.move_uses[deed.move] += side == 0
    if 0 <= pilot.pupil < len(minds.pupils):
        _practise(pilot, practice_of(minds), choice.rule, battle.now / 1000, minds.weights)


@inline
def _deliberate(battle: Battle, chart: NavGraph, minds: BrainState[Wiring], index: int) -> None:
    pilot, body = battle.pilots[index], battle.bodies[index]
    reckon(battle, chart, pilot, body)
    take_readings(battle, chart, index)
    _decide(battle, minds, index)
    set_goal(chart, pilot, body, battle.now)
    take_up(pilot, body)


@inline
def pilot_all(battle: Battle, chart: NavGraph, minds: BrainState[Wiring]) -> None:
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
            _deliberate(battle, chart, minds, index)
        steer(chart, pilot, body, battle.now)
        aim(pilot, body, battle.now)


@jit
def pilot_tick(battles: Array[Battle], chart: NavGraph, minds: BrainState[Wiring]) -> None:
    """For a battle whose bodies another game moves."""
    pilot_all(battles[0], chart, minds)
