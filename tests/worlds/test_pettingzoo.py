import copy
import pickle
import shutil

import numpy as np
import pytest
import supersuit
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import parallel_api_test

import cunning
from cunning.worlds.catalog import stock_teams

SNIPER = """
class = "Sniper"
body = { role = "Range", health = 1000 }
abilities.Snipe = { range = 100, cooldown = 60, effects = [{ damage = 1000000 }] }
"""


def sampled(env, observations):
    return {agent: env.action_space(agent).sample(observations[agent]["action_mask"]) for agent in env.agents}


def seeded_env(against="arena/expert", **options):
    teams = {"arena": "arena/expert", "brawl": "brawl/coordinated", "hunt": "hunt/rules", "shooter": "shooter/trained"}
    team = teams[against.partition("/")[0]]
    env = cunning.parallel_env(team, against, **options)
    for agent in env.possible_agents:
        env.action_space(agent).seed(0)
    return env


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("against", stock_teams())
def test_the_api_test_against_every_stock_team(against, write):
    ground = write("short.toml", "pairs = 2\nminutes = 1") if "hunt" in against else None
    env = seeded_env(
        against, map=ground, repeat=30 if "hunt" in against or "arena" in against else 1, both_teams="random" in against
    )
    parallel_api_test(env, num_cycles=60)


def test_two_worlds_with_one_seed_are_equal_at_each_of_200_steps():
    one, other = seeded_env(map="pillars"), seeded_env(map="pillars")
    steps = [env.reset(seed=3) for env in (one, other)]
    for _ in range(200):
        assert data_equivalence(*steps, exact=True)
        assert all(one.observation_space(agent).contains(seen) for agent, seen in steps[0][0].items())
        actions = sampled(one, steps[0][0])
        steps = [env.step(actions) for env in (one, other)]
    assert one.agents
    assert not data_equivalence(one.reset(seed=3)[0], other.reset(seed=4)[0])
    assert not data_equivalence(one.reset(seed=3)[0], one.reset()[0])


def test_a_unit_that_dies_on_step_1_of_3_gets_its_last_reward_and_leaves_and_the_rest_are_truncated(write):
    write("snipers/sniper.toml", SNIPER)
    write("snipers/team.toml", 'world = "arena"\ndata = ["sniper.toml"]\n[[member]]\nbrain = "sniper.brain"')
    write(
        "snipers/sniper.brain",
        "sense Class: Priest, Druid, Hunter, Dummy, Sniper\nIF Class[enemy] IS Priest THEN Snipe[enemy]",
    )
    env = cunning.parallel_env("arena/expert", "snipers", max_cycles=3)
    env.reset(seed=0)
    survivors = ["a_druid_0", "a_hunter_0"]
    observations, rewards, terminated, truncated, _ = env.step(dict.fromkeys(env.agents, 0))
    assert rewards == {"a_druid_0": 0, "a_hunter_0": 0, "a_priest_0": -1} and "a_priest_0" in observations
    assert [agent for agent in terminated if terminated[agent]] == ["a_priest_0"] and not any(truncated.values())
    assert env.agents == survivors
    for is_last in (False, True):
        _, _, terminated, truncated, _ = env.step(dict.fromkeys(env.agents, 0))
        assert (terminated, truncated) == (dict.fromkeys(survivors, False), dict.fromkeys(survivors, is_last))
    assert env.agents == []


def test_actions_act_and_the_mask_bars_what_cannot_be_done():
    env, priest = seeded_env("arena/dummy", repeat=10), "a_priest_0"
    observations, _ = env.reset(seed=0)
    actions, senses = env.action_names(priest), env.observation_names(priest)

    def seen(name):
        return observations[priest]["observation"][senses.index(name)]

    allowed = {actions[index] for index in np.flatnonzero(observations[priest]["action_mask"])}
    assert {"wait", "Renew on a_hunter_0"} <= allowed and "Renew on b_dummy_0" not in allowed
    y = seen("a_priest_0: y")
    observations, *_ = env.step({priest: actions.index("walk north")})
    assert seen("a_priest_0: y") > y + 5 and not seen("a_priest_0: Renew")
    observations, *_ = env.step({priest: actions.index("Renew on a_priest_0")})
    assert seen("a_priest_0: Renew") == seen("b_dummy_0: Class is Dummy") == 1
    with pytest.raises(cunning.CunningError, match="must be a whole number from 0"):
        env.step({priest: len(actions)})


def test_agents_without_an_action_follow_their_brains_and_the_winners_are_rewarded():
    env, last = seeded_env("arena/random", both_teams=True, repeat=50), {}
    env.reset(seed=0)
    while env.agents:
        _, rewards, terminated, *_ = env.step({})
        last |= rewards
    assert all(terminated.values()) and max(last[agent] for agent in last if agent[0] == "a") == 1
    assert [last[agent] for agent in last if agent[0] == "b"] == [-1, -1, -1]


@pytest.mark.parametrize(
    ("against", "size", "axes"),
    [("arena/expert", 847, ["x", "y"]), ("hunt/rules", 103, ["x", "y"]), ("shooter/fsm", 39, [])],
)
def test_an_observation_keeps_the_layout_that_stored_models_expect(against, size, axes):
    names = (env := seeded_env(against)).observation_names(env.possible_agents[0])
    own = [name.partition(": ")[2] for name in names if name.startswith(f"{env.possible_agents[0]}: ")]
    assert len(names) == size
    assert [name for name in own if name in ("x", "y", "z")] == own[1 : 1 + len(axes)] == axes


WORLDS = ["arena/expert", "brawl/coordinated", "hunt/rules", "shooter/fsm"]


def small_ground(against, write):
    return write("small.toml", "pairs = 2") if "hunt" in against else None


@pytest.mark.parametrize("against", WORLDS)
def test_a_copy_made_in_mid_episode_plays_the_same_and_leaves_its_original_alone(against, write):
    def go_on(env, observations):
        for step in range(12):  # on every other step the brains decide, with what they remember
            observations, *rest = env.step(sampled(env, observations) if step % 2 else {})
            yield observations, *rest, env.state()
        yield env.reset()

    env = seeded_env(against, map=small_ground(against, write), repeat=1 if "brawl" in against else 10)
    env.reset(seed=5)
    for _ in range(3):
        observations, *_ = env.step({})
    envs = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env]
    *copies, original = (list(go_on(each, observations)) for each in envs)
    assert original[0][0] and not data_equivalence(original[0][0], original[1][0])
    assert all(data_equivalence(steps, original, exact=True) for steps in copies)


def test_a_pickle_needs_no_file_and_copies_of_a_new_environment_play_different_fights(cli):
    cli("new", "arena/expert", "ours")
    packed = pickle.dumps(cunning.parallel_env("ours", "arena/expert"))
    shutil.rmtree("ours")
    assert not data_equivalence(*(pickle.loads(packed).reset()[0] for _ in range(2)))


def test_the_state_joins_what_both_teams_observe_and_a_flat_observation_is_the_same_vector():
    ours, both = seeded_env(repeat=50, flat=True), seeded_env(repeat=50, both_teams=True)
    with pytest.raises(cunning.CunningError, match="call reset"):
        ours.state()
    (vectors, infos), (observations, _) = ours.reset(seed=1), both.reset(seed=1)
    for agent, vector in vectors.items():
        assert data_equivalence(
            {"observation": vector, "action_mask": infos[agent]["action_mask"]}, observations[agent]
        )
    while len(both.agents) == 6:
        observations, *_ = both.step({})
        ours.step({})
    expected = [seen["observation"] * (agent in both.agents) for agent, seen in observations.items()]
    assert ours.state_space.contains(ours.state()) and np.array_equal(ours.state(), np.concatenate(expected))


@pytest.mark.parametrize("against", WORLDS)
def test_supersuit_makes_a_vector_environment_that_goes_on_past_an_episode(against, write):
    env = seeded_env(against, map=small_ground(against, write), flat=True, repeat=20, max_cycles=3)
    members = len(env.possible_agents)
    env = supersuit.black_death_v3(supersuit.pad_action_space_v0(env))
    vector = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(env), 2)
    observations, _ = vector.reset(seed=0)
    assert len(observations) == 2 * members and not np.array_equal(observations[:members], observations[members:])
    ends = sum(vector.step(np.arange(2 * members) % vector.action_space.n)[2] for _ in range(8))
    assert ends.min() >= 2
