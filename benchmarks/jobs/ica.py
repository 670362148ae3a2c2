from functools import partial

import numpy as np
from sklearn.decomposition import FastICA

from benchmarks.timing import LESSON, UPLOAD, Job
from dashboard.sources.party import bundled_party
from mlalgos.ica import ICA


def sources(size):
    speech = bundled_party("voices").table.astype(float)
    if size == LESSON:
        yield "speech, 300 × 2", speech[::320]
    else:
        sound, m = (speech[::3], 20_000) if size == UPLOAD else (np.tile(speech, (10, 1)), 200_000)
        yield f"speech, {len(sound):,} × 2", sound
        yield f"{m:,} × 20", np.random.default_rng(0).laplace(size=(m, 20))


def as_clean(X, S, ours, theirs):
    """The source that we recover least well correlates as highly as theirs does, to four decimal places."""
    k = S.shape[1]
    a, b = (abs(np.corrcoef(each.transform(X).T, S.T)[:k, k:]).max(axis=0).min() for each in (ours, theirs))
    return a >= b - 1e-4


def jobs(size):
    for data, S in sources(size):
        X = S @ np.random.default_rng(1).normal(size=(S.shape[1], S.shape[1]))
        # Its usual tol is far looser than ours: 1 − cos of the last turn, where ours is the turn itself.
        peer = FastICA(whiten_solver="eigh", random_state=0)
        yield Job("ICA", size, data, partial(ICA().fit, X), [partial(peer.fit, X)], partial(as_clean, X, S))
