"""The brawl has no positions, so its teams are drawn face to face."""

from typing import Any

import numpy as np

from cunning.agent.recording.header import Patch, Scenery
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.tables import Rows
from cunning.mind.tables import NONE
from cunning.worlds.compiled.frame_writer import FrameWriter, quantise

_TEAM_GAP, _SPACING = 12.0, 4.5


class BrawlFrameWriter(FrameWriter):
    WORLD, SECONDS, SCORE = "brawl", 1.0, "mean health"

    def scenery(self) -> Scenery:
        width, height = 2.2 * _TEAM_GAP, _SPACING * (max(len(team.members) for team in self.matchup.lineup.teams) + 0.5)
        floor = Patch(role="floor", x=0, y=0, width=width, height=height)
        return Scenery(bounds=(-width / 2, -height / 2, width / 2, height / 2), character_size=0.8, patches=[floor])

    def brain_records(self, state: Any) -> list[Rows]:
        return [state["fighters"][: state["count"]], state["coordinators"]]

    def write_frame(self, recording: Recording, frame: int, before: Any) -> None:
        state, actions = self.fight.state, list(self.matchup.rules.actions)
        (fighters, coordinators), earlier = self.brain_records(state), self.brain_records(before)[0]
        sides, everyone = fighters["side"], np.arange(len(fighters))
        sizes = np.bincount(sides)
        dealt = fighters["damage_done"] - earlier["damage_done"]
        dealers, targets = np.flatnonzero(dealt), fighters["target"]
        could_be_hit = (sides[targets] != sides) & (earlier["health"][targets] > 0)
        victims = np.where(dealt > 0, np.where(could_be_hit, targets, earlier["opponent"]), fighters["opponent"])
        recording.poses.add(
            frame,
            len(fighters),
            character=everyone,
            x=(sides - 0.5) * _TEAM_GAP,
            y=((sizes[sides] - 1) / 2 - (everyone - sides * sizes[0])) * _SPACING,
            facing=sides * np.pi,
            health=quantise(fighters["health"]),
            max_health=self.matchup.rules.start.most,
            began=[recording.word(actions[a]) if frame and a != NONE else 0 for a in fighters["action"].tolist()],
            target=victims,
            objective=np.take(self.objectives(recording, coordinators, np.arange(2)), sides),
        )
        amounts = quantise(dealt[dealers])
        recording.hits.add(frame, len(dealers), character=dealers, target=victims[dealers], amount=amounts)
        means = np.bincount(sides, fighters["health"]) / sizes
        recording.frames.add(frame, time=state["rounds"], first_score=round(means[0]), second_score=round(means[1]))
