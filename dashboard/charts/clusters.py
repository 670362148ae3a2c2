"""Examples with no labels, the clusters that k-means makes of them, and its costs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, label, line, span
from dashboard.charts.palette import BEST, CLASSES, DATA, INK, MODEL, MUTED, PAPER, faint
from dashboard.charts.unlabelled import NARROW, cursor, worked_example
from dashboard.stage import Each, Panel, Points, Spec
from dashboard.text import for_plotly
from mlalgos.arrays import Matrix, Vector

# Plotly's numbers for the palette's markers, so that a frame's markers travel at a byte each.
SYMBOLS = np.array([0, 5, 1, 2, 4, 6, 3, 17, 13, 25], np.uint8)
SCALE = [[(k + edge) / 11, colour] for k, colour in enumerate([*CLASSES, DATA]) for edge in (0, 1)]


def cluster_dots(places: Matrix, labels: NDArray[Any]) -> Spec:
    """Each example in its cluster's colour and marker, with a row of labels for each frame. −1 is no cluster."""
    codes = np.where(labels < 0, 10, labels).astype(np.uint8)
    spec = dots(places[:, 0], places[:, 1], Each(codes), size=8 if len(places) <= 200 else 7, hoverinfo="skip")
    spec["marker"] |= {"colorscale": SCALE, "cmin": -0.5, "cmax": 10.5, "symbol": Each(SYMBOLS[codes % 10])}
    spec["marker"]["opacity"] = 0.8
    return spec


def stacked(frames: Sequence[NDArray[Any]], fill: float) -> NDArray[Any]:
    """A matrix for each frame as one array. Frames with fewer rows, as with a smaller K, are filled out."""
    every = np.full((len(frames), max(map(len, frames)), frames[0].shape[1]), fill)
    for t, frame in enumerate(frames):
        every[t, : len(frame)] = frame
    return every


def centroid_marks(centroids: Sequence[Matrix]) -> list[Spec]:
    """Each frame's centroids, as numbered discs."""
    x, y = map(Each, np.moveaxis(stacked(centroids, np.nan), -1, 0))
    discs = dots(x, y, CLASSES, size=21)
    discs["marker"]["line"] = {"color": INK, "width": 2}
    return [discs, label(x, y, [f"<b>{k + 1}</b>" for k in range(10)], PAPER, size=12)]


def trails(path: Matrix) -> Spec:
    """The way that each centroid has come, from (frames, K, 2) places."""
    so_far = [np.vstack([path[: t + 1 : 2], path[t : t + 1], np.nan * path[:1]]) for t in range(len(path))]
    x, y = (Each([frame[..., j].T.ravel() for frame in so_far]) for j in (0, 1))
    return line(x, y, INK, width=1.5)


def clusters_panel(
    layout: Spec,
    places: Matrix,
    labels: NDArray[Any],
    centroids: Sequence[Matrix],
    ring: Vector | None,
    points: Sequence[Points],
) -> Panel:
    """Trace 0 is the examples. A single run has a worked example to `ring`, and its starts are trace 1."""
    traces = [cluster_dots(places, labels)]
    if ring is not None:
        traces += [
            dots(centroids[0][:, 0], centroids[0][:, 1], INK, "start", size=13, symbol="circle-open"),
            trails(np.array(centroids)),
            worked_example(ring),
        ]
    alt = f"{len(places)} examples, in the colours of their nearest centroids."
    return Panel("The clusters", [*traces, *centroid_marks(centroids)], layout, alt=alt, width=1.7, points=points)


def cost_layout(across: Spec, J: Any) -> Spec:
    up = axis("Cost J", (0, 1.08 * float(np.max(J)) or 1))
    return {"xaxis": across | {"zeroline": False}, "yaxis": up, "legend": LEGEND_ABOVE, "margin": NARROW | {"l": 58}}


def steps_panel(J: Vector) -> Panel:
    """J after each half step, from the first assignment."""
    steps = np.arange(1, len(J) + 1)
    traces = [
        line(steps, J, faint(MODEL, 0.5), width=2),
        dots(steps[::2], J[::2], MODEL, "assign"),
        dots(steps[1::2], J[1::2], INK, "move", symbol="diamond"),
        cursor(np.append(np.nan, steps), np.append(np.nan, J)),
    ]
    return Panel("J after each step", traces, cost_layout(axis("Step", span([0, len(J)])), J), alt="J never rises.")


def restarts_panel(J: Vector, shown: Sequence[int]) -> Panel:
    runs, best = np.arange(1, len(J) + 1), int(J.argmin())
    traces = [
        dots(runs, J, faint(MODEL, 0.6), size=7 if len(J) <= 100 else 5),
        line(runs, np.minimum.accumulate(J), BEST, "the best so far", width=2),
        cursor(runs[list(shown)], J[list(shown)]),
    ]
    layout = cost_layout(axis("Random start", span(runs)), J)
    return Panel("Where each start ends", traces, layout, alt=f"Start {best + 1} ends lowest.")


def elbow_panel(J: Vector) -> Panel:
    K = np.arange(1, len(J) + 1)
    traces = [line(K, J, MODEL), dots(K, J, MODEL), cursor(K, J)]
    layout = cost_layout(axis("Clusters, K", (0.5, len(J) + 0.5), dtick=1), J)
    return Panel("The lowest J for each K", traces, layout, alt=f"J for K from 1 to {len(J)}.")


def comparison_panel(counts: Sequence[NDArray[np.int_]], classes: Sequence[str]) -> Panel:
    """For each frame, how many of each known class (rows) are in each cluster (columns)."""
    cells = stacked([frame.T for frame in counts], 0)
    K, cells = cells.shape[1], cells.reshape(len(counts), -1)
    column, row = np.indices((K, len(classes))).reshape(2, -1)
    sizes = np.where(cells, 1, 0) * (13 + (40 - 2 * max(K, len(classes), 5) - 9) * np.sqrt(cells / max(cells.max(), 1)))
    discs = dots(column + 1, row, [faint(CLASSES[k], 0.45) for k in column], hoverinfo="skip")
    discs["marker"] |= {"size": Each(sizes.astype(np.uint8)), "opacity": 1}
    written = label(column + 1, row, Each([[str(n or "") for n in frame] for frame in cells.tolist()]), size=12)
    names = [for_plotly(name, 11) for name in classes]
    rows: Spec = {"tickvals": list(range(len(names))), "ticktext": names, "tickfont": {"size": 12, "color": MUTED}}
    layout = {
        "xaxis": axis("Cluster", (0.4, K + 0.6), dtick=1, fixedrange=True, tickangle=0),
        "yaxis": axis("", (len(names) - 0.5, -0.5), zeroline=False, fixedrange=True, **rows),
        "margin": {"l": 14 + 6 * min(max(map(len, classes)), 11), "r": 4, "t": 4, "b": 40},
    }
    alt = "How many examples of each known class fall in each cluster."
    return Panel("Against the known classes", [discs, written], layout, alt=alt, width=0.9 + K / 20)
