"""The `mlalgos` command: opens the lessons in a browser, served to this machine only."""

import argparse
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="mlalgos", description="Open the machine-learning lessons.")
    parser.add_argument("--port", type=int, help="the port to listen on (default: the first free from 8501)")
    parser.add_argument("--no-browser", action="store_true", help="print the address without opening it")
    options = parser.parse_args()

    package = Path(__file__).resolve().parent
    installed = package / "_app" / "app.py"
    app = installed if installed.exists() else package.parent / "app.py"
    arguments = ["run", str(app), "--server.address=127.0.0.1", "--server.fileWatcherType=none"]
    if options.port is not None:
        arguments.append(f"--server.port={options.port}")
    if options.no_browser:
        arguments.append("--server.headless=true")

    from streamlit.web import cli

    cli.main(arguments, prog_name="mlalgos")


if __name__ == "__main__":
    main()
