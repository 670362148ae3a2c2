"""The `mlalgos` command: opens the lessons in a browser, served to this machine or, on request, to a classroom."""

import argparse
import ipaddress
import os
import socket
import sys
from pathlib import Path

import psutil
import segno

USUAL_PORT = 8501


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="mlalgos", description="Open the machine-learning lessons.")
    parser.add_argument("--port", type=int, help=f"the port to listen on (default: the first free from {USUAL_PORT})")
    parser.add_argument("--no-browser", action="store_true", help="print the address without opening it")
    parser.add_argument(
        "--classroom",
        nargs="?",
        const="",
        metavar="ADDRESS",
        help="serve the local network, at this address of the machine's (default: its busiest private one)",
    )
    parser.add_argument(
        "--memory", type=int, metavar="MB", help="for uploads and cached results (default: a quarter of the machine's)"
    )
    options = parser.parse_args(words)

    address, port = "127.0.0.1", options.port
    if options.classroom is not None:
        address, *others = [options.classroom] if options.classroom else network_addresses()
        port = free_port(address, port)
        announce(f"http://{address}:{port}", others)
    quarter = min(psutil.virtual_memory().total // 2**22, 2000)
    os.environ["MLALGOS_MEMORY_MB"] = str(options.memory or os.environ.get("MLALGOS_MEMORY_MB") or quarter)

    package = Path(__file__).resolve().parent
    installed = package / "_app" / "app.py"
    app = installed if installed.exists() else package.parent / "app.py"
    arguments = ["run", str(app), f"--server.address={address}"]
    if port is not None:
        arguments.append(f"--server.port={port}")
    if options.no_browser:
        arguments.append("--server.headless=true")

    from streamlit.web import cli

    cli.main(arguments, prog_name="mlalgos")


def network_addresses() -> list[str]:
    """This machine's private addresses, found with no help from the internet. The busiest is likely the Wi-Fi."""
    states, traffic = psutil.net_if_stats(), psutil.net_io_counters(pernic=True)
    found = [
        (traffic[name].bytes_recv if name in traffic else 0, entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET and name in states and states[name].isup
        if (ip := ipaddress.ip_address(entry.address)).is_private and not ip.is_loopback and not ip.is_link_local
    ]
    if not found:
        sys.exit("This machine is on no private network. Join the class's, or name an address: --classroom ADDRESS")
    return [address for _, address in sorted(found, reverse=True)]


def free_port(address: str, wanted: int | None) -> int:
    """The port has to be known before the address is printed."""
    for port in [wanted] if wanted else range(USUAL_PORT, USUAL_PORT + 100):
        try:
            socket.create_server((address, port)).close()
        except OSError as error:
            reason = error.strerror
        else:
            return port
    sys.exit(f"Cannot listen on {address}: {reason}")


def announce(url: str, others: list[str]) -> None:
    print(f"\nEveryone on this network can open {url}\n")
    # Half blocks make a code that fits a terminal, where its encoding has them.
    segno.make_qr(url).terminal(compact=sys.stdout.encoding.lower() == "utf-8", border=2)
    if others:
        print(f"If they cannot reach it, try --classroom {' or '.join(others)}")
    sys.stdout.flush()


if __name__ == "__main__":
    main()
