"""A built-in world as a PettingZoo parallel environment."""

import math
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, cast

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from cunning.agent.team import Team
from cunning.base.errors import CunningError
from cunning.base.kernel.seeds import derive_seed
from cunning.base.names import shorten, suggestion
from cunning.language.expressions import AXES
from cunning.worlds.contract import Command, Fight, MemberSpec, Seeding, Steppable, World

_COMPASS = ("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")
_DEATH_REWARD = -1.0  # a dead member's last reward. With 0, dying early would pay better than losing

_ByAgent = dict[str, Any]


class _Encoding:
    """Encodes one member's scenes as vectors, and numbers its commands. Each object keeps a fixed slice."""

    def __init__(self, spec: MemberSpec, names: Sequence[str]) -> None:
        """`names` are those of all members, by id."""
        self.observation_names: list[str] = []
        self._starts: dict[tuple[str, Any], int] = {}
        self._features: dict[str, list[tuple[str, str | None]]] = {}  # by class: a sense, and one of its labels
        for group, ids in spec.ids.items():
            # Stored models depend on this layout, in which only a member that walks has positions, and they come first.
            senses = [s for s in spec.vocabulary.senses.values() if group in s.classes and s.name not in AXES]
            features: list[tuple[str, str | None]] = [("x", None), ("y", None)] if spec.walks else []
            features += [(sense.name, label) for sense in senses for label in sense.labels or [None]]
            self._features[group] = features
            for position, identity in enumerate(ids):
                name = names[identity] if identity in range(len(names)) else f"{group} {position}"
                name = f"{name} as {group}" if any(identity == known for _, known in self._starts) else name
                self._starts[group, identity] = len(self.observation_names)
                self.observation_names += [f"{name}: seen"]
                self.observation_names += [f"{name}: {s}" + (f" is {label}" if label else "") for s, label in features]
        self.commands = {"wait": Command()}
        if spec.walks:
            for index, direction in enumerate(_COMPASS):
                angle = index * math.tau / len(_COMPASS)
                self.commands[f"walk {direction}"] = Command(heading=(math.cos(angle), math.sin(angle)))
        targets = spec.targets or {name: member for member, name in enumerate(names)}
        for name, target in targets.items():
            for action in spec.blocking_names:
                self.commands[f"{action} on {name}"] = Command(action, target)
        self._blocking_names, self._targets = list(spec.blocking_names.values()), list(targets.values())
        self.action_space: spaces.Discrete[Any] = spaces.Discrete(len(self.commands))
        self.vector_space = vector = spaces.Box(-np.inf, np.inf, (len(self.observation_names),), np.float32)
        self.observation_space = spaces.Dict(observation=vector, action_mask=spaces.MultiBinary(len(self.commands)))

    def observation(self, scene: Mapping[str, Any]) -> dict[str, Any]:
        vector, mask = np.zeros(len(self.observation_names), np.float32), np.ones(len(self.commands), np.int8)
        action_mask = mask[len(mask) - len(self._targets) * len(self._blocking_names) :].reshape(len(self._targets), -1)
        action_mask[:] = 0
        unusable = scene["self"].get("unusable", ())
        for group, features in self._features.items():
            for seen in [scene[group]] if group == "self" else scene[group]:
                start = self._starts[group, seen["id"]]
                values = [seen[sense] if label is None else seen[sense] == label for sense, label in features]
                vector[start : start + 1 + len(values)] = [1.0, *values]
                if seen["id"] in self._targets:
                    action_mask[self._targets.index(seen["id"])] = [
                        not (a in unusable or a in seen.get("immune", ())) for a in self._blocking_names
                    ]
        return {"observation": vector, "action_mask": mask}


class FightMaker:
    """Copies of an environment share it. A pickle holds the teams and the world themselves, and needs no file."""

    def __init__(self, world: World, first: Team, second: Team) -> None:
        self._arguments = world, first, second
        matchup = world.matchup(first, second)
        matchup.warm_up(1)
        assert isinstance(matchup, Steppable)
        self.fight = matchup.fight

    def __reduce__(self) -> tuple[Any, ...]:
        return FightMaker, self._arguments

    def __deepcopy__(self, _: object) -> Self:
        return self


class WorldEnv(ParallelEnv):  # type: ignore[misc]  # PettingZoo declares no types
    """Made by `cunning.parallel_env`."""

    metadata: ClassVar[dict[str, Any]] = {"name": "cunning_v1", "render_modes": []}
    render_mode = None

    def __init__(self, maker: FightMaker, both_teams: bool, repeat: int, max_cycles: int | None, flat: bool) -> None:
        self.max_cycles = max_cycles
        self._maker, self._repeat, self._flat = maker, repeat, flat
        self._fight = fight = maker.fight()
        names, counts = [], Counter[tuple[int, str]]()
        for spec in fight.specs:
            names.append(f"{'ab'[spec.side]}_{spec.name}_{counts[spec.side, spec.name]}")
            counts[spec.side, spec.name] += 1
        self._members = {names[m]: m for m, spec in enumerate(fight.specs) if both_teams or spec.side == 0}
        self._all_encodings = [_Encoding(spec, names) for spec in fight.specs]
        self._encodings = {agent: self._all_encodings[member] for agent, member in self._members.items()}
        size = sum(len(encoding.observation_names) for encoding in self._all_encodings)
        self.state_space = spaces.Box(-np.inf, np.inf, (size,), np.float32)
        self._commands = {agent: list(encoding.commands.values()) for agent, encoding in self._encodings.items()}
        self.possible_agents = list(self._members)
        self.agents: list[str] = []
        self._seed: int | None = None  # drawn at the first reset, so that copies of a new one play different fights
        self._episodes = self._cycles = 0

    def __getstate__(self) -> dict[str, Any]:
        """All that a fight remembers is in one record."""
        record = _record_of(self._fight)
        return vars(self) | {"_fight": (repr(record.dtype.descr), record.tobytes())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        layout, content = state["_fight"]
        self.__dict__ = state | {"_fight": state["_maker"].fight()}
        if repr((record := _record_of(self._fight)).dtype.descr) != layout:
            raise CunningError("this environment was pickled by another release of Cunning; make it anew")
        record[...] = np.frombuffer(content, record.dtype)[0]

    def observation_space(self, agent: str) -> Any:
        return self._encodings[agent].vector_space if self._flat else self._encodings[agent].observation_space

    def action_space(self, agent: str) -> Any:
        return self._encodings[agent].action_space

    def observation_names(self, agent: str) -> list[str]:
        return list(self._encodings[agent].observation_names)

    def action_names(self, agent: str) -> list[str]:
        return list(self._encodings[agent].commands)

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[_ByAgent, _ByAgent]:
        if seed is not None or self._seed is None:
            self._seed, self._episodes = secrets.randbits(63) if seed is None else seed, 0
        seeding = derive_seed(self._seed, "episode", self._episodes)
        self._fight.reset(Seeding(seeding, swapped=seeding % 2 == 1))
        self._episodes, self._cycles, self.agents = self._episodes + 1, 0, list(self.possible_agents)
        return self._observe()

    def step(self, actions: Mapping[str, Any]) -> tuple[_ByAgent, _ByAgent, _ByAgent, _ByAgent, _ByAgent]:
        """An agent that is given no action follows its brain."""
        commands = {self._members[a]: self._command(a, actions[a]) for a in self._agents_to_command(actions)}
        if not self.agents:
            return {}, {}, {}, {}, {}
        result = None
        for _ in range(self._repeat):
            result = result or self._fight.step(commands)
        self._cycles += 1
        outcome = (result and result.outcome) or 0
        has_ended = result is not None or (self.max_cycles is not None and self._cycles >= self.max_cycles)
        rewards, terminated = {}, {}
        for agent in self.agents:
            member = self._members[agent]
            own_outcome = -outcome if self._fight.specs[member].side else outcome
            in_play = self._fight.in_play(member)
            rewards[agent] = float(own_outcome) if in_play or result else _DEATH_REWARD
            terminated[agent] = own_outcome != 0 or not in_play
        truncated = {agent: has_ended and not terminated[agent] for agent in self.agents}
        observations, infos = self._observe()
        self.agents = [agent for agent in self.agents if not (terminated[agent] or truncated[agent])]
        return observations, rewards, terminated, truncated, infos

    def state(self) -> Any:
        """The vectors that all members of both teams observe, joined. That of a dead member is all zeros."""
        if not self._episodes:
            raise CunningError("call reset before state")
        vectors = (
            encoding.observation(self._fight.observe(member))["observation"]
            if self._fight.in_play(member)
            else np.zeros(len(encoding.observation_names), np.float32)
            for member, encoding in enumerate(self._all_encodings)
        )
        return np.concatenate(list(vectors))

    def render(self) -> None:
        """It has no render modes."""

    def _observe(self) -> tuple[_ByAgent, _ByAgent]:
        scenes = {agent: self._fight.observe(self._members[agent]) for agent in self.agents}
        observations = {agent: self._encodings[agent].observation(scene) for agent, scene in scenes.items()}
        infos = {agent: {"scene": scene} for agent, scene in scenes.items()}
        if self._flat:
            infos = {agent: info | {"action_mask": observations[agent]["action_mask"]} for agent, info in infos.items()}
            return {agent: seen["observation"] for agent, seen in observations.items()}, infos
        return observations, infos

    def _agents_to_command(self, actions: Mapping[str, Any]) -> list[str]:
        if not self._episodes:
            raise CunningError("call reset before the first step")
        for agent in actions:
            if agent not in self._members:
                raise CunningError(f"there is no agent '{shorten(str(agent))}'{suggestion(str(agent), self._members)}")
        return [agent for agent in self.agents if agent in actions]

    def _command(self, agent: str, action: Any) -> Command:
        commands = self._commands[agent]
        if np.ndim(action) or np.asarray(action).dtype.kind not in "iu" or not 0 <= action < len(commands):
            wanted = f"a whole number from 0 to {len(commands) - 1}"
            raise CunningError(f"the action of {agent} must be {wanted}, not {shorten(repr(action))}")
        return commands[int(action)]


def _record_of(fight: Fight) -> Any:
    """A view, through which the fight's state can be written."""
    return np.asarray(cast(Any, fight).state)
