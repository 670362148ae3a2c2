import os
import socket
from types import SimpleNamespace

import psutil
import pytest
from streamlit.web import cli

from mlalgos import __main__ as command


@pytest.fixture
def launched(monkeypatch):
    """Streamlit's arguments. Nothing is started."""
    arguments = []
    monkeypatch.setattr(cli, "main", lambda words, prog_name: arguments.extend(words))
    monkeypatch.setenv("MLALGOS_MEMORY_MB", "")
    return arguments


def pretend_network(monkeypatch, **cards):
    """Each card is its address, whether it is up, and the bytes that it has received."""

    def table(row):
        return lambda pernic=True: {name: row(*card) for name, card in cards.items()}

    monkeypatch.setattr(
        psutil, "net_if_addrs", table(lambda ip, *_: [SimpleNamespace(family=socket.AF_INET, address=ip)])
    )
    monkeypatch.setattr(psutil, "net_if_stats", table(lambda _, up, __: SimpleNamespace(isup=up)))
    monkeypatch.setattr(psutil, "net_io_counters", table(lambda _, __, got: SimpleNamespace(bytes_recv=got)))
    monkeypatch.setattr(command, "free_port", lambda address, wanted: wanted or 8501)


def test_by_default_it_serves_this_machine_alone(launched):
    command.main(["--memory", "900"])
    assert "--server.address=127.0.0.1" in launched
    assert os.environ["MLALGOS_MEMORY_MB"] == "900"


def test_a_classroom_is_served_at_the_busiest_private_address(launched, monkeypatch, capsys):
    pretend_network(
        monkeypatch,
        lo=("127.0.0.1", True, 10**12),
        bridge=("172.17.0.1", True, 10),
        wifi=("192.168.1.20", True, 10**6),
        cable=("10.0.0.5", False, 10**9),
        stray=("169.254.3.3", True, 10**9),
    )
    command.main(["--classroom"])
    assert {"--server.address=192.168.1.20", "--server.port=8501"} <= {*launched}
    printed = capsys.readouterr().out
    assert "http://192.168.1.20:8501" in printed
    assert "--classroom 172.17.0.1\n" in printed
    assert "█▀▀▀▀▀█" in printed or "▄▄▄▄▄" in printed  # a corner of the QR code


def test_with_no_network_it_says_so(launched, monkeypatch):
    pretend_network(monkeypatch, lo=("127.0.0.1", True, 0))
    with pytest.raises(SystemExit, match="no private network"):
        command.main(["--classroom"])
    assert not launched


def test_a_port_in_use_is_not_announced(launched, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="Cannot listen"):
        command.main(["--classroom", "127.0.0.1", "--port", str(taken.getsockname()[1])])
    assert not capsys.readouterr().out
