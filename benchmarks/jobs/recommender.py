"""The peer here is Surprise, as scikit-learn has no recommender: pip install scikit-surprise"""

from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import LESSON, OTHER, TENFOLD, UPLOAD, Job
from mlalgos.collaborative import CollaborativeFilter
from mlalgos.factorisation import rmse
from mlalgos.splits import split


def busiest_first(ids):
    _, codes, counts = np.unique(ids, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-counts, kind="stable"))[codes]


def made_up(m, users, items):
    """Whole stars from two biases, five features and noise. A few items get most of the ratings."""
    rng = np.random.default_rng(0)
    pairs = np.unique(np.column_stack([rng.integers(users, size=m), (items * rng.random(m) ** 2).astype(int)]), axis=0)
    Theta, X = (rng.normal(0, 0.45, (n, 6))[ids] for n, ids in zip((users, items), pairs.T, strict=True))
    h = 3.3 + Theta[:, 0] + X[:, 0] + np.vecdot(Theta[:, 1:], X[:, 1:])
    return pairs, np.clip(np.round(rng.normal(h, 0.7)), 1, 5)


def tables(size):
    if size == TENFOLD:
        yield "generated", *made_up(400_000, 6_000, 4_000)
        return
    with np.load(Path(__file__).parents[2] / "sample_data" / "movielens" / "ratings.npz") as file:
        pairs, y = np.column_stack([busiest_first(file["user"]), busiest_first(file["film"])]), file["rating"]
    kept = pairs.max(axis=1) < 20 if size == LESSON else slice(None)
    yield "MovieLens", pairs[kept], y[kept].astype(float)
    if size == UPLOAD:
        yield "generated", *made_up(40_000, 600, 400)


def their_fit(peer, pairs, y):
    """Building the training set is part of their time, as numbering the ids is part of ours."""
    from surprise import Dataset, Reader

    table = pd.DataFrame({"user": pairs[:, 0], "item": pairs[:, 1], "stars": y})
    return peer.fit(Dataset.load_from_df(table, Reader(rating_scale=(y.min(), y.max()))).build_full_trainset())


def as_close(pairs, y, ours, theirs):
    """Our held-out RMSE is at most 0.5% above theirs."""
    return rmse(y, ours.predict(pairs)) <= 1.005 * rmse(y, np.array([theirs.predict(*p).est for p in pairs.tolist()]))


def jobs(size):
    if not find_spec("surprise"):
        print(f"| recommenders | {size} | skipped: they need scikit-surprise | | | |")
        return
    from surprise import SVD, BaselineOnly

    for data, pairs, y in tables(size):
        train, test = split(len(y), (0.8, 0.2))
        tuned = SVD(n_factors=20, n_epochs=40, lr_all=0.01, reg_all=0.1, random_state=0)
        for name, model, peer in (
            ("collaborative filter (Surprise)", CollaborativeFilter(), tuned),
            ("biases alone (Surprise)", CollaborativeFilter(k=0, growth=0), BaselineOnly(verbose=False)),
        ):
            ours, theirs = (partial(fit, pairs[train], y[train]) for fit in (model.fit, partial(their_fit, peer)))
            as_good = partial(as_close, pairs[test], y[test])
            yield Job(name, size, f"{data}, {len(train):,} ratings", ours, [theirs], as_good, OTHER)
