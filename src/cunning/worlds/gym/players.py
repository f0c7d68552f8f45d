"""An environment's agents in one fight: the side and the team member of each, its turns, and what it has earned."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cunning.agent.agent import Agent
from cunning.agent.drawing.canvas import canvas
from cunning.agent.drawing.draw import draw
from cunning.agent.squad import Squad
from cunning.base.errors import CunningError
from cunning.base.names import shorten
from cunning.worlds.gym.glue import Glue
from cunning.worlds.gym.shortcut import UNDECIDED, Shortcut, shortcut_for
from cunning.worlds.gym.turn import Turn


@dataclass
class _Side:
    team: Sequence[Agent]
    names: list[Any] = field(default_factory=list)  # an agent's place here is its number in the team
    coordinated_at: int = -1  # the step

    @property
    def coordinator(self) -> Agent | None:
        return self.team.coordinator if isinstance(self.team, Squad) else None

    def member(self, name: Any) -> Agent:
        number = self.names.index(name)
        if isinstance(self.team, Squad):
            return self.team.member(number)
        if number >= len(self.team):
            raise CunningError(f"the list of agents has none for '{name}'; a team from cunning.load_team makes more")
        return self.team[number]


class Player:
    def __init__(self, env: Any, name: Any, side: _Side, glue: Glue, draw_score: Callable[[], None]) -> None:
        self.side, self._glue, self._draw_score = side, glue, draw_score
        self._agent, self._coordinator = side.member(name), side.coordinator
        self._turn = Turn(env, name, self._agent)
        self._to_scene, self._to_action = glue.to_scene.bound_to(self._turn), glue.to_action.bound_to(self._turn)
        self._rewarded = [agent for agent in (self._agent, self._coordinator) if agent and agent._heeds_rewards()]
        self._has_begun = False
        self._shortcut: Shortcut | None = None
        self.total = 0.0
        self.idle_turns = 0

    def act(self, observation: Any, info: Any, step: int) -> Any:
        turn, now = self._turn, step * self._glue.step_seconds
        turn.begin(observation, info)
        action = self._shortcut(observation, now) if self._shortcut and turn.mask is None else UNDECIDED
        if action is UNDECIDED:
            action = self._decide(step, now)
        if action is None:
            self.idle_turns += 1
            self._agent._note(step)  # the idle action may be the very one that the brain would have chosen
            idle = self._glue.idle
            return idle if idle is not None and turn.allows(idle) else turn.neutral_action()
        return action

    def _decide(self, step: int, now: float) -> Any:
        turn = self._turn
        scene = self._to_scene(turn.observation, turn)
        if self._coordinator and self.side.coordinated_at < step:  # the first member to act is the leader
            self._coordinator.coordinate(scene, now)
            self.side.coordinated_at = step
        if turn.mask is not None and turn.bar:
            scene = turn.bar(scene, turn.mask)
        decision = self._agent.decide(scene, now)
        if not self._has_begun:
            if isinstance(turn.observation, np.ndarray | int | float):
                self._agent._note(turn.observation)  # the brain may read none of it
            self._has_begun, self._shortcut = True, shortcut_for(turn, self._glue)
        action = self._to_action(decision, turn) if decision.action is not None or decision.outputs else None
        if turn.mask is not None and action is not None and not turn.allows(action):
            raise CunningError(
                f"to_action gave {shorten(repr(action))} for '{decision.action}' of {turn.name}, which the action mask "
                f"bars; let to_scene take 'legal', and offer the brain only those actions"
            )
        return action

    def earn(self, reward: Any) -> None:
        self.total += (amount := float(reward))
        for agent in self._rewarded:
            agent.reward(amount)
        if canvas.is_on and amount:
            self._draw_score()


class Players:
    """By the environment's names. Each is made when its name first comes up, also in the middle of a fight."""

    def __init__(
        self, env: Any, glue: Glue, teams: Mapping[str, Sequence[Agent]], side_of: Callable[[Any], str] | None
    ) -> None:
        self._env, self._glue = env, glue
        self._sides = {letter: _Side(team) for letter, team in teams.items()}
        self._side_of = side_of or (self._side_by_name if teams["b"] else lambda name: "a")
        self._enrolled: dict[Any, _Side] = {}
        self._players: dict[Any, Player] = {}
        self._roles: list[str] = []

    def __getitem__(self, name: Any) -> Player:
        if name not in self._players:
            self._players[name] = Player(self._env, name, self._enrol(name), self._glue, self._draw_score)
            if canvas.is_on:
                self._draw_score()
                self._pass_on(name)
        return self._players[name]

    def only(self, name: str) -> Player:
        """Any team b is never asked, which is how a tournament knows that the game has one player."""
        self._side_of = lambda name: "a"
        return self[name]

    def enrol_roster(self) -> None:
        """All that may appear, so that an agent's member does not depend on who else is in this fight."""
        roster = [*getattr(self._env, "possible_agents", ()), *self._env.agents]
        self._roles = list(dict.fromkeys(map(_role_of, roster)))
        for name in roster:
            self._enrol(name)

    @property
    def has_two_sides(self) -> bool:
        return bool(self._sides["b"].names)

    def returns(self) -> dict[Any, float]:
        return {name: player.total for name, player in self._players.items()}

    def total(self, letter: str) -> float:
        return sum(player.total for player in self._players.values() if player.side is self._sides[letter])

    def idle_turns(self, letter: str) -> int:
        return sum(player.idle_turns for player in self._players.values() if player.side is self._sides[letter])

    def _draw_score(self) -> None:
        draw.score(self.total("a"), self.total("b") if self.has_two_sides else None)

    def _pass_on(self, name: Any) -> None:
        """A recording calls each of PettingZoo's agents what the environment does."""
        from cunning.agent.recording.recorder import suggest_name

        if callable(self._env.action_space):
            suggest_name(self._enrolled[name].member(name), str(name))

    def _enrol(self, name: Any) -> _Side:
        if name not in self._enrolled:
            if (letter := self._side_of(name)) not in ("a", "b"):
                raise CunningError(f"'side' must return \"a\" or \"b\", not {shorten(repr(letter))} as for '{name}'")
            if not self._sides[letter].team:
                raise CunningError(f"'{name}' plays on side {letter}, so name a team for that side")
            self._enrolled[name] = self._sides[letter]
            self._sides[letter].names.append(name)
        return self._enrolled[name]

    def _side_by_name(self, name: Any) -> str:
        """red_0 and red_1 against blue_0 and blue_1; or, where all are named alike, the players in turn."""
        if len(self._roles) > 2 or _role_of(name) not in self._roles:
            roles = ", ".join(dict.fromkeys([*self._roles, _role_of(name)]))
            raise CunningError(
                f"it is not clear which of {roles} play against which; "
                f'say so, as in make_fight(..., side=lambda name: "a" if name.startswith("{self._roles[0]}") else "b")'
            )
        return "ab"[self._roles.index(_role_of(name)) if len(self._roles) == 2 else len(self._enrolled) % 2]


def _role_of(name: Any) -> str:
    return re.sub(r"[\W_]*\d+$", "", str(name))
