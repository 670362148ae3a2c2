"""The model doctor's three charts: the comparison, the learning curves and the remedies."""

from collections.abc import Sequence

import numpy as np

from dashboard.charts.diagnostics import FAULTS, LEGEND, error_curves
from dashboard.charts.marks import HIDDEN, axis, dots, label, line, span
from dashboard.charts.palette import BEST, ERROR, MUTED, VALIDATION, faint
from dashboard.stage import Panel, Spec
from mlalgos.doctor import Checkup, Diagnosis
from mlalgos.doctor.measures import Estimate
from mlalgos.doctor.models import family_name


def score(value: float) -> str:
    """Three decimals, or just that it is far below 0, as R² can be."""
    return "below −9" if value < -9 else f"{round(value, 3) + 0.0:.3f}".replace("-", "−")


def signed(value: float) -> str:
    return f"+{score(value)}" if round(value, 3) > 0 else score(value)


def ranking(
    names: Sequence[str], estimates: Sequence[Estimate], colours: Sequence[str], title: str, limits: tuple[float, float]
) -> tuple[list[Spec], Spec]:
    """A row for each estimate: its name, and under that a dot on a band as wide as its noise."""
    traces, rows = [], -np.arange(len(names))
    for row, (value, noise), colour in zip(rows, estimates, colours, strict=True):
        low, middle, high = np.clip([value - noise, value, value + noise], *limits)
        traces += [
            line([low, high], [row, row], faint(colour, 0.35), width=9),
            dots([middle], [row], colour, size=12, hoverinfo="text", text=[f"{score(value)} ± {score(noise)}"]),
        ]
    traces.append(
        label(
            np.full(len(rows), limits[0]), rows + (0.32 if len(rows) <= 5 else 0.44), list(names), where="middle right"
        )
    )
    layout = {
        "xaxis": axis(title, limits, showgrid=False, zeroline=False, showline=True, linecolor=MUTED, ticks="outside"),
        "yaxis": {**HIDDEN, "range": [0.55 - max(len(rows), 5), 0.7]},
        "margin": {"l": 8, "r": 12, "t": 4, "b": 44},
    }
    return traces, layout


def upright(x: float, colour: str, rows: int) -> Spec:
    """A line down a ranking, broken where the names cross it."""
    y = np.array([[-row - 0.32, -row + 0.18, np.nan] for row in range(rows)]).ravel()
    return line(np.full(len(y), x), y, colour, width=1.5)


def models_panel(c: Checkup) -> Panel:
    """The simplest family comes first."""
    entries = c.entries
    names = [f"{family_name(entry.model)}: {score(entry.cv.value)}" for entry in entries]
    chosen = [entry.model.family for entry in entries].index(c.best.model.family)
    names[chosen] = f"<b>{names[chosen]}, chosen</b>"
    names.append(f"Baseline, no features: {score(c.baseline.value)}")
    estimates = [*(entry.cv for entry in entries), c.baseline]
    low, high = span(np.clip([(value - noise, value + noise) for value, noise in estimates], -1, 1))
    colours = [VALIDATION] * len(entries) + [MUTED]
    traces, layout = ranking(names, estimates, colours, f"Cross-validation {c.measure.name}, ± noise", (low, high))
    return Panel("1. Compare the models", traces, layout, alt="Each family's best score, and the baseline's.")


def curves_panel(c: Checkup, found: Diagnosis) -> Panel:
    """Beside the curves' ends stands a bar for each trouble: from the goal to training, and from there to new rows."""
    m, training, cv, goal = c.curve.values, c.curve.train[:, 0], c.curve.cv[:, 0], 1 - found.goal
    top = 1.1 * max(min(max(cv.max(), training.max()), 1.5), goal, 0.05)
    room = max(m[-1] / m[0], 4)
    across, beside = (m[0] / room**0.05, m[-1] * room**0.42), m[-1] * room**0.07
    traces = [
        line(across, [goal] * 2, BEST, width=1.5, dash="dash"),
        label(across[:1], [goal + 0.01 * top], [" goal"], BEST, where="top right"),
        *error_curves(m, {"training": training, "cross-validation": cv}, top),
    ]
    for trouble, ends in {"bias": (goal, training[-1]), "variance": (training[-1], cv[-1])}.items():
        if found.trouble in (trouble, "both"):
            heights = np.minimum(ends, top)
            traces.append(line([beside] * 2, heights, FAULTS[trouble], width=5))
            traces.append(label([beside], [heights.mean()], [f"  {trouble}"], FAULTS[trouble], where="middle right"))
    layout = {
        "xaxis": axis("Training examples m (log scale)", across, log=True),
        "yaxis": axis(f"Error, 1 − {c.measure.name}", (-0.03 * top, 1.04 * top)),
        "legend": LEGEND,
        "margin": {"l": 52, "r": 12, "t": 24, "b": 44},
    }
    alt = "Training and cross-validation error as the chosen model gets more examples."
    return Panel("2. Read its learning curves", traces, layout, alt=alt, width=1.15)


def remedies_panel(c: Checkup) -> Panel:
    gains = [remedy.gain for remedy in c.remedies]
    names = [f"{remedy.name} (for {remedy.cures}): {signed(remedy.gain.value)}" for remedy in c.remedies]
    colours = [MUTED if not gain.beyond_noise else BEST if gain.value > 0 else ERROR for gain in gains]
    reach = 1.1 * float(np.clip(max(abs(value) + noise for value, noise in gains), 0.01, 1))
    traces, layout = ranking(names, gains, colours, f"Gain in {c.measure.name}; grey is within noise", (-reach, reach))
    traces.insert(0, upright(0, MUTED, len(gains)))
    layout["yaxis"]["ticktext"] = [remedy.name for remedy in c.remedies]  # so a pinned run shares only matching rows
    return Panel("3. Try the remedies", traces, layout, alt="Each remedy's measured gain, with its noise.", width=1.1)
