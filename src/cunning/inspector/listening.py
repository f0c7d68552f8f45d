"""The inspector's socket. This imports little, so that its address is known long before it can serve."""

import socket

from cunning.base.errors import CunningError

HOST = "127.0.0.1"
_DEFAULT_PORTS = range(7420, 7440)


def listen(port: int | None) -> socket.socket:
    """Without a port, on the first free one of a few."""
    for wanted in [*_DEFAULT_PORTS, 0] if port is None else [port]:
        try:
            listener = socket.create_server((HOST, wanted))
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each second message waits 40 ms
            return listener
        except OSError as error:
            cause = error.strerror
    raise CunningError(f"cannot listen on {HOST}:{port}: {cause}; choose another --port")
