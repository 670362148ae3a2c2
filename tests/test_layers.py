"""Imports point one way: pages → dashboard → mlalgos."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ORACLES = {"sklearn", "scipy", "tests", "benchmarks"}
COMMAND = ["psutil", "segno", "streamlit"]  # for the one file that starts the app


def imports(path):
    """The packages that a file imports, less those inside the hook that only scikit-learn calls."""
    tree = ast.parse(path.read_text("utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == "__sklearn_tags__":
            node.body.clear()
    names = [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    return {name.split(".")[0] for name in names} - sys.stdlib_module_names


def test_mlalgos_needs_only_numpy():
    for path in (ROOT / "mlalgos").rglob("*.py"):
        assert imports(path) <= {"mlalgos", "numpy", *COMMAND * (path.name == "__main__.py")}, path


@pytest.mark.parametrize("folder", ["dashboard", "pages"])
def test_the_app_imports_no_page_and_no_oracle(folder):
    for path in (ROOT / folder).rglob("*.py"):
        assert not imports(path) & {"pages", *ORACLES}, path


def test_importing_mlalgos_loads_nothing_heavy():
    check = "import sys, mlalgos; sys.exit(bool({'pandas', 'streamlit', 'sklearn'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT).returncode == 0


def test_every_page_can_answer_a_cold_deep_link():
    for path in (ROOT / "pages").glob("[0-9]*.py"):
        assert path.read_text("utf-8").endswith('if __name__ == "__main__":\n    navigation.main()\n'), path
