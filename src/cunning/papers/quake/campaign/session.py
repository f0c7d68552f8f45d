"""One sitting of a campaign: attempt after attempt, on one server, until the player wins the last level or leaves."""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Literal

from cunning.base.errors import CunningError
from cunning.base.kernel.seeds import derive_seed
from cunning.papers.quake.campaign.campaign_file import Campaign, CampaignLevel
from cunning.papers.quake.campaign.enemies import Enemies
from cunning.papers.quake.campaign.players import CampaignPlayer
from cunning.papers.quake.campaign.progress import Attempt
from cunning.papers.quake.engine.client import Client
from cunning.papers.quake.engine.compiler import plain_text
from cunning.papers.quake.engine.install import Install
from cunning.papers.quake.engine.maps import QuakeMap, level_stage, stock_stage
from cunning.papers.quake.engine.session import QuakeSession
from cunning.papers.quake.engine.team_clients import TeamClients
from cunning.worlds.shooter.arsenal import TICK
from cunning.worlds.shooter.level import STOCK_LEVELS

_TEAM_GAME = {"g_gametype": 3, "g_weaponTeamRespawn": 5, "sv_hostname": "Cunning", "g_teamAutoJoin": 0}
_RED, _BLUE = "1", "2"
_MODELS = ("skelebot", "gargoyle", "smarine")
_SECOND = 1000 // TICK  # ticks
_PAUSE, _SAVE_EVERY, _ASK_EVERY = 4 * _SECOND, 30 * _SECOND, _SECOND


def stages_of(plan: Campaign, install: Install) -> list[QuakeMap]:
    def stage(chapter: CampaignLevel) -> QuakeMap:
        try:
            return (
                stock_stage(install, chapter.map, STOCK_LEVELS)
                if isinstance(chapter.map, str)
                else level_stage(chapter.map)
            )
        except CunningError as error:
            raise error if error.problems[0].place else CunningError(str(error), chapter.place) from None

    return list(map(stage, plan.chapters))


class CampaignSession:
    def __init__(
        self, plan: Campaign, squad: Enemies, player: CampaignPlayer, seed: int, tell: Callable[[str], None]
    ) -> None:
        self._plan, self._squad, self._player, self._seed, self._tell = plan, squad, player, seed, tell
        self._number: int | None = None  # the player's client's
        self._ticks_left = math.inf
        self._attempts = 0

    def play(
        self, install: Install, stages: list[QuakeMap], level: int, minutes: float | None
    ) -> Generator[Attempt, None, None]:
        """Each attempt as it ends. `level` counts from 1."""
        self._ticks_left = math.inf if minutes is None else minutes * 60 * _SECOND
        TeamClients(self._squad.of(1), stages[level - 1], 1, 0)  # compiles, before anyone waits
        session = QuakeSession(install, stages[level - 1], _TEAM_GAME, self._player.in_lock_step)
        with closing(session), closing(self._player):
            self._player.invite(session)
            while True:
                yield (attempt := self._attempt(session, stages[level - 1], level))
                level += attempt.end == "won"
                if attempt.end == "left":
                    return
                verdict = "You lost. Again!" if attempt.end == "lost" else "Level won!"
                self._pause(session, verdict if level <= len(stages) else "You have won the campaign!")
                if level > len(stages):
                    return
                session.change_map(stages[level - 1], leaving=session.teams_clients[0].clients)

    def _attempt(self, session: QuakeSession, stage: QuakeMap, level: int) -> Attempt:
        chapter, score = self._plan.chapters[level - 1], session.score
        self._attempts += 1
        team_clients = TeamClients(
            self._squad.of(chapter.enemies), stage, 1, derive_seed(self._seed, "squad", self._attempts)
        )
        session.enlist(team_clients, [_userinfo(number) for number in range(chapter.enemies)])
        self._player.face(session, stage, team_clients.clients, derive_seed(self._seed, "player", self._attempts))
        if self._player.in_lock_step:
            session.lock()
        if (player := self._muster(session, team_clients.clients)) is None:
            return Attempt(level=level, end="left", frags=0, deaths=0, seconds=0.0)
        team_clients.enemies, first_frags, first_deaths = [player], score.frags[player], score.deaths[player]
        task = f"enemies {chapter.enemies}, frags to win {chapter.frags}, lives {chapter.lives}"
        self._tell(f"Level {level} of {len(self._plan.chapters)}, {chapter.title}: {task}.")
        _show(session, f"{chapter.title}: {chapter.frags} frags to win")
        ticks, frags, deaths = 0, 0, 0
        with team_clients.crew.trying(self._squad.trial) as team_clients.brain_state:
            while frags < chapter.frags and deaths < chapter.lives and ticks < self._ticks_left:
                session.tick()
                ticks += 1
                if (now := (score.frags[player] - first_frags, score.deaths[player] - first_deaths)) != (frags, deaths):
                    frags, deaths = now
                    _show(session, f"Frags: {frags} of {chapter.frags}   Lives: {chapter.lives - deaths}")
                if ticks % _SAVE_EVERY == 0:
                    self._squad.save()
                if ticks % _ASK_EVERY == 0 and (self._player.has_quit() or player not in session.players()):
                    break
        self._ticks_left -= ticks
        end: Literal["won", "lost", "left"] = "lost" if deaths >= chapter.lives else "left"
        end = "won" if frags >= chapter.frags else end
        return Attempt(level=level, end=end, frags=frags, deaths=deaths, seconds=ticks / _SECOND)

    def _muster(self, session: QuakeSession, enemies: list[Client]) -> int | None:
        """Wait until the squad is red, and the player is blue and in the world. None if the player leaves."""
        ours = {client.number for client in enemies}
        while not self._player.has_quit():
            players = session.players()
            if self._number is not None and self._number not in players:
                break
            self._number = min(players.keys() - ours, default=None) if self._number is None else self._number
            wanted = dict.fromkeys(ours, _RED) | (
                {self._number: _BLUE} if self._number in session.score.entered else {}
            )
            strays = [number for number, team in wanted.items() if players.get(number, {}).get("t") != team]
            if self._number in wanted and not strays:
                return self._number
            for number in strays[:1]:
                session.server.order(f"forceteam {number} {'red' if number in ours else 'blue'}")
            for _ in range(4):
                session.tick({})
        return None

    def _pause(self, session: QuakeSession, message: str) -> None:
        _show(session, message)
        for _ in range(_PAUSE):
            session.tick({})


def _show(session: QuakeSession, message: str) -> None:
    session.server.order(f'cp "{plain_text(message)}"')


def _userinfo(number: int) -> dict[str, str]:
    model = _MODELS[number % len(_MODELS)]
    return {"name": f"Boltz-{number + 1}"} | dict.fromkeys(
        ("model", "headmodel", "team_model", "team_headmodel"), model
    )
