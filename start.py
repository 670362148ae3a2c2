"""Install into .venv, then open the app or run the tests. Needs nothing but Python 3.12 or later.

python3 start.py [options of the mlalgos command]
python3 start.py test [options of pytest]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(target: str) -> None:
    """Does nothing if these dependencies are already there, so later starts work offline."""
    listed = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = VENV / f"installed-{hashlib.sha256(listed + target.encode()).hexdigest()[:12]}"
    if not stamp.exists():
        print("Installing into .venv. This takes a minute or two, once.", flush=True)
        if not any(PYTHON.parent.glob("pip*")):
            venv.create(VENV, with_pip=True)
        if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", target], cwd=ROOT):
            sys.exit("The installation failed, for the reason above.")
        stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.hexversion < 0x030C0000:
        sys.exit(f"This needs Python 3.12 or later, and this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    install(".[dev]" if testing else ".")
    command = ["pytest", "-n", "auto", "--maxprocesses", "4", *arguments[1:]] if testing else ["mlalgos", *arguments]
    try:
        return subprocess.call([str(PYTHON), "-m", *command], cwd=ROOT)
    except KeyboardInterrupt:
        return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
