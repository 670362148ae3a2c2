from functools import partial

import numpy as np
from sklearn.decomposition import FastICA

from dashboard.sources.party import bundled_party
from mlalgos.ica import ICA


def sources():
    speech = bundled_party("voices").table.astype(float)
    yield "speech, 300 × 2", speech[::320]
    yield "speech, 32,000 × 2", speech[::3]
    yield "speech, 960,000 × 2", np.tile(speech, (10, 1))
    yield "20,000 × 20", np.random.default_rng(0).laplace(size=(20_000, 20))


def as_clean(X, S, ours, theirs):
    """The source that we recover least well correlates as highly as theirs does, to four decimal places."""
    k = S.shape[1]
    a, b = (abs(np.corrcoef(each.transform(X).T, S.T)[:k, k:]).max(axis=0).min() for each in (ours, theirs))
    return a >= b - 1e-4


def jobs():
    for size, S in sources():
        X = S @ np.random.default_rng(1).normal(size=(S.shape[1], S.shape[1]))
        # Its usual tol is far looser than ours: 1 − cos of the last turn, where ours is the turn itself.
        peer = FastICA(whiten_solver="eigh", random_state=0)
        yield "ICA", size, partial(ICA().fit, X), [partial(peer.fit, X)], partial(as_clean, X, S)
