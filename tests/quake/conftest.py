import pytest

from cunning.hosts.quake import server
from cunning.hosts.quake.install import find_server


@pytest.fixture
def engine(program, monkeypatch):
    program("openarena-server")
    monkeypatch.setattr(server, "PATIENCE", 60.0)  # other tests may be compiling on every core
    return find_server()


@pytest.fixture
def servers(monkeypatch):
    """All that the test has started."""
    started, start = [], server.Server._start

    def noting(self, install):
        start(self, install)
        started.append(self)

    monkeypatch.setattr(server.Server, "_start", noting)
    return started
