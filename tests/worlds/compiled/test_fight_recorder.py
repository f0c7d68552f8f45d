from contextlib import closing

import numpy as np
import pytest

from cunning.agent.recording.file import read_replay, replay_bytes
from cunning.agent.recording.logs import combat_log
from cunning.agent.recording.recorded_decision import RecordedDecisions
from cunning.agent.recording.rewards import reward_log
from cunning.agent.recording.why_not import StopReason, actions_of, why_not
from cunning.inspector.field.potential import force_at
from cunning.lab.match.executor import seeding_of
from cunning.mind.tables import NONE
from cunning.worlds.catalog import find_contest, stock_teams
from cunning.worlds.compiled.recorder import FightRecorder
from cunning.worlds.contract import Command

DRAW = seeding_of(3, "match", 1)


def matchup_of(*names, map_name=None):
    teams, world = find_contest(names, map_name)
    return world.matchup(*teams)


@pytest.fixture
def short_hunt(write):
    ground = find_contest(["hunt/manual"])[1].ground
    return str(write("short.toml", ground.model_copy(update={"minutes": 1}).as_toml()))


CONTESTS = [
    ("arena/coordinated", "arena/published", "pillars"),
    ("arena/scripted", "arena/random", None),
    ("brawl/coordinated", "brawl/controller", None),
    ("hunt/manual", "hunt/rules", "short"),
    ("shooter/trained", "shooter/fsm", None),
]


@pytest.mark.parametrize(("first", "second", "map_name"), CONTESTS)
def test_a_recorded_fight_is_the_same_fight_and_its_file_explains_each_choice(
    first, second, map_name, short_hunt, write
):
    with closing(matchup_of(first, second, map_name=short_hunt if map_name == "short" else map_name)) as matchup:
        recorder, played = FightRecorder(matchup, DRAW), matchup.play(DRAW)
        recording = read_replay(write("fight.replay", replay_bytes(recorder.finish())))
    seen = recorder.result
    assert (seen.outcome, seen.seconds, seen.measures) == (played.outcome, played.seconds, played.measures)
    assert seen.action_uses == played.action_uses
    assert recording.header == recorder.recording.header
    recorded, decisions = RecordedDecisions(recording), recording.decisions.rows
    for record in decisions[np.random.default_rng(0).permutation(len(decisions))[:60]]:
        decision = recorded.at(int(record["member"]), int(record["frame"]), bool(record["as_coordinator"]))
        chosen = [(s.index, s.best.row) for s in decision.rule_outcomes if s.verdict == "chosen"]
        assert chosen == ([] if decision.options or decision.rule == NONE else [(decision.rule, decision.row)])
        for name in actions_of(decision)[:: 1 if record["frame"] % 8 == 0 else 9]:
            answer = why_not(decision, name)
            was_chosen = decision.action is not None and decision.action.name.key == name.casefold()
            assert answer.headline.startswith("It did choose") == was_chosen
            assert "None" not in answer.headline + "".join(route.why for route in answer.routes)
    assert any(entry.kind == "act" for entry in combat_log(recording, 0, recording.last_frame))


def test_every_stock_brain_can_be_read_back_from_a_recording():
    for name in stock_teams():
        recorder = FightRecorder(matchup_of(name, name), DRAW)
        counts = {len(snapshot.model().rules) for snapshot in recorder.recording.header.snapshots}
        assert counts == {len(brain.rules) for brain in recorder.frame_writer.matchup.lineup.teams[0].brains}


@pytest.fixture(scope="module")
def expert_fight():
    return FightRecorder(matchup_of("arena/expert", "arena/scripted"), DRAW).finish()


def test_going_back_and_playing_on_gives_the_same_fight(expert_fight):
    recorder = FightRecorder(matchup_of("arena/expert", "arena/scripted"), DRAW)
    for _ in range(250):
        recorder.step()
    recorder.rewind(230)
    recorder.swap_brains(matchup_of("arena/expert", "arena/scripted"))
    recorder.step({0: Command(heading=(1, 0))})
    recorder.rewind(210)
    assert recorder.finish().poses.rows.tobytes() == expert_fight.poses.rows.tobytes()


def test_a_brain_swapped_in_mid_fight_decides_from_then_on(expert_fight):
    recorder = FightRecorder(matchup_of("arena/expert", "arena/scripted"), DRAW)
    for _ in range(50):
        recorder.step()
    recorder.swap_brains(matchup_of("arena/random", "arena/scripted"))
    recorder.step()
    recorded, before = RecordedDecisions(recorder.recording), RecordedDecisions(expert_fight).at(0, 49)
    assert recorded.at(0, 49).snapshot == before.snapshot != recorded.at(0, 50).snapshot
    assert recorder.recording.poses.at(50).tobytes() == expert_fight.poses.at(50).tobytes()


def test_the_arrows_show_the_way_that_the_character_is_drawn():
    recorder = FightRecorder(matchup_of("arena/expert", "arena/scripted"), DRAW)
    for frame in range(150):
        recorder.step()
        if frame % 30 == 29:
            pose, intent = (
                recorder.recording.poses.at(frame)[0],
                recorder.frame_writer.fight.state["units"]["intent"][0],
            )
            (pull,) = force_at(RecordedDecisions(recorder.recording).at(0, frame), np.array([[pose["x"], pose["y"]]]))
            assert pull == pytest.approx([intent["heading_x"], intent["heading_y"]], rel=0.05, abs=0.2)
    assert np.hypot(*pull) > 0.5


def test_the_logs_account_for_the_fight(expert_fight):
    last, poses = expert_fight.last_frame, expert_fight.poses.at(expert_fight.last_frame)
    fallen = int(np.flatnonzero(poses["health"] == 0)[0])
    entries = list(combat_log(expert_fight, fallen, last))
    assert [entry.text for entry in entries if entry.kind == "death"] == ["Falls"]
    assert [entry.frame for entry in entries] == sorted((entry.frame for entry in entries), reverse=True)
    earnings = list(reward_log(expert_fight, RecordedDecisions(expert_fight), 0, last))
    assert any(earning.reward and " on " in earning.purpose and earning.terms for earning in earnings)


def test_why_not_names_the_world_s_reason(expert_fight):
    recorded = RecordedDecisions(expert_fight)
    answers = [why_not(recorded.at(1, frame), "Kick") for frame in range(0, expert_fight.last_frame, 10)]
    answers += [why_not(decision := recorded.at(1, 200), name) for name in actions_of(recorded.at(1, 200))]
    assert decision and any(answer.headline.endswith("cannot be used now: on cooldown.") for answer in answers)
    assert {route.stop for answer in answers for route in answer.routes} >= {
        StopReason.BLOCKED,
        StopReason.OUTRANKED,
        StopReason.NO_MATCH,
    }
