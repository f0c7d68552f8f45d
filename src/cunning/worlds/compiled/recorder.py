"""Playing a fight of a built-in world into a recording, and going back to play on from any frame of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from cunning.agent.agent_memory import AgentMemory
from cunning.agent.learning.reward_driver import rule_payments
from cunning.agent.recording.decision_index import Result as ActionResult
from cunning.agent.recording.header import Header, team_title
from cunning.agent.recording.marks import Mark, add_mark
from cunning.agent.recording.payments import Draw, PaymentWriter
from cunning.agent.recording.recording import Recording
from cunning.base.names import fold
from cunning.language.model import BrainModel
from cunning.mind.tables import NONE
from cunning.worlds.compiled.frame_writer import FrameWriter
from cunning.worlds.compiled.observed_fight import ObservedFight
from cunning.worlds.contract import Command, Matchup, Result, Seeding

_KEYFRAME_EVERY = 200  # frames. Rewinding restores the last keyframe, and replays the commands since


@dataclass
class _Keyframe:
    observed: ObservedFight
    state: Any
    trackers: Any


@dataclass
class _Step:
    """Its commands, and how far the recording had got before it."""

    commands: Mapping[int, Command]
    lengths: list[int]  # of the arrays that a step adds to within the frame that it starts from
    draws: dict[tuple[int, bool], Draw]


class FightRecorder:
    """A frame shows the fight before a step, and holds the decisions that were made in that step."""

    def __init__(self, matchup: Matchup, seeding: Seeding, title: str = "") -> None:
        self.seeding, self._observed = seeding, ObservedFight(matchup, seeding)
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
        self._steps: list[_Step] = []  # by frame
        self._payments, recording = PaymentWriter(self.recording), self.recording
        self._cut_by_length = recording.numbers, recording.decisions, recording.payments, recording.marks
        frame_writer.write_frame(self.recording, 0, self._observed.fight.state)
        self._add_keyframe()

    @property
    def frame_writer(self) -> FrameWriter:
        return self._observed.frame_writer

    def brain_of(self, key: tuple[int, bool]) -> BrainModel | None:
        """The one that decides from now on, by a key of the recording's index."""
        brains = self._observed.brain_records()[key[1]]["brain"]
        return self._observed.model_of(brains[key[0]]) if key[0] < len(brains) else None

    def step(self, commands: Mapping[int, Command] | None = None) -> None:
        """Play and record one more step."""
        observed, recording, frame = self._observed, self.recording, self.recording.last_frame
        before = observed.fight.state.copy()
        self.result = observed.advance(commands or {})
        step = _Step(commands or {}, list(map(len, self._cut_by_length)), dict(self._payments.draws))
        self._mark_players(frame, step.commands)
        self._steps.append(step)
        self._record_decisions(frame, list(step.commands), before)
        self._pay_rules(frame + 1)
        if self.result:
            self._pay_last_choices(frame + 1, self.result.outcome or 0)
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
        for step in self._steps[start:frame]:
            observed.advance(step.commands)
        for rows, length in zip(self._cut_by_length, self._steps[frame].lengths, strict=True):
            rows.keep(length)
        for table in self.recording.tables.values():
            table.drop_from(frame + 1)
        self._payments.draws = self._steps[frame].draws
        del self._steps[frame:]
        self.result = self.recording.header.outcome = None

    def swap_brains(self, matchup: Matchup) -> list[tuple[int, bool]]:
        """Continue from the last frame with other brains. Apart from their brains, the members must be the same.

        Returns whose brains are now others, by the keys of the recording's index.
        """
        old, new = self._observed, ObservedFight(matchup, self.seeding)
        new.attach(self.recording)
        new_brains = [records["brain"].copy() for records in new.brain_records()]
        _copy_into(new.fight.state, old.fight.state)
        changed = []
        for as_coordinator, records, brains in zip((False, True), new.brain_records(), new_brains, strict=True):
            # The appended entry is the one that a brain of NONE (-1) picks.
            has_changed = np.append(old.snapshots, NONE)[records["brain"]] != np.append(new.snapshots, NONE)[brains]
            for at in np.flatnonzero(has_changed).tolist():
                models = old.model_of(records["brain"][at]), new.model_of(brains[at])
                AgentMemory.carry_over(cast(Any, records["memory"][at : at + 1]), *models)
                self._payments.draws.pop((at, as_coordinator), None)
                changed.append((at, as_coordinator))
            records["brain"] = brains
            if "objective" in records.dtype.names:  # which is numbered by the old brain
                records["objective"][has_changed] = NONE
        new.trackers["peaks"], new.trackers["peaks_at"] = old.trackers["peaks"], old.trackers["peaks_at"]
        new.trackers["totals"] = old.trackers["totals"]
        self._observed = new
        self._add_keyframe()
        return changed

    def _add_keyframe(self) -> None:
        observed, recording = self._observed, self.recording
        state, trackers = observed.fight.state.copy(), observed.trackers.copy()
        self._keyframes[recording.last_frame] = _Keyframe(observed, state, trackers)

    def _mark_players(self, frame: int, driven: Collection[int]) -> None:
        before = self._steps[-1].commands if self._steps else {}
        for member in sorted(before.keys() ^ set(driven)):
            add_mark(self.recording, frame, member, Mark.TAKEN_OVER if member in driven else Mark.HANDED_BACK)

    def _record_decisions(self, frame: int, driven: list[int], before: Any) -> None:
        """A driven member's brain may still decide, but to no effect, so those decisions are left out."""
        observed, recording, log = self._observed, self.recording, self._observed.decision_log
        decisions, totals = log["decisions"][: log["count"]], log["totals"][: log["count"]]
        if driven:
            is_kept = decisions["as_coordinator"] | ~np.isin(decisions["member"], driven)
            decisions, totals = decisions[is_kept], totals[is_kept]
        first, start = recording.numbers.append(log["numbers"][: log["used"]]), len(recording.decisions)
        kept, chosen = (
            recording.decisions.add(frame, len(decisions), weights=NONE),
            (decisions["brain"], decisions["action"]),
        )
        kept[list(decisions.dtype.names)] = decisions
        kept["brain"], kept["start"] = observed.snapshots[decisions["brain"]], decisions["start"] + first
        kept["recipient"] = np.where(observed.is_self_only[chosen], decisions["member"], NONE)
        kept["result"] = np.where(observed.begins_anew[chosen], ActionResult.BEGUN, ActionResult.GIVEN)
        observed.frame_writer.amend_decisions(kept, before)
        for at in np.flatnonzero(decisions["length"] > decisions["options"]).tolist():
            model = observed.lineup.compiled.layouts[decisions["brain"][at]].model
            self._payments.note_decision(frame, start + at, model, self._by_measure(totals[at].tolist()))

    def _pay_rules(self, frame: int) -> None:
        """A Q-brain learns only by its table."""
        observed, compiled = self._observed, self._observed.lineup.compiled
        for member in np.flatnonzero(observed.trackers["paid"]).tolist():
            brain = observed.brain_records()[0]["brain"][member]
            if compiled.layouts[brain].model.q:
                continue
            first_rule = int(compiled.tables.brains[brain].first_rule)
            for payment in rule_payments(observed.trackers[member], observed.rule_rewards, observed.measures):
                self._payments.pay_rule(frame, member, payment._replace(rule=payment.rule - first_rule))

    def _pay_last_choices(self, frame: int, outcome: int) -> None:
        observed, recording = self._observed, self.recording
        for key, draw in list(self._payments.draws.items()):
            member, as_coordinator = recording.decisions.rows[["member", "as_coordinator"]][draw.position].tolist()
            if (totals := observed.frame_writer.final_totals(member, as_coordinator)) is not None:
                side = recording.header.characters[member].side
                model = self.brain_of(key)
                assert model
                self._payments.end_fight(frame, key, model, self._by_measure(totals), -outcome if side else outcome)

    def _by_measure(self, totals: Sequence[float]) -> dict[str, float]:
        return dict(zip(map(fold, self._observed.measures), totals, strict=False))


def _copy_into(state: Any, other: Any) -> None:
    for name in state.dtype.names:
        state[name] = other[name]
