"""Playing a fight of a built-in world into a recording, and going back to play on from any frame of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from cunning.agent.learning.contract import Subject
from cunning.agent.learning.reward_models import PAYMENTS_KEPT
from cunning.agent.learning.rewards import RewardSettings, new_reward_learning
from cunning.agent.recording.brain_snapshot import snapshot_of
from cunning.agent.recording.recording import Header, Recording, team_title
from cunning.base.errors import CunningError
from cunning.base.kernel.records import as_numpy, new_array
from cunning.base.names import fold
from cunning.language.model import BrainModel
from cunning.mind.tables import NONE, Exploration
from cunning.worlds.compiled.decision_log import DecisionLog, Observer
from cunning.worlds.compiled.frame_writer import FrameWriter
from cunning.worlds.contract import Command, Draw, Matchup, Result

_KEYFRAME_EVERY = 200


class _ObservedFight:
    """One line-up's fight, with a camera on it and a tape in it."""

    def __init__(self, matchup: Any, draw: Draw) -> None:
        self.lineup, members = matchup.lineup, len(matchup.fight().specs)
        both = SimpleNamespace(brains=[layout.model for layout in self.lineup.compiled.layouts], members=range(members))
        both.rules, both.weight_index = self.lineup.weights, lambda rule: 0
        reward_learning = new_reward_learning(
            cast(Subject, both), matchup.reward_measures, RewardSettings(first_rate=0, last_rate=0)
        )
        reward_learning.parameters.exploration = Exploration.NONE
        rule_rewards = as_numpy(reward_learning.rule_rewards)
        self.is_rewarded, rule_rewards["rewarded"] = rule_rewards["rewarded"].copy(), False
        observer = Observer(
            new_array(DecisionLog, 1), cast(Any, np.array([reward_learning.parameters])), *reward_learning[1:]
        )
        self.decision_log, self.trackers, self.fight = (
            cast(Any, observer.decision_logs[0]),
            as_numpy(observer.trackers),
            matchup.fight(observer),
        )
        self.fight.reset(draw)
        if matchup.frame_writer is None:
            raise CunningError("this world cannot be watched or recorded, as its matchup names no frame_writer")
        self.frame_writer: FrameWriter = matchup.frame_writer(matchup, self.fight)
        if "tracker" in (brain_state := self.frame_writer.brain_state(self.fight.state)[0]).dtype.names:
            brain_state["tracker"] = range(members)
        self.measures = list(matchup.reward_measures)
        self.snapshots = np.zeros(0, int)  # by brain

    def label(self, recording: Recording) -> None:
        """Tell the tape what to note, and the recording what those numbers mean."""
        decision_log, frame_writer, snapshots = self.decision_log, self.frame_writer, []
        users = frame_writer.brain_state(self.fight.state)[0]["brain"].tolist()
        for brain, layout in enumerate(self.lineup.compiled.layouts):
            needs = layout.needs | (layout.steering_needs if frame_writer.STEERS else set())
            for group, column in needs:
                decision_log["needs"][brain, column] |= 1 << group
            decision_log["sense_counts"][brain], decision_log["action_counts"][brain] = (
                len(layout.senses),
                len(layout.actions),
            )
            actions = self.fight.specs[users.index(brain)].vocabulary.actions if brain in users else {}
            offered = dict.fromkeys(text.partition("(")[0] for text in actions.values())
            snapshots.append(
                recording.snapshot(snapshot_of(layout, needs, frame_writer.REASONS, offered))
                if layout.model.sources
                else NONE
            )
        for member in range(len(users)):
            seen = frame_writer.things_seen_by(member)
            decision_log["things"][member, : len(seen)] = seen
        self.snapshots = np.array(snapshots)

    def advance(self, commands: Mapping[int, Command]) -> Result | None:
        self.decision_log["count"] = self.decision_log["used"] = self.trackers["paid"] = 0
        return self.frame_writer.advance(commands)


@dataclass
class _Keyframe:
    set: _ObservedFight
    state: Any
    trackers: Any


class FightRecorder:
    """A frame shows the fight before a step, and holds the decisions that were made in that step."""

    def __init__(self, matchup: Matchup, draw: Draw, title: str = "") -> None:
        self.draw, self._set = draw, _ObservedFight(matchup, draw)
        self.result: Result | None = None
        frame_writer, (first, second) = self.frame_writer, self._set.lineup.teams
        characters = frame_writer.characters()
        header = Header(
            world=frame_writer.WORLD,
            teams=(team_title(first.name), team_title(second.name) if second.members else ""),
            title=title,
            scenery=frame_writer.stage(),
            characters=characters,
            entities=[*(character.name for character in characters), *frame_writer.other_things()],
            score_name=frame_writer.SCORE,
        )
        self.recording = Recording(header)
        self._set.label(self.recording)
        self._keyframes: dict[int, _Keyframe] = {}
        self._commands: list[Mapping[int, Command]] = []  # by frame
        self._numbers: list[int] = []  # how many the recording had before each step
        frame_writer.shoot(self.recording, 0, self._set.fight.state)
        self._mark()

    @property
    def frame_writer(self) -> FrameWriter:
        return self._set.frame_writer

    def step(self, commands: Mapping[int, Command] | None = None) -> None:
        """One step more."""
        own, recording, frame = self._set, self.recording, self.recording.last_frame
        before = own.fight.state.copy()
        self.result = own.advance(commands or {})
        self._commands.append(commands or {})
        self._numbers.append(len(recording.numbers))
        self._keep_decisions(frame, list(commands or ()))
        self._keep_payments(frame + 1)
        own.frame_writer.shoot(recording, frame + 1, before)
        recording.header.outcome = cast(Any, self.result and self.result.outcome)
        if (frame + 1) % _KEYFRAME_EVERY == 0 and not self.result:
            self._mark()

    def finish(self) -> Recording:
        while not self.result:
            self.step()
        return self.recording

    def rewind(self, frame: int) -> None:
        """Forget all that came after this frame."""
        if frame >= self.recording.last_frame:
            return
        self._keyframes = {at: keyframe for at, keyframe in self._keyframes.items() if at <= frame}
        keyframe = self._keyframes[start := max(self._keyframes)]
        self._set = own = keyframe.set
        _copy_into(own.fight.state, keyframe.state)
        own.trackers[:] = keyframe.trackers
        for commands in self._commands[start:frame]:
            own.advance(commands)
        for table in self.recording.tables.values():
            table.drop_from(frame if table is self.recording.decisions else frame + 1)
        self.recording.numbers.keep(self._numbers[frame])
        del self._commands[frame:], self._numbers[frame:]
        self.result = self.recording.header.outcome = None

    def swap_brains(self, matchup: Matchup) -> None:
        """Go on from the last frame with other brains. The members must be the same but for those."""
        old, new = self._set, _ObservedFight(matchup, self.draw)
        new.label(self.recording)
        brains = [brain_state["brain"].copy() for brain_state in new.frame_writer.brain_state(new.fight.state)]
        _copy_into(new.fight.state, old.fight.state)
        for brain_state, numbers in zip(new.frame_writer.brain_state(new.fight.state), brains, strict=True):
            has_changed = (
                np.append(old.snapshots, NONE)[brain_state["brain"]] != np.append(new.snapshots, NONE)[numbers]
            )
            brain_state["memory"]["behavior"][has_changed], brain_state["brain"] = NONE, numbers
            if "objective" in brain_state.dtype.names:  # which is numbered by the old brain
                brain_state["objective"][has_changed] = NONE
        new.trackers["peaks"], new.trackers["peaks_at"] = old.trackers["peaks"], old.trackers["peaks_at"]
        new.trackers["totals"] = old.trackers["totals"]
        self._set = new
        self._mark()

    def _mark(self) -> None:
        own, recording = self._set, self.recording
        state, trackers = own.fight.state.copy(), own.trackers.copy()
        self._keyframes[recording.last_frame] = _Keyframe(own, state, trackers)

    def _keep_decisions(self, frame: int, driven: list[int]) -> None:
        """A brain that somebody has taken over may still think, but nothing comes of it."""
        decision_log = self._set.decision_log
        decisions = decision_log["decisions"][: decision_log["count"]]
        decisions = (
            decisions[decisions["as_coordinator"] | ~np.isin(decisions["member"], driven)] if driven else decisions
        )
        first = self.recording.numbers.append(decision_log["numbers"][: decision_log["used"]])
        kept = self.recording.decisions.add(frame, len(decisions), weights=NONE)
        kept[list(decisions.dtype.names)] = decisions
        kept["brain"], kept["start"] = self._set.snapshots[decisions["brain"]], decisions["start"] + first

    def _keep_payments(self, frame: int) -> None:
        own, recording = self._set, self.recording
        for member in np.flatnonzero(own.trackers["paid"]).tolist():
            payments = own.trackers["payments"][member, : min(own.trackers["paid"][member], PAYMENTS_KEPT)].tolist()
            brain = own.frame_writer.brain_state(own.fight.state)[0]["brain"][member]
            model, first_rule = (
                own.lineup.compiled.layouts[brain].model,
                own.lineup.compiled.tables.plans["first_rule"][brain],
            )
            for rule, target, began, _, reward, growth in payments:
                earned = {name: amount for name, amount in zip(own.measures, growth, strict=False) if amount}
                pairs = [
                    number for name, amount in earned.items() for number in (recording.word(name), round(amount, 2))
                ]
                recording.payments.add(
                    frame,
                    character=member,
                    snapshot=own.snapshots[brain],
                    rule=rule - first_rule,
                    target=own.decision_log["things"][member, target],
                    began=began,
                    reward=reward if own.is_rewarded[rule] else _worth_to_a_table(model, earned),
                    start=recording.numbers.append(pairs),
                    length=len(pairs),
                )


def _worth_to_a_table(model: BrainModel, earned: Mapping[str, float]) -> float:
    if not (model.q and model.q.reward and model.q.reward.measures):
        return np.nan
    amounts = {fold(name): amount for name, amount in earned.items()}
    return sum(factor * amounts.get(name.key, 0.0) for name, factor in model.q.reward.measures)


def _copy_into(state: Any, other: Any) -> None:
    for name in state.dtype.names:
        state[name] = other[name]
