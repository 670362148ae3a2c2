"""The words under each step of one run of k-means. Odd steps assign, and even steps move."""

from collections.abc import Sequence

import numpy as np

from dashboard.text import count, exact, number, plus, subscript
from mlalgos import Scaler
from mlalgos.arrays import Matrix, Vector
from mlalgos.cluster_studies import Clustering


def story(steps: Sequence[Clustering], t: int) -> str:
    centroids, labels, J = steps[t]
    if t == 0:
        return f"The start: {count(len(centroids), 'centroid')}, and no example assigned yet."
    if t == 1:
        return f"Assign: every example joins its nearest centroid. J is {number(J)}."
    fall = f"J goes from {number(steps[t - 1].cost)} to {number(J)}"
    if t % 2 == 0:
        empty = not np.bincount(labels, minlength=len(centroids)).all()
        jump = " One with no examples jumps to the example that is served worst." * empty
        return f"Move: each centroid goes to the mean of its examples. {fall}.{jump}"
    if changed := int(np.sum(labels != steps[t - 1].labels)):
        stop = f" The lesson stops here, after {count(t // 2, 'move')}." * (t == len(steps) - 1)
        return f"Assign: {count(changed, 'example')} changed cluster. {fall}.{stop}"
    return (
        f"No example changes cluster, so k-means has finished, after {count(t // 2, 'move')}. J went from "
        f"{number(steps[1].cost)} to {number(J)}. Step back to see how, or try another start."
    )


def arithmetic(steps: Sequence[Clustering], raw: Matrix, row: int, scaler: Scaler) -> list[str]:
    """One example's distances at each assignment, and its centroid's mean at each move, in the data's units."""
    x, more = scaler.transform(raw[row])[0], raw.shape[1] > 2
    units = [f" ÷ {number(s, 3)}²" * bool(s != 1) for s in scaler.scale_[:2]]

    def pair(x: Vector) -> str:
        return f"({number(x[0])}, {number(x[1])}{', …' * more})"

    lines = []
    for t, (mu, labels, _) in enumerate(steps):
        k = max(int(labels[row]), 0)
        name, place = f"μ{subscript(k + 1)}", (mu[k] * scaler.scale_ + scaler.mean_)[:2]
        if t % 2:
            size = float(np.vdot(mu, mu)) / 1e9
            squares = [number(exact(d, size), 3) for d in np.sum((x - mu) ** 2, axis=1).tolist()]
            terms = [f"({number(a)} {plus(-b)})²{unit}" for a, b, unit in zip(raw[row, :2], place, units, strict=True)]
            lines.append(
                f"The worked example has ‖x − μₖ‖² = {', '.join(squares)}, so c = {k + 1}.\n"
                f"‖x − {name}‖² = {' + '.join(terms)}{' + …' * more} = {squares[k]}"
            )
        elif t:
            mean = f"{pair((labels == k) @ raw[:, :2])} ÷ {np.count_nonzero(labels == k)} = {pair(place)}"
            lines.append(f"Add up the examples in cluster {k + 1}, and divide:\n{name} = {mean}")
        else:
            lines.append(f"{name} starts at {pair(place)}.")
    return lines
