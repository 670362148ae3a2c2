import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from dashboard.intake.datasets import Dataset, bundled, mnist
from dashboard.intake.sample import take
from tests.lessons.helpers import LESSONS

TABLE = pd.DataFrame({"a": np.arange(12.0), "unused": np.nan, "b": np.arange(12.0) ** 2, "y": -np.arange(12.0)})
TABLE.loc[3, "b"] = TABLE.loc[8, "y"] = np.nan
COLUMNS = ("b", "a", "y")


def sample(rows, seed, edits=()):
    return take(Dataset("key", "Name", TABLE), COLUMNS, (TABLE["y"].to_numpy(), ()), rows, seed, edits)


@settings(max_examples=40)
@given(
    st.integers(1, 13),
    st.integers(0, 99),
    st.dictionaries(st.integers(-3, 11), st.none() | st.tuples(*[st.floats(-200, 200)] * 3), max_size=5),
)
def test_a_sample_is_complete_rows_of_the_table_with_the_edits_made(rows, seed, edits):
    plain = sample(rows, seed).table
    assert (
        plain.to_numpy().tolist() == TABLE.dropna(subset=list(COLUMNS)).loc[plain.index, list(COLUMNS)].values.tolist()
    )
    assert len(plain) == min(rows, 10)
    assert set(plain.index) <= set(sample(rows + 1, seed).table.index)

    edited, before = (
        sample(rows, seed, tuple(edits.items())),
        dict(zip(plain.index, map(tuple, plain.values), strict=True)),
    )
    after = {row: at for row, at in (before | edits).items() if at}
    assert dict(zip(edited.table.index, map(tuple, edited.table.values), strict=True)) == after
    every = np.array([*before.values(), *after.values()])
    assert edited.extent.tolist() == [every.min(axis=0).tolist(), every.max(axis=0).tolist()]


def test_the_summary_counts_the_sample_the_edits_and_the_gaps():
    summary = sample(4, 0, ((-1, (1.0, 2.0, 3.0)),)).summary
    assert summary == "Name: a random 4 of 10 rows, with 1 edit of yours. Left out 2 rows with a gap."


def test_mnist_is_held_once_and_sampled_as_small_integers():
    assert np.shares_memory(bundled("mnist").values, mnist()["images"])
    lesson = LESSONS["pca_in_practice"]
    assert lesson.source.load({**lesson.defaults, "data": "mnist"}, None).table.to_numpy().itemsize == 2
