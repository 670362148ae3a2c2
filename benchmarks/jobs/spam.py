from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve
from sklearn.pipeline import make_pipeline

from benchmarks.timing import LESSON, OTHER, TENFOLD, UPLOAD, Job
from mlalgos.confusion import threshold_curve
from mlalgos.text_classifier import TextClassifier


def messages(size):
    """The largest sets join each message to another of its kind, so that hardly any two are alike."""
    texts, kinds = (
        pd.read_csv(Path(__file__).parents[2] / "sample_data" / "sms.csv", keep_default_na=False).to_numpy().T
    )
    if size == LESSON:
        yield "300 messages", texts[:300], kinds[:300]
        yield f"{len(texts):,} messages", texts, kinds
    else:
        rng, m = np.random.default_rng(0), {UPLOAD: 20_000, TENFOLD: 200_000}[size]
        first, second = rng.integers(len(texts), size=(2, 2 * m))
        first, second = (picks[kinds[first] == kinds[second]][:m] for picks in (first, second))
        yield f"{m:,} pairs of messages", texts[first] + " " + texts[second], kinds[first]


def as_accurate(texts, kinds, ours, theirs):
    return ours.score(texts, kinds) >= theirs.score(texts, kinds) - 0.002


def our_best(y, scores):
    return threshold_curve(y, scores).outcomes.f1.max()


def their_best(y, scores):
    P, R, _ = precision_recall_curve(y, scores)
    return np.max(2 * P * R / np.maximum(P + R, 1e-300))


def jobs(size):
    rng, m = np.random.default_rng(0), {LESSON: 300, UPLOAD: 50_000, TENFOLD: 500_000}[size]
    y = rng.random(m) < 0.05
    scores = rng.normal(size=m) + y
    ours, theirs = partial(our_best, y, scores), partial(their_best, y, scores)
    yield Job("threshold curve", size, f"{m:,} scores", ours, [theirs], np.isclose, OTHER)

    for data, texts, kinds in messages(size):
        words = CountVectorizer(token_pattern=r"[^\W\d_]+", max_features=1000, binary=True)
        peers = [
            partial(make_pipeline(words, LogisticRegression(alpha=0.3, solver=solver)).fit, texts, kinds)
            for solver in ("lbfgs", "liblinear")
        ]
        ours = partial(TextClassifier(idea="words").fit, texts, kinds)
        yield Job("spam filter", size, data, ours, peers, partial(as_accurate, texts[:5000], kinds[:5000]))
