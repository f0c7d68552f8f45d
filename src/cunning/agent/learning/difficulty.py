"""Dynamic difficulty adjustment: a win rate is held to a target by one number, skill.

Skill is the share of seconds in which the weights decide. In the others the character takes any option that its rules
offer. After each fight skill moves by a shrinking gain times the gap between target and result, which is the
stochastic approximation of Robbins and Monro.
"""

import math
from dataclasses import dataclass
from typing import Literal

FIRST_GAIN, LAST_GAIN = 0.5, 0.06  # the gain never reaches 0, as a player improves
SLACK = 0.25  # how far `position` may go outside 0..1; a hard stop would bias the rate near an end
REMEMBERED_FIGHTS = 100
_MIN_FIGHTS_AT_AN_END = 15
_ALARM_THRESHOLD = 3.0  # standard errors; more than the usual two, as the question is asked after every fight


@dataclass
class SkillController:
    position: float = 1.0  # skill, before it is clamped to 0..1
    fights: float = 0.0
    win_rate: float = 0.0  # of recent fights
    fights_at_end: float = 0.0  # played at a skill of 0 or 1
    wins_at_end: float = 0.0

    @property
    def skill(self) -> float:
        return min(max(self.position, 0.0), 1.0)

    def update(self, target: float, won: bool, sample_weight: float) -> None:
        """`sample_weight` is how much this result counts, up to 1."""
        skill_before = self.skill
        self.fights += sample_weight
        self.win_rate += (won - self.win_rate) * sample_weight / min(self.fights, REMEMBERED_FIGHTS)
        gain = max(FIRST_GAIN / math.sqrt(max(self.fights, 1.0)), LAST_GAIN)
        self.position = min(max(self.position + sample_weight * gain * (target - won), -SLACK), 1.0 + SLACK)
        decay = 1.0 - sample_weight / REMEMBERED_FIGHTS
        if skill_before in (0.0, 1.0):
            self.fights_at_end = self.fights_at_end * decay + sample_weight
            self.wins_at_end = self.wins_at_end * decay + sample_weight * won
        if abs(self.skill - 0.5) < 0.25:
            self.fights_at_end = self.wins_at_end = 0.0

    def out_of_reach(self, target: float) -> Literal["too high", "too low"] | None:
        if self.fights_at_end < _MIN_FIGHTS_AT_AN_END:
            return None
        gap = self.wins_at_end / self.fights_at_end - target
        margin = _ALARM_THRESHOLD * math.sqrt(target * (1 - target) / self.fights_at_end)
        if self.skill > 0.5:
            return "too high" if gap < -margin else None
        return "too low" if gap > margin else None


@dataclass(frozen=True)
class Difficulty:
    """How an agent stands with its target win rate."""

    target: float
    skill: float  # from 0 to 1
    win_rate: float | None  # of its last hundred fights or so
    out_of_reach: Literal["too high", "too low"] | None
