from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn import cluster

from mlalgos import Scaler
from mlalgos.colours import colour_histogram, pixel_cost
from mlalgos.kmeans import KMeans, elbow

FOLDER = Path(__file__).parents[2] / "sample_data"


def made_up(m, n):
    """Eight clusters that overlap."""
    rng = np.random.default_rng(0)
    return rng.normal(0, 0.8, (8, n))[rng.integers(8, size=m)] + rng.normal(size=(m, n))


def as_good(ours, theirs):
    """The starts differ, so J may be up to 1% higher."""
    return ours.cost_ <= 1.01 * theirs.inertia_ / len(theirs.labels_)


def their_elbow(X, restarts):
    return [cluster.KMeans(k, n_init=restarts, random_state=0).fit(X) for k in range(1, 9)]


def our_colours(pixels):
    histogram = colour_histogram(pixels)
    model = KMeans(k=16, restarts=3, tol=1e-4).fit(histogram.colours, weights=histogram.counts)
    return pixel_cost(histogram, model.labels_, model.centroids_), model.labels_[histogram.pools]


def jobs():
    penguins = Scaler().fit_transform(pd.read_csv(FOLDER / "penguins.csv").iloc[:, :-1])
    genes = pd.read_csv(FOLDER / "genes.csv").iloc[:, :-1].to_numpy()
    small, large = ("penguins, 342 × 4", penguins), ("20,000 × 20", made_up(20_000, 20))
    for size, X, k, restarts in [(*small, 3, 50), ("genes, 189 × 500", genes, 7, 50), (*large, 8, 10)]:
        peers = [cluster.KMeans(k, n_init=restarts, algorithm=name, random_state=0) for name in ("lloyd", "elkan")]
        fits = partial(KMeans(k=k, restarts=restarts).fit, X), [partial(peer.fit, X) for peer in peers]
        yield f"k-means, {restarts} restarts", size, *fits, as_good
    for size, X, restarts in [(*small, 20), (*large, 3)]:
        fits = partial(elbow, X, 8, restarts=restarts), [partial(their_elbow, X, restarts)]
        yield "the elbow, K = 1 to 8", size, *fits, lambda ours, theirs: all(map(as_good, ours, theirs))

    pixels = np.asarray(Image.open(FOLDER / "photos" / "coffee.jpg"))
    X = pixels.reshape(-1, 3).astype(np.float32)
    fits = partial(our_colours, pixels), [partial(cluster.KMeans(16, n_init=1, random_state=0).fit, X)]
    yield (
        "16 colours",
        "every pixel of 600 × 400",
        *fits,
        lambda ours, theirs: ours[0] <= 1.01 * theirs.inertia_ / len(X),
    )
