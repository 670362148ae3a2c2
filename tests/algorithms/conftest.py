import json

import pandas as pd
import pytest


@pytest.fixture(scope="session")
def published(answers):
    """A value published with the course's exercises, to compare within its tolerance."""
    entries = json.loads((answers / "course/expected.json").read_text(encoding="utf-8"))["entries"]
    by_name = {entry["id"]: entry for entry in entries}
    return lambda name: pytest.approx(by_name[name]["value"], abs=by_name[name]["tolerance"])


@pytest.fixture(scope="session")
def exercise(answers):
    """An exercise's X and y."""

    def load(name):
        table = pd.read_csv(answers / "course" / f"{name}.csv").to_numpy()
        return table[:, :-1], table[:, -1]

    return load
