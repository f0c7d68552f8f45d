"""Who plays against the squad: a person in the game's own client, or a stand-in."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from typing import Protocol

from cunning.agent.team import Team
from cunning.base.errors import CunningError
from cunning.papers.quake.engine.client import LOOPBACK, Client
from cunning.papers.quake.engine.install import GAME, find_client
from cunning.papers.quake.engine.maps import QuakeMap
from cunning.papers.quake.engine.session import QuakeSession
from cunning.papers.quake.engine.team_clients import TeamClients


class CampaignPlayer(Protocol):
    in_lock_step: bool

    def connect(self, session: QuakeSession) -> None: ...

    def begin_attempt(self, session: QuakeSession, quake_map: QuakeMap, enemies: list[Client], seed: int) -> None: ...

    def has_quit(self) -> bool: ...

    def close(self) -> None: ...


class HumanPlayer:
    in_lock_step = False

    def __init__(self, starts_client: bool, notify: Callable[[str], None]) -> None:
        self._install, self._starts_client, self._notify = find_client(), starts_client, notify
        if starts_client and sys.platform == "linux" and not ({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
            raise CunningError("there is no screen to play on; add --stand-in TEAM, or --no-client")
        self._process: subprocess.Popen[bytes] | None = None

    def connect(self, session: QuakeSession) -> None:
        """The client keeps its user's own settings, and finds our levels by a further search path."""
        settings = {"com_basegame": GAME, "fs_basepath": self._install.base, "com_homepath": ".openarena"}
        settings |= {"com_protocol": 71, "com_legacyprotocol": 71, "cl_motd": 0, "fs_steampath": session.server.home}
        words = [word for name, value in settings.items() for word in ("+set", name, str(value))]
        command = [str(self._install.program), *words, "+connect", f"{LOOPBACK}:{session.server.port}"]
        if not self._starts_client:
            self._notify(f"To join, run:\n  {shlex.join(command)}")
            return
        self._log = session.server.home / "client.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def begin_attempt(self, session: QuakeSession, quake_map: QuakeMap, enemies: list[Client], seed: int) -> None:
        """A person needs no setting up."""

    def has_quit(self) -> bool:
        if self._process and self._process.poll():
            last = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise CunningError(f"the game's client has failed; it needs a screen with OpenGL. It said: {last!r}")
        return bool(self._process and self._process.returncode == 0)

    def close(self) -> None:
        if self._process:
            self._process.terminate()
            try:
                self._process.wait(5.0)
            except subprocess.TimeoutExpired:
                self._process.kill()
                self._process.wait()


class StandIn:
    """It joins once and stays through each change of map, as a person does."""

    in_lock_step = True

    def __init__(self, team: Team) -> None:
        if len(team.members) != 1:
            raise CunningError(f"a stand-in is a team of one, and {team.name} has {len(team.members)}")
        self._team = team

    def connect(self, session: QuakeSession) -> None:
        self._clients = session.join([{"name": "Stand-in", "model": "sarge"}])

    def begin_attempt(self, session: QuakeSession, quake_map: QuakeMap, enemies: list[Client], seed: int) -> None:
        team = TeamClients(self._team, quake_map, len(enemies), seed)
        team.clients, team.enemies = self._clients, [client.number for client in enemies]
        session.teams.append(team)

    def has_quit(self) -> bool:
        return False

    def close(self) -> None:
        """The session closes its client."""
