"""A server and the clients that we run on it, a tick at a time: in lock-step, or as fast as the clock."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from cunning.base.errors import CunningError
from cunning.papers.quake.engine.client import FIRST_PLAYER_STRING, Client, UserCommand, info_of
from cunning.papers.quake.engine.install import Install
from cunning.papers.quake.engine.maps import QuakeMap
from cunning.papers.quake.engine.scoreboard import Scoreboard
from cunning.papers.quake.engine.server import TIMEOUT, QuakeServer
from cunning.papers.quake.engine.team_clients import HEALTH, WEAPONS, TeamClients
from cunning.worlds.shooter.arsenal import TICK, Weapon

_MAX_CLIENTS = 64
_RETRY, _HANDSHAKE_RETRY = 0.02, 1.0  # seconds; the server answers few challenges a second
_MAX_PACKETS = 32  # packets: between two lock-steps they can come faster than we read them
_FIRST_WEAPONS = 1 << Weapon.GAUNTLET | 1 << Weapon.MACHINEGUN


class QuakeSession:
    def __init__(self, install: Install, quake_map: QuakeMap, settings: Mapping[str, object], lock_step: bool) -> None:
        self.server = QuakeServer(install, quake_map.name, quake_map.compiled, settings, lock_step)
        self.score, self.clients, self.teams = Scoreboard(), list[Client](), list[TeamClients]()
        self.server.on_line = self.score.read_line

    def join(self, userinfos: Sequence[dict[str, str]]) -> list[Client]:
        """Before any lock-step begins. They are in the world when this returns."""
        joining = [Client(self.server.port, userinfo) for userinfo in userinfos]
        self.clients += joining
        deadline, due = time.monotonic() + TIMEOUT, dict.fromkeys(joining, 0.0)
        with self._reporting_failure():
            while not all(client.snapshot.is_in_the_world for client in self.clients):
                for client in self.clients:
                    handshakes = client.handshakes
                    has_news = client.receive(_MAX_PACKETS) or client.handshakes > handshakes
                    if has_news or time.monotonic() > due.get(client, 0.0):
                        client.send(UserCommand(), TICK)
                        due[client] = time.monotonic() + (_RETRY if client.handshakes == 2 else _HANDSHAKE_RETRY)
                self.server.wait_for([client.socket.fileno() for client in self.clients], deadline, _RETRY)
                self.server.read_console()
        for stats in (client.snapshot.stats for client in joining):
            if stats[HEALTH] > 0 and stats[WEAPONS] & _FIRST_WEAPONS != _FIRST_WEAPONS and stats[WEAPONS] != 0:
                raise CunningError("this game numbers a player's stats otherwise than Debian's OpenArena 0.8.8 does")
        return joining

    def add_team(self, team_clients: TeamClients, userinfos: Sequence[dict[str, str]]) -> None:
        team_clients.clients = self.join(userinfos)
        self.teams.append(team_clients)

    def change_map(self, quake_map: QuakeMap, leaving: Sequence[Client]) -> None:
        """All teams are removed. The clients that stay are in the new map once the next ones have joined."""
        for client in leaving:
            client.command("disconnect")
            self.clients.remove(client)
            with self._reporting_failure():
                client.send(UserCommand(), TICK)
            client.close()
        self.teams.clear()
        self.server.change_map(quake_map.name, quake_map.compiled)
        self.score.entered.clear()
        for client in self.clients:
            client.await_new_map()

    def lock(self) -> None:
        self.server.lock()
        for client in self.clients:
            client.receive()

    def players(self) -> dict[int, dict[str, str]]:
        """By their clients' numbers, ours among them."""
        strings = (self.clients[0].strings.get(FIRST_PLAYER_STRING + number) for number in range(_MAX_CLIENTS))
        return {number: info_of(text) for number, text in enumerate(strings) if text}

    def tick(self, moves: Mapping[Client, UserCommand] | None = None) -> None:
        """Without `moves`, the teams' brains decide. A client that has none stands still."""
        if moves is None:
            moves = {client: move for team in self.teams for client, move in team.moves(self.score)}
        with self._reporting_failure():
            for client in self.clients:
                client.send(moves.get(client, UserCommand()), TICK)
            if self.server.is_locked:
                self.server.release()
            deadline, waiting = time.monotonic() + TIMEOUT, self.clients
            while waiting:
                ready = self.server.wait_for([client.socket.fileno() for client in waiting], deadline)
                waiting = [c for c in waiting if not (c.socket.fileno() in ready and c.receive())]
                if self.server.console in ready:  # the frame's lines were written before its snapshots
                    self.server.read_console()

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except ConnectionError:
            raise self.server.failure("has stopped") from None

    def close(self) -> None:
        for client in self.clients:
            client.close()
        self.server.close()
