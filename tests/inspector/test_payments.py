"""Rewards must show what the real learners are paid."""

import random
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import fmean
from textwrap import dedent

import pytest
from inspector.reading import SEEDING, Page, matchup_of
from inspector.steps import session_on
from skirmisher import skirmish

import cunning
from cunning.agent.learning.contract import Trial
from cunning.agent.learning.q_tables import QTables
from cunning.agent.learning.rewards import RewardSettings, new_reward_learning
from cunning.agent.recording.file import read_fights, read_replay
from cunning.agent.recording.recorded_decision import RecordedDecisions
from cunning.agent.recording.rewards import reward_log
from cunning.worlds.compiled.recorder import FightRecorder

# With this heat it chooses alike whatever it has learned, and each value is the mean of its choice's rewards.
AVERAGING = "discount 0\nrate 1 to 0 decay 1\ntemperature 1000000 to 1000000 over 1 decisions\n"
OPPONENTS = {"arena": "expert", "brawl": "random", "hunt": "manual", "shooter": "fsm"}
TABLES = {
    "arena": """
        state: Health < 50
        choose: ManaBurn[enemy], FlashHeal
        reward: 0.0001 * HealingDone - 0.0001 * DamageSuffered + outcome + 0.01 * Health[enemy] - 0.2
        hold 1 seconds""",
    "brawl": """
        state: Health < 50
        choose: KickStrong, RunAway
        reward: 0.01 * DamageDone - 0.01 * DamageSuffered + outcome + 0.01 * Health[self]""",
    "hunt": """
        state: Mana < 50
        choose: Heal, Follow[friend]
        reward: 0.001 * HealingDone - 0.001 * DamageSuffered + 0.01 * Mana[self]""",
    "shooter": """
        state: Visible[enemy]
        choose: TowardTarget, Stay
        choose hands: shoot
        reward: 0.01 * Health[self] - 0.01 * Health[enemy] + Kills - Deaths + (Visible[enemy] AND Health[self] > 50)
        hold 2 seconds""",
}
MEMBER = """\
sense Objective: KickStrong, RunAway
IF Objective IS KickStrong THEN KickStrong
ALWAYS PunchWeak WITH 0.1
"""
OWN_TABLE = """\
define weak = health < 50
state: weak
choose: hit[enemy], rest
reward: hits - 0.5 * kills + outcome + 0.01 * health[enemy] - weak
hold 2 seconds
"""
PAID = """\
IF Health > 60 THEN hit
ALWAYS RunAway WITH 0.1
behavior hit
  KickStrong
reward hit: 0.9 * DamageDone + 0.6 * NOT DamageSuffered
"""


def assert_means_are_the_table_s(recordings, saved, as_coordinator=False):
    """`saved` is the table that a real learner made of the same fight."""
    rewards = defaultdict(list)
    for recording in recordings:
        for entry in reward_log(
            recording, decisions := RecordedDecisions(recording), 0, recording.last_frame, as_coordinator
        ):
            record = recording.decisions.rows[entry.position]
            rule = decisions.rule(record["brain"], record["rule"])
            rewards[int(record["state"]), rule.columns[0]].append(entry.reward)
            assert entry.total == entry.reward
    rows = zip(saved.rows[:, 0].astype(int), saved.values.tolist(), saved.visits.tolist(), strict=True)
    learned = {
        (state, at): (n, pytest.approx(values[at]))
        for state, values, visits in rows
        for at, n in enumerate(visits)
        if n
    }
    assert {cell: (len(own), fmean(own)) for cell, own in rewards.items()} == learned != {}


@pytest.mark.parametrize(("world", "as_coordinator"), [*((world, False) for world in TABLES), ("brawl", True)])
def test_a_q_table_is_paid_what_rewards_shows(world, as_coordinator, write):
    kind = 'class = "Priest"\n' if world == "arena" else ""
    write("mine/q.brain", f"{dedent(TABLES[world])}\n{AVERAGING}")
    team = f'[[member]]\n{kind}brain = "q.brain"\n'
    if as_coordinator:
        write("mine/plain.brain", MEMBER)
        team = 'coordinator = "q.brain"\n' + '[[member]]\nbrain = "plain.brain"\n' * 5
    write("mine/team.toml", f'format = 1\nworld = "{world}"\n{team}')
    with closing(matchup_of("mine", f"{world}/{OPPONENTS[world]}")) as matchup:
        first = matchup.lineup.teams[0]
        tables = QTables(first.brains, learns=True)
        matchup.play(SEEDING, Trial(matchup.lineup.weights[: len(first.parameters)].copy(), tables=tables))
        recording = FightRecorder(matchup, SEEDING).finish()
    (table,) = tables.by_brain.values()
    assert_means_are_the_table_s([recording], table, as_coordinator)


@pytest.mark.parametrize("is_learning", [True, False])
def test_so_it_is_in_a_user_s_game(brain, is_learning):
    def play(agent):
        chance = random.Random(0)
        for turn in range(90):
            agent.decide(skirmish(health=chance.uniform(0, 100)), turn % 30)
            agent.reward(hits=chance.random(), other=1)
            if turn % 30 == 29:
                agent.finish({"outcome": -1, "hits": 100, "kills": 2})
        return agent

    learner = play(brain(OWN_TABLE + AVERAGING).agent(learn=True))
    with cunning.Recorder("game.replay") as recorder:
        recorder.watch(agent := brain(OWN_TABLE + AVERAGING).agent(learn=is_learning))
        play(agent)
    assert_means_are_the_table_s(read_fights(Path("game.replay")), learner._learned.table)
    page = Page(session_on("game.replay"))
    page.show(0, 10)
    assert "also gives it other" in page.text("Rewards", "remark") and "0.01 × 14+0.14" in page.text("Rewards", "own")


@pytest.mark.parametrize("teams", [("arena/expert", "arena/dummy"), ("brawl/paid", "brawl/random")])
def test_a_rule_is_paid_what_rewards_shows(teams, write):
    if teams[0] == "brawl/paid":
        write("brawl/paid/paid.brain", PAID)
        write("brawl/paid/team.toml", 'format = 1\nworld = "brawl"\n[[member]]\nbrain = "paid.brain"\n')
    with closing(matchup_of(*teams)) as matchup:
        team = matchup.lineup.teams[0]
        learning = new_reward_learning(
            team, matchup.reward_measures, RewardSettings(epsilon=0, first_rate=0, last_rate=0)
        )
        matchup.play(SEEDING, Trial(matchup.lineup.weights[: len(team.parameters)].copy(), learning))
        recording = FightRecorder(matchup, SEEDING).finish()
    entries = list(reward_log(recording, RecordedDecisions(recording), 0, recording.last_frame))
    tracker = learning.trackers[0]
    assert len(entries) == tracker.paid
    for entry, count in zip(entries[:32], range(tracker.paid - 1, -1, -1), strict=False):
        paid = tracker.payments[count % 32]
        assert recording.time_of_decision(entry.position) == pytest.approx(paid.start)
        assert entry.reward is None or entry.reward == pytest.approx(paid.reward) == min(max(entry.total, 0), 1)
    assert any(entry.reward for entry in entries)


def test_an_agent_s_weights_follow_the_rewards_shown_though_it_was_recorded_late(brain):
    agent = brain("ALWAYS hunt WITH 0.5\nALWAYS rest WITH 0.45").agent(learn="rewards", horizon=3)
    chance = random.Random(0)

    def fight(size):
        for turn in range(40):
            agent.reward(size * chance.uniform(-1, 1) if agent.decide({"self": {}}, turn).action == "hunt" else 0)
        agent.finish()

    fight(10)  # its later rewards are scaled against these
    weights, updates = agent.weights, agent._learned.updates.copy()
    with cunning.Recorder("game.replay") as recorder:
        recorder.watch(agent)
        fight(1)
    recording = read_replay(Path("game.replay"))
    weights = list(weights.values())
    for entry in list(reward_log(recording, RecordedDecisions(recording), 0, recording.last_frame))[::-1]:
        rule = recording.decisions.rows["rule"][entry.position]
        weights[rule] += (0.1 - 0.09 * updates[rule] / 200) * (entry.total - weights[rule])
        updates[rule] += 1
    assert weights == pytest.approx(list(agent.weights.values()))
