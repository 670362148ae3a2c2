"""A small table of ratings with its gaps filled, and the plane of features behind it."""

from collections.abc import Mapping, Sequence

import numpy as np

from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, label, line, trace
from dashboard.charts.palette import DATA, FOCUS, INK, MODEL, MUTED, PAPER, faint
from dashboard.stage import Each, Handle, Panel, Spec
from dashboard.text import number
from mlalgos.arrays import Matrix

STARS = [[0, faint(FOCUS, 0.02)], [1, faint(FOCUS, 0.3)]]  # from 0 stars to 5


def tenths(value: float) -> str:
    return f"{value:z.1f}".replace("-", "−")


def shading(x: Matrix, y: Matrix, stars: Matrix, **more: object) -> Spec:
    levels = Each(np.round(np.clip(stars, 0, 5) * 51).astype(np.uint8))
    style = {"zmin": 0, "zmax": 255, "colorscale": STARS, "showscale": False, "hoverinfo": "skip"}
    return trace("heatmap", x, y, "", z=levels, **style, **more)


def table_panel(
    title: str,
    films: Sequence[str],
    users: Sequence[str],
    Y: Matrix,
    predicted: Matrix,
    cell: tuple[int, int],
    features: Mapping[str, Matrix] | None = None,
) -> Panel:
    """Ratings in ink and gaps in the model's colour, on the shade of each frame's prediction.

    The ring sets the setting `cell`. Any known features stand to the right of the users.
    """
    features = features or {}
    (i, j), (gap_i, gap_j) = np.nonzero(~np.isnan(Y)), np.nonzero(np.isnan(Y))
    guesses = Each([[f"<i>{tenths(h)}</i>" for h in frame] for frame in predicted[:, gap_i, gap_j].tolist()])
    rows, columns = np.arange(len(films)), np.arange(len(users) + len(features))
    traces = [
        shading(np.arange(float(len(users))), rows.astype(float), predicted, xgap=2, ygap=2),
        label(j, i, [f"<b>{stars:.0f}</b>" for stars in Y[i, j]], size=15),
        label(gap_j, gap_i, guesses, MODEL),
    ]
    for column, values in enumerate(features.values(), len(users)):
        traces.append(label(np.full(len(rows), column), rows, [number(value) for value in values], MUTED))
    bare: Spec = {"showgrid": False, "zeroline": False, "fixedrange": True, "tickfont": {"size": 13, "color": INK}}
    layout = {
        "xaxis": axis(
            "",
            (-0.5, len(columns) - 0.5),
            tickvals=columns,
            ticktext=[*users, *features],
            side="top",
            tickangle=0,
            **bare,
        ),
        "yaxis": axis("", (len(rows) - 0.5, -0.5), tickvals=rows, ticktext=list(films), **bare),
        "margin": {"l": 16 + 6 * max(map(len, films)), "r": 4, "t": 24, "b": 4},
    }
    spoken = (
        f"{film}: " + ", ".join(f"{h:.0f}" if h == y else f"predicted {tenths(h)}" for y, h in zip(ys, hs, strict=True))
        for film, ys, hs in zip(films, Y, np.where(np.isnan(Y), predicted[-1], Y), strict=True)
    )
    ring = Handle(np.array(cell[::-1], float), lambda x, y: {"cell": (round(y), round(x))}, "")
    return Panel(title, traces, layout, alt=". ".join(spoken), width=1.35, handle=ring)


def taste_panel(user: str, films: Sequence[str], names: Sequence[str], X: Matrix, y: Matrix, theta: Matrix) -> Panel:
    """One user's regression over the plane of two features. θ has a row for each frame."""
    grid, rated = np.linspace(-0.3, 1.3, 17), ~np.isnan(y)
    stars = theta[:, :1, None] + theta[:, 1:2, None] * grid + theta[:, 2:, None] * grid[:, None]
    at_films = theta[:, :1] + theta[:, 1:] @ X.T
    texts = [
        [f"{film} " + (f"<i>{tenths(h)}</i>" if np.isnan(given) else f"<b>{given:.0f}</b>") for film, given, h in row]
        for row in (zip(films, y.tolist(), frame, strict=True) for frame in at_films.tolist())
    ]
    traces = [
        shading(grid, grid, stars, zsmooth="best"),
        dots(X[rated, 0], X[rated, 1], INK, "Rated", size=10),
        dots(X[~rated, 0], X[~rated, 1], MODEL, "Predicted", size=10, symbol="circle-open"),
        label(X[:, 0], X[:, 1] + 0.02, Each(texts), where="top center"),
    ]
    ticks: Spec = {"tickvals": [0, 0.5, 1], "showgrid": False, "zeroline": False}
    layout = {
        "xaxis": axis(f"x₁: {names[0]}", (-0.27, 1.3), **ticks),
        "yaxis": axis(f"x₂: {names[1]}", (-0.1, 1.15), **ticks),
        "legend": {"x": 0.01, "y": 0.01, "yanchor": "bottom"},
        "margin": {"l": 48, "r": 8, "t": 4, "b": 40},
    }
    alt = f"The films by their features, shaded by the rating that user {user}'s regression predicts."
    return Panel(f"User {user}'s regression: more gold, more stars", traces, layout, alt=alt, width=1.2)


def learnt_panel(films: Sequence[str], users: Sequence[str], X: Matrix, Theta: Matrix) -> Panel:
    """The first two learnt features: a dot for each film and a spoke for each user, frame by frame."""
    X, Theta = (np.concatenate([side, np.zeros_like(side)], axis=2)[..., :2] for side in (X, Theta))
    # The view holds the start and the end. A first turn can throw a spoke well beyond it.
    shown = np.vstack([*X[[0, -1]], *Theta[[0, -1]], np.zeros(2)])
    middle, reach = (shown.max(axis=0) + shown.min(axis=0)) / 2, 0.68 * max(np.ptp(shown, axis=0).max(), 0.5)
    spokes = np.stack([0 * Theta, Theta], axis=2).reshape(len(Theta), -1, 2)
    numbers = [str(i + 1) for i in range(len(films))]
    tips = Theta + 0.14 * reach * Theta / np.maximum(np.linalg.norm(Theta, axis=2, keepdims=True), 1e-9)
    traces = [
        line(Each(spokes[..., 0]), Each(spokes[..., 1]), MODEL, "User's θ", width=1.5),
        dots(Each(X[..., 0]), Each(X[..., 1]), DATA, "Film's x", size=17, hoverinfo="text", hovertext=list(films)),
        label(Each(X[..., 0]), Each(X[..., 1]), numbers, PAPER, size=12),
        label(Each(tips[..., 0]), Each(tips[..., 1]), list(users), MODEL, size=14),
    ]
    layout = {
        "xaxis": axis("Learnt feature 1", (middle[0] - reach, middle[0] + reach)),
        "yaxis": axis("Learnt feature 2", (middle[1] - reach, middle[1] + reach), scaleanchor="x"),
        "legend": LEGEND_ABOVE,
        "margin": {"l": 44, "r": 8, "t": 24, "b": 40},
    }
    return Panel("What it learns", traces, layout, alt="A user is predicted to like the films that lie their way.")
