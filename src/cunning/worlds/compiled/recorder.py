"""Playing a fight of a built-in world into a recording, and going back to play on from any frame of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from cunning.agent.agent_memory import AgentMemory
from cunning.agent.learning.contract import LearningTeam
from cunning.agent.learning.reward_models import PAYMENTS_KEPT
from cunning.agent.learning.rewards import RewardSettings, new_reward_learning
from cunning.agent.recording.brain_snapshot import snapshot_of
from cunning.agent.recording.header import Header, team_title
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.tables import Rows
from cunning.base.errors import CunningError
from cunning.base.kernel.records import as_numpy, new_array
from cunning.base.names import fold
from cunning.language.model import BrainModel
from cunning.mind.tables import NONE, Exploration
from cunning.worlds.compiled.decision_log import DecisionLog, Observer
from cunning.worlds.compiled.frame_writer import FrameWriter
from cunning.worlds.contract import Command, Matchup, Result, Seeding

_KEYFRAME_EVERY = 200  # frames. Rewinding restores the last keyframe, and replays the commands since


class _ObservedFight:
    """One lineup's fight, with a frame writer and a decision log attached."""

    def __init__(self, matchup: Any, seeding: Seeding) -> None:
        if matchup.frame_writer is None:
            raise CunningError("this world cannot be watched or recorded, as its matchup names no frame_writer")
        self.lineup, members = matchup.lineup, len(matchup.fight().specs)
        both = SimpleNamespace(brains=[layout.model for layout in self.lineup.compiled.layouts], members=range(members))
        both.parameters = [parameter for team in self.lineup.teams for parameter in team.parameters]
        both.weight_index = lambda parameter: 0
        settings = RewardSettings(first_rate=0, last_rate=0)  # rewards are only shown, not learned from
        reward_learning = new_reward_learning(cast(LearningTeam, both), matchup.reward_measures, settings)
        reward_learning.parameters.exploration = Exploration.NONE
        rule_rewards = as_numpy(reward_learning.rule_rewards)
        self.is_rewarded, rule_rewards["rewarded"] = rule_rewards["rewarded"].copy(), False
        parameters: Any = np.array([reward_learning.parameters])
        observer = Observer(new_array(DecisionLog, 1), parameters, *reward_learning[1:])
        self.decision_log: Any = observer.decision_logs[0]
        self.trackers = as_numpy(observer.trackers)
        self.fight = matchup.fight(observer)
        self.fight.reset(seeding)
        self.frame_writer: FrameWriter = matchup.frame_writer(matchup, self.fight)
        if "tracker" in (records := self.brain_records()[0]).dtype.names:
            records["tracker"] = range(members)
        self.measures = list(matchup.reward_measures)
        self.snapshots = np.zeros(0, int)  # by brain

    def brain_records(self) -> list[Rows]:
        return self.frame_writer.brain_records(self.fight.state)

    def model_of(self, brain: int) -> BrainModel | None:
        return None if brain == NONE else self.lineup.compiled.layouts[brain].model

    def attach(self, recording: Recording) -> None:
        """Tell the log which senses to keep, and give the recording a snapshot of each brain to explain them."""
        log, frame_writer, snapshots = self.decision_log, self.frame_writer, []
        member_brains = self.brain_records()[0]["brain"].tolist()
        for brain, layout in enumerate(self.lineup.compiled.layouts):
            needs = layout.needs | (layout.steering_needs if frame_writer.STEERS else set())
            for group, column in needs:
                log["needs"][brain, column] |= 1 << group
            log["sense_counts"][brain], log["action_counts"][brain] = len(layout.senses), len(layout.actions)
            log["remembers"][brain] = layout.model.remembers
            actions = self.fight.specs[member_brains.index(brain)].vocabulary.actions if brain in member_brains else {}
            offered = dict.fromkeys(text.partition("(")[0] for text in actions.values())
            if layout.model.sources:
                snapshots.append(recording.snapshot(snapshot_of(layout, needs, frame_writer.REASONS, offered)))
            else:
                snapshots.append(NONE)
        for member in range(len(member_brains)):
            seen = frame_writer.entities_seen_by(member)
            log["entities"][member, : len(seen)] = seen
        self.snapshots = np.array(snapshots)

    def advance(self, commands: Mapping[int, Command]) -> Result | None:
        self.decision_log["count"] = self.decision_log["used"] = self.trackers["paid"] = 0
        return self.frame_writer.advance(commands)


@dataclass
class _Keyframe:
    observed: _ObservedFight
    state: Any
    trackers: Any


class FightRecorder:
    """A frame shows the fight before a step, and holds the decisions that were made in that step."""

    def __init__(self, matchup: Matchup, seeding: Seeding, title: str = "") -> None:
        self.seeding, self._observed = seeding, _ObservedFight(matchup, seeding)
        self.result: Result | None = None
        frame_writer, (first, second) = self.frame_writer, self._observed.lineup.teams
        characters = frame_writer.characters()
        header = Header(
            world=frame_writer.WORLD,
            teams=(team_title(first.name), team_title(second.name) if second.members else ""),
            title=title,
            scenery=frame_writer.scenery(),
            characters=characters,
            entities=[*(character.name for character in characters), *frame_writer.other_entities()],
            score_name=frame_writer.SCORE,
        )
        self.recording = Recording(header)
        self._observed.attach(self.recording)
        self._keyframes: dict[int, _Keyframe] = {}
        self._commands: list[Mapping[int, Command]] = []  # by frame
        self._number_counts: list[int] = []  # the length of `recording.numbers` before each step
        frame_writer.write_frame(self.recording, 0, self._observed.fight.state)
        self._add_keyframe()

    @property
    def frame_writer(self) -> FrameWriter:
        return self._observed.frame_writer

    def step(self, commands: Mapping[int, Command] | None = None) -> None:
        """Play and record one more step."""
        observed, recording, frame = self._observed, self.recording, self.recording.last_frame
        before = observed.fight.state.copy()
        self.result = observed.advance(commands or {})
        self._commands.append(commands or {})
        self._number_counts.append(len(recording.numbers))
        self._record_decisions(frame, list(commands or ()))
        self._record_payments(frame + 1)
        observed.frame_writer.write_frame(recording, frame + 1, before)
        recording.header.outcome = cast(Any, self.result and self.result.outcome)
        if (frame + 1) % _KEYFRAME_EVERY == 0 and not self.result:
            self._add_keyframe()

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
        self._observed = observed = keyframe.observed
        _copy_into(observed.fight.state, keyframe.state)
        observed.trackers[:] = keyframe.trackers
        for commands in self._commands[start:frame]:
            observed.advance(commands)
        for table in self.recording.tables.values():
            table.drop_from(frame if table is self.recording.decisions else frame + 1)
        self.recording.numbers.keep(self._number_counts[frame])
        del self._commands[frame:], self._number_counts[frame:]
        self.result = self.recording.header.outcome = None

    def swap_brains(self, matchup: Matchup) -> None:
        """Continue from the last frame with other brains. Apart from their brains, the members must be the same."""
        old, new = self._observed, _ObservedFight(matchup, self.seeding)
        new.attach(self.recording)
        new_brains = [records["brain"].copy() for records in new.brain_records()]
        _copy_into(new.fight.state, old.fight.state)
        for records, brains in zip(new.brain_records(), new_brains, strict=True):
            # The appended entry is the one that a brain of NONE (-1) picks.
            has_changed = np.append(old.snapshots, NONE)[records["brain"]] != np.append(new.snapshots, NONE)[brains]
            for at in np.flatnonzero(has_changed).tolist():
                models = old.model_of(records["brain"][at]), new.model_of(brains[at])
                AgentMemory.carry_over(cast(Any, records["memory"][at : at + 1]), *models)
            records["brain"] = brains
            if "objective" in records.dtype.names:  # which is numbered by the old brain
                records["objective"][has_changed] = NONE
        new.trackers["peaks"], new.trackers["peaks_at"] = old.trackers["peaks"], old.trackers["peaks_at"]
        new.trackers["totals"] = old.trackers["totals"]
        self._observed = new
        self._add_keyframe()

    def _add_keyframe(self) -> None:
        observed, recording = self._observed, self.recording
        state, trackers = observed.fight.state.copy(), observed.trackers.copy()
        self._keyframes[recording.last_frame] = _Keyframe(observed, state, trackers)

    def _record_decisions(self, frame: int, driven: list[int]) -> None:
        """A driven member's brain may still decide, but to no effect, so those decisions are left out."""
        decision_log = self._observed.decision_log
        decisions = decision_log["decisions"][: decision_log["count"]]
        if driven:
            decisions = decisions[decisions["as_coordinator"] | ~np.isin(decisions["member"], driven)]
        first = self.recording.numbers.append(decision_log["numbers"][: decision_log["used"]])
        kept = self.recording.decisions.add(frame, len(decisions), weights=NONE)
        kept[list(decisions.dtype.names)] = decisions
        kept["brain"], kept["start"] = self._observed.snapshots[decisions["brain"]], decisions["start"] + first

    def _record_payments(self, frame: int) -> None:
        observed, recording = self._observed, self.recording
        for member in np.flatnonzero(observed.trackers["paid"]).tolist():
            count = min(observed.trackers["paid"][member], PAYMENTS_KEPT)
            payments = observed.trackers["payments"][member, :count].tolist()
            brain, compiled = observed.brain_records()[0]["brain"][member], observed.lineup.compiled
            model, first_rule = compiled.layouts[brain].model, compiled.tables.brains["first_rule"][brain]
            for rule, target, began, _, reward, growth in payments:
                earned = {name: amount for name, amount in zip(observed.measures, growth, strict=False) if amount}
                pairs = [n for name, amount in earned.items() for n in (recording.word(name), round(amount, 2))]
                recording.payments.add(
                    frame,
                    character=member,
                    snapshot=observed.snapshots[brain],
                    rule=rule - first_rule,
                    target=observed.decision_log["entities"][member, target],
                    began=began,
                    reward=reward if observed.is_rewarded[rule] else _q_reward(model, earned),
                    start=recording.numbers.append(pairs),
                    length=len(pairs),
                )


def _q_reward(model: BrainModel, earned: Mapping[str, float]) -> float:
    if not (model.q and model.q.reward and model.q.reward.measures):
        return np.nan
    amounts = {fold(name): amount for name, amount in earned.items()}
    return sum(factor * amounts.get(name.key, 0.0) for name, factor in model.q.reward.measures)


def _copy_into(state: Any, other: Any) -> None:
    for name in state.dtype.names:
        state[name] = other[name]
