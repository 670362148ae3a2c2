from functools import partial

import numpy as np
from sklearn import cluster

from benchmarks.timing import LESSON, SWEEP, TENFOLD, UPLOAD, Job
from dashboard.intake.datasets import bundled
from dashboard.intake.photos import bundled_photo
from mlalgos import Scaler
from mlalgos.colours import colour_histogram
from mlalgos.kmeans import KMeans, elbow


def made_up(m, n):
    """Eight clusters that overlap."""
    rng = np.random.default_rng(0)
    return rng.normal(0, 0.8, (8, n))[rng.integers(8, size=m)] + rng.normal(size=(m, n))


def tables(size):
    """With K, and the restarts for one fit and for an elbow."""
    if size == LESSON:
        yield "penguins, 342 × 4", Scaler().fit_transform(bundled("penguins").table), 3, 50, 20
        yield "genes, 189 × 500", bundled("genes").table.to_numpy(float), 7, 50, 0
    elif size == UPLOAD:
        yield "20,000 × 20", made_up(20_000, 20), 8, 10, 3
        yield "Shuttle, 30,000 × 9", Scaler().fit_transform(bundled("shuttle").table), 5, 10, 0
    else:
        yield "200,000 × 20", made_up(200_000, 20), 8, 3, 10


def as_good(ours, theirs):
    """The starts differ, so J may be up to 1% higher."""
    return ours.cost_ <= 1.01 * theirs.inertia_ / len(theirs.labels_)


def their_elbow(X, restarts):
    return [cluster.KMeans(k, n_init=restarts, random_state=0).fit(X) for k in range(1, 9)]


def our_colours(pixels):
    """J over every pixel, each with its own nearest colour, of a palette that is learnt from the histogram."""
    histogram = colour_histogram(pixels)
    return -KMeans(k=16, restarts=3).fit(histogram.colours, weights=histogram.counts).score(pixels.reshape(-1, 3))


def jobs(size):
    for data, X, k, restarts, each in tables(size):
        peers = [cluster.KMeans(k, n_init=restarts, algorithm=name, random_state=0) for name in ("lloyd", "elkan")]
        fits = partial(KMeans(k=k, restarts=restarts).fit, X), [partial(peer.fit, X) for peer in peers]
        yield Job("k-means", size, f"{data}, {restarts} restarts", *fits, as_good)
        if each:
            fits = partial(elbow, X, 8, restarts=each), [partial(their_elbow, X, each)]
            yield Job("the elbow, K = 1 to 8", size, data, *fits, lambda *both: all(map(as_good, *both)), SWEEP)
    if size == TENFOLD:
        pixels = bundled_photo("coffee").table
        X = pixels.reshape(-1, 3).astype(np.float32)
        fits = partial(our_colours, pixels), [partial(cluster.KMeans(16, n_init=1, random_state=0).fit, X)]
        yield Job("16 colours", size, "240,000 pixels", *fits, lambda a, b: a <= 1.01 * b.inertia_ / len(X))
