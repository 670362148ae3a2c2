from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import decomposition

from mlalgos.pca import PCA

FOLDER = Path(__file__).parents[2] / "sample_data"


def as_good(ours, theirs):
    return ours.variance_retained_ >= theirs.explained_variance_ratio_.sum() - 1e-9


def jobs():
    tumours, genes, digits = (
        pd.read_csv(FOLDER / f"{name}.csv").iloc[:, :-1].to_numpy(float) for name in ("tumours", "genes", "digits")
    )
    rng = np.random.default_rng(0)
    for size, X, k, solvers in [
        ("tumours, 300 × 30", tumours[:300], 2, ["covariance_eigh", "full"]),
        ("digits, 1,797 × 64", digits, 40, ["covariance_eigh"]),
        ("genes, 189 × 500", genes, 10, ["full", "randomized", "arpack"]),
        ("50,000 × 40", rng.normal(size=(50_000, 40)) @ rng.normal(size=(40, 40)), 10, ["covariance_eigh"]),
    ]:
        peers = [partial(decomposition.PCA(k, svd_solver=name, random_state=0).fit, X) for name in solvers]
        yield f"PCA, k = {k}", size, partial(PCA(k=k).fit, X), peers, as_good
