"""One player's connection to a server on this machine, in protocol 72, whose channel is not scrambled."""

import re
import secrets
import socket
import struct
from typing import NamedTuple

from cunning.base.errors import EngineError
from cunning.papers.quake.engine.bits import BitReader, BitWriter, DamagedPacket, compress
from cunning.papers.quake.engine.snapshots import NO_SNAPSHOT, Fields, Snapshot, read_entity, read_snapshot

LOOPBACK, PROTOCOL = "127.0.0.1", 72
FIRST_PLAYER_STRING = 544

_OUT_OF_BAND = b"\xff" * 4  # opens a packet that belongs to no connection
_WORD, _FRAGMENTED, _FRAGMENT, _MAX_SNAPSHOTS = 0xFFFFFFFF, 1 << 31, 1300, 32
_NOTHING, _GAMESTATE, _CONFIG, _BASELINE, _COMMAND, _SNAPSHOT, _END = 1, 2, 3, 4, 5, 7, 8
_MOVE, _MOVE_NO_DELTA, _CLIENT_COMMAND, _CLIENT_END = 2, 3, 4, 5
_MOVE_WIDTHS = (16, 16, 16, 8, 8, 8, 16, 8)
_CONFIG_CHANGE = re.compile(r'(cs|bcs[012]) (\d{1,4}) "(.*)"\s*', re.DOTALL)


class UserCommand(NamedTuple):
    """A usercmd. A whole turn is 65536."""

    pitch: int = 0
    yaw: int = 0
    roll: int = 0
    forward: int = 0
    right: int = 0
    up: int = 0
    buttons: int = 0
    weapon: int = 0


def info_of(text: str) -> dict[str, str]:
    words = text.removeprefix("\\").split("\\")
    return dict(zip(words[::2], words[1::2], strict=False))


class Client:
    """Nothing here waits: `send` takes the next step of joining, or sends a move, and `receive` reads what has come."""

    def __init__(self, port: int, userinfo: dict[str, str]) -> None:
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind((LOOPBACK, 0))
        self.socket.connect((LOOPBACK, port))
        self.socket.setblocking(False)
        self.number = -1
        self.strings: dict[int, str] = {}
        self.snapshot = NO_SNAPSHOT
        self._userinfo, self._qport = userinfo, self.socket.getsockname()[1]
        self._challenge: int | None = None
        self._is_accepted = self._lacks_base = self._awaits_map = False
        self._sent = self._received = self._server_id = self._checksum_feed = 0
        self._last_command, self._last_command_hash = 0, 0
        self._unacknowledged: dict[int, str] = {}
        self._commands_sent = 0
        self._fragments, self._fragments_of, self._long_string = b"", 0, ""
        self._snapshots: dict[int, Snapshot] = {}
        self._baselines: dict[int, Fields] = {}

    @property
    def handshakes(self) -> int:
        """How many of the two steps, challenge and connect, the server has answered."""
        return (self._challenge is not None) + self._is_accepted

    def close(self) -> None:
        self.socket.close()

    def await_new_map(self) -> None:
        """Snapshots of the old one are ignored until it arrives."""
        self.snapshot, self._snapshots, self._awaits_map = NO_SNAPSHOT, {}, True

    def command(self, text: str) -> None:
        """It goes with each message, until the server has acknowledged it."""
        self._commands_sent += 1
        self._unacknowledged[self._commands_sent] = text

    def send(self, move: UserCommand, ahead: int) -> None:
        """`ahead` is how many ms after the last snapshot the move is for."""
        if self._challenge is None:
            self.socket.send(_OUT_OF_BAND + f"getchallenge {self._qport} Quake3Arena".encode())
        elif not self._is_accepted:
            link = {"protocol": PROTOCOL, "qport": self._qport, "challenge": self._challenge}
            link |= {"rate": 90000, "snaps": 1000, "teamoverlay": 0}
            info = {**self._userinfo, **link, "cl_guid": secrets.token_hex(16).upper()}
            text = "".join(f"\\{key}\\{value}" for key, value in info.items())
            self.socket.send(_OUT_OF_BAND + b"connect " + compress(f'"{text}"'.encode()))
        else:
            self._sent += 1
            check = (self._challenge ^ self._sent * self._challenge) & _WORD
            self.socket.send(struct.pack("<IHI", self._sent, self._qport, check) + self._message(move, ahead))

    def _message(self, move: UserCommand, ahead: int) -> bytes:
        out = BitWriter()
        for number in (self._server_id, self._received, self._last_command):
            out.number(number, 32)
        for number, text in self._unacknowledged.items():
            out.number(_CLIENT_COMMAND, 8)
            out.number(number, 32)
            out.string(text)
        if self.strings:
            time = self.snapshot.time + ahead if self.snapshot.is_in_the_world else 0
            key = self._checksum_feed ^ self._received ^ self._last_command_hash ^ time
            out.number(_MOVE_NO_DELTA if self._lacks_base or not self._snapshots else _MOVE, 8)
            out.number(1, 8)
            out.raw(0, 1)
            out.number(time, 32)
            out.raw(1, 1)
            for value, width in zip(move, _MOVE_WIDTHS, strict=True):
                out.raw(value != 0, 1)
                if value:
                    out.number(value ^ key, width)
        out.number(_CLIENT_END, 8)
        return out.packed()

    def receive(self, max_packets: int = 10_000) -> bool:
        """Returns whether there is a new snapshot."""
        before = self.snapshot
        for _ in range(max_packets):
            try:
                packet = self.socket.recv(65536)
            except BlockingIOError:
                break
            self.handle(packet)
        return self.snapshot is not before

    def handle(self, packet: bytes) -> None:
        if packet.startswith(_OUT_OF_BAND):
            self._handle_out_of_band(packet[4:].decode("ascii", "replace"))
            return
        if len(packet) < 8 or self._challenge is None:
            raise DamagedPacket("it has no header")
        marked, check = struct.unpack_from("<II", packet)
        sequence, payload = marked & ~_FRAGMENTED, packet[8:]
        if check != (self._challenge ^ sequence * self._challenge) & _WORD:
            raise DamagedPacket("its check word is wrong")
        if sequence <= self._received:
            return
        if marked & _FRAGMENTED:
            if len(payload) < 4 or len(payload) - 4 != int.from_bytes(payload[2:4], "little"):
                raise DamagedPacket("a fragment is not as long as it says")
            if sequence != self._fragments_of:
                self._fragments, self._fragments_of = b"", sequence
            if int.from_bytes(payload[:2], "little") != len(self._fragments):
                return  # one was lost, and the server will send again what matters
            self._fragments += payload[4:]
            if len(payload) - 4 == _FRAGMENT:
                return
            payload = self._fragments
        self._received = sequence
        self._read(BitReader(payload))

    def _handle_out_of_band(self, text: str) -> None:
        if self._challenge is None and (found := re.match(r"challengeResponse (-?\d{1,10})\b", text)):
            self._challenge = int(found[1])
        elif text.startswith("connectResponse"):
            self._is_accepted, self._received = True, 0  # it starts again if it was asked twice
        elif text.startswith("print"):
            raise EngineError(f"the game's server refused a player: {text.removeprefix('print').strip()!r}")

    def _read(self, bits: BitReader) -> None:
        done = bits.number(32)
        self._unacknowledged = {number: text for number, text in self._unacknowledged.items() if number > done}
        while (code := bits.number(8)) != _END:
            if code == _SNAPSHOT:
                snapshot = read_snapshot(bits, self._received, self._snapshots, self._baselines)
                self._lacks_base = snapshot is None
                if snapshot is None or self._awaits_map:
                    return
                self.snapshot = self._snapshots[self._received] = snapshot
                if len(self._snapshots) > _MAX_SNAPSHOTS:
                    del self._snapshots[next(iter(self._snapshots))]
            elif code == _COMMAND:
                self._run_command(bits.number(32), bits.string())
            elif code == _GAMESTATE:
                self._read_gamestate(bits)
            elif code != _NOTHING:
                raise DamagedPacket(f"it has a part of the unknown kind {code}")

    def _read_gamestate(self, bits: BitReader) -> None:
        self._last_command, self._awaits_map = bits.number(32), False
        self.strings, self._baselines, self._snapshots, self.snapshot = {}, {}, {}, NO_SNAPSHOT
        while (code := bits.number(8)) != _END:
            if code == _CONFIG:
                self._set_string(bits.number(16), bits.string())
            elif code == _BASELINE:
                number = bits.number(10)
                self._baselines[number] = read_entity(bits, None) or []
            else:
                raise DamagedPacket(f"its gamestate has a part of the unknown kind {code}")
        self.number, self._checksum_feed = bits.number(32), bits.number(32)

    def _run_command(self, number: int, text: str) -> None:
        if number <= self._last_command:
            return
        total = sum(ord(letter) * (119 + position) for position, letter in enumerate(text[:32]))
        self._last_command, self._last_command_hash = number, total ^ total >> 10 ^ total >> 20
        if text.startswith("disconnect"):
            raise EngineError(f"the game's server dropped a player: {text.removeprefix('disconnect').strip()}")
        if found := _CONFIG_CHANGE.fullmatch(text):
            self._long_string = found[3] if found[1] in ("cs", "bcs0") else self._long_string + found[3]
            if found[1] in ("cs", "bcs2"):
                self._set_string(int(found[2]), self._long_string)

    def _set_string(self, index: int, text: str) -> None:
        self.strings[index] = text
        if index == 1:
            if not re.fullmatch(r"-?\d{1,10}", server_id := info_of(text).get("sv_serverid", "")):
                raise DamagedPacket("it names no server id")
            self._server_id = int(server_id)
