"""The peer here is Surprise, as scikit-learn has no recommender: pip install scikit-surprise"""

import sys
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd

from dashboard.intake.ratings import movielens
from mlalgos.collaborative import CollaborativeFilter
from mlalgos.factorisation import rmse
from mlalgos.splits import split


def their_fit(peer, pairs, y):
    """Building the training set is part of their time, as numbering the ids is part of ours."""
    from surprise import Dataset, Reader

    table = pd.DataFrame({"user": pairs[:, 0], "item": pairs[:, 1], "stars": y})
    return peer.fit(Dataset.load_from_df(table, Reader(rating_scale=(y.min(), y.max()))).build_full_trainset())


def as_close(pairs, y, ours, theirs):
    """Our held-out RMSE is at most 0.5% above theirs."""
    return rmse(y, ours.predict(pairs)) <= 1.005 * rmse(y, np.array([theirs.predict(*p).est for p in pairs.tolist()]))


def jobs():
    if not find_spec("surprise"):
        print("The recommender jobs are skipped: they need scikit-surprise.", file=sys.stderr)
        return
    from surprise import SVD, BaselineOnly

    data = movielens().table
    pairs, y = np.column_stack([data["user"], data["item"]]), data["stars"]
    for kept in (pairs.max(axis=1) < 20, slice(None)):
        some, stars = pairs[kept], y[kept]
        train, test = split(len(stars), (0.8, 0.2))
        tuned = SVD(n_factors=20, n_epochs=40, lr_all=0.01, reg_all=0.1, random_state=0)
        for name, ours, peer in (
            ("collaborative filter, beside Surprise", CollaborativeFilter(), tuned),
            ("biases alone, beside Surprise", CollaborativeFilter(k=0, growth=0), BaselineOnly(verbose=False)),
        ):
            fits = partial(ours.fit, some[train], stars[train]), [partial(their_fit, peer, some[train], stars[train])]
            yield name, f"MovieLens, {len(train):,} ratings", *fits, partial(as_close, some[test], stars[test])
