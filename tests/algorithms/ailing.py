"""Tables built to have one kind of trouble, for the doctor's tests and its benchmark."""

import numpy as np

KINDS = ("bias", "variance", "leak", "no signal", "neither")


def ailing(kind, task, seed):
    """The target, y, is a number, one of two even classes, or with "skewed" a class that one row in six has."""
    rng = np.random.default_rng(seed)
    m, n = (400, 120 if task != "regression" else 200) if kind == "variance" else (600, 5)
    X = rng.normal(size=(m, n))
    unseen = {"bias": 1.2, "leak": 1.2, "no signal": 1.0}.get(kind, 0.1)
    z = (kind != "no signal") * X.sum(axis=1) / np.sqrt(n) + unseen * rng.normal(size=m)
    y = z if task == "regression" else (z > np.quantile(z, 5 / 6 if task == "skewed" else 0.5)).astype(int)
    table = {f"x{j}": x for j, x in enumerate(X.T)} | {"y": y}
    if kind == "leak":
        table["later"] = np.exp(y + 0.05 * rng.normal(size=m))
    return table


def finding(checkup):
    return "leak" if checkup.leaks else checkup.diagnose().trouble
