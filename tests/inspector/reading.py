"""Reading and clicking the views of a decision without a browser, and short fights to read."""

import json
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
from inspector.steps import session_on

from cunning.agent.recording.file import replay_bytes
from cunning.inspector.character_list import CharacterList
from cunning.inspector.views import all_views
from cunning.lab.match.executor import seeding_of
from cunning.worlds.catalog import find_contest
from cunning.worlds.compiled.recorder import FightRecorder

SEEDING = seeding_of(0, "match", 0)
VIEWS = {view.TITLE: view for view in all_views()}


class Page:
    """The views of a session, as a user reads and clicks them, without a browser."""

    def __init__(self, session):
        self.session, self.views = (
            session,
            {
                title: view(session, lambda: None)
                for title, view in VIEWS.items()
                if title in ("Rules", "Why not?", "Log", "Rewards")
            },
        )
        self.cards = CharacterList(session, lambda: None)
        session.source.seek(0)

    def find(self, title, css):
        view = self.views.get(title, self.cards)
        view.refresh()
        panel = view.panel if title in self.views else view._panel
        return list(find(json.loads(panel.props["tree"]), css))

    def text(self, title, css):
        return " | ".join(map(text_of, self.find(title, css)))

    def press(self, title, node):
        self.views[title].panel.act(*(node[1].get("press") or node[1]["click"]))

    def ask(self, action, target=""):
        self.views["Why not?"].on_action(action)
        self.views["Why not?"].on_target(target)
        return self.text("Why not?", "answer")

    def show(self, character, seconds, as_coordinator=False):
        self.session.select(character, as_coordinator)
        self.session.source.seek(self.session.recording.frame_at(seconds))

    def actions_in_the_log(self, character, as_coordinator=False):
        """Each with its time's link."""
        self.show(character, np.inf, as_coordinator)
        self.views["Log"]._shown = 10**6
        rows = ((row, list(find(row, "entry-act"))) for row in self.find("Log", "tr"))
        return [(text_of(acts[0]), next(find(row, "button"))) for row, acts in rows if acts]


def find(node, css):
    if not isinstance(node, str):
        if css in (node[0], *node[1].get("class", "").split()):
            yield node
        for child in node[2]:
            yield from find(child, css)


def text_of(node):
    return node if isinstance(node, str) else "".join(map(text_of, node[2]))


def page_of(recording):
    Path("fight.replay").write_bytes(replay_bytes(recording))
    return Page(session_on("fight.replay"))


def matchup_of(*names):
    if names[-1].startswith("hunt"):
        ground = find_contest(["hunt/manual"])[1].ground.model_copy(
            update={"minutes": 1, "pairs": 2, "monsters": 40, "side": 60}
        )
        Path("short.toml").write_bytes(ground.as_toml())
        teams, world = find_contest(names, "short.toml")
    else:
        teams, world = find_contest(names)
    return world.matchup(*teams)


@cache
def recorded(*names):
    with closing(matchup_of(*names)) as matchup:
        (recorder := FightRecorder(matchup, SEEDING)).finish()
    return recorder
