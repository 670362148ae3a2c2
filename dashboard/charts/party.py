"""The cocktail party: the room, the cloud of samples, and how much of each voice is in each track."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from dashboard.charts.marks import LEGEND_ABOVE, axis, dots, label, line
from dashboard.charts.palette import CLASSES, DATA, INK, faint
from dashboard.intake.sounds import RATE
from dashboard.stage import Each, Handle, Panel
from dashboard.text import number
from mlalgos.arrays import Matrix

ROOM = (4, 4)  # metres
DOTS, SLICES, REACH = 500, 100, 5


def room_panel(
    speakers: Matrix,
    names: Sequence[str],
    microphones: Matrix,
    A: Matrix,
    held: int,
    sets: Callable[[float, float], Mapping[str, Any]],
) -> Panel:
    """A line from each speaker to each microphone, as thick as the sound is loud. The ring moves one of them."""
    traces = []
    for (i, j), gain in np.ndenumerate(A):
        x, y = np.array([microphones[i], speakers[j]]).T
        traces.append(line(x, y, faint(CLASSES[j], 0.6), width=min(7 * float(gain), 14)))
    for j, (x, y) in enumerate(speakers):
        traces += [dots([x], [y], CLASSES[j], size=22), label([x], [y + 0.4], [names[j]], CLASSES[j], size=14)]
    x, y = microphones.T
    traces += [dots(x, y, INK, size=11, symbol="square"), label(x, y - 0.35, ["Mic 1", "Mic 2"])]
    layout = {
        "xaxis": axis("Across (m)", (0, ROOM[0]), constrain="domain", dtick=1),
        "yaxis": axis("Along (m)", (0, ROOM[1]), scaleanchor="x", constrain="domain", dtick=1),
        "margin": {"l": 48, "r": 8, "t": 4, "b": 40},
    }
    alt = " ".join(f"Microphone {i + 1} is at {number(x)}, {number(y)}." for i, (x, y) in enumerate(microphones))
    return Panel("The room: drag the ring", traces, layout, alt=alt, handle=Handle(microphones[held], sets, ""))


def cloud_panel(S: Matrix, M: Matrix) -> Panel:
    """Moments of sound as dots. M takes the sources to the two tracks, and has a matrix for each frame."""
    Y = M.astype(np.float32) @ S[np.linspace(0, len(S) - 1, DOTS).astype(int)].T
    arms = M[..., None] * np.array([-2 * REACH, 2 * REACH]) / np.linalg.norm(M, axis=1)[:, None, :, None]
    traces = [
        *(line(Each(arms[:, 0, j]), Each(arms[:, 1, j]), faint(CLASSES[j], 0.8), width=2) for j in (0, 1)),
        dots(Each(Y[:, 0]), Each(Y[:, 1]), DATA, marker={"color": faint(DATA, 0.6), "size": 4}, hoverinfo="skip"),
    ]
    layout = {
        "xaxis": axis("Track 1 (amplitude)", (-REACH, REACH), constrain="domain"),
        "yaxis": axis("Track 2 (amplitude)", (-REACH, REACH), scaleanchor="x", constrain="domain"),
        "margin": {"l": 44, "r": 8, "t": 4, "b": 40},
    }
    alt = "Each source moves the dots along one line. The tracks are unmixed when those lines lie on the axes."
    return Panel("Each dot is a moment", traces, layout, alt=alt)


def tracks_panel(S: Matrix, M: Matrix, names: Sequence[str]) -> Panel:
    """Waveforms in outline, with a colour for each source's part. The microphones are the film's first frame."""
    middles, tallest = [225, 165, 90, 30], 30  # so that heights travel as bytes
    ticks = {"tickvals": middles, "ticktext": ["Mic 1", "Mic 2", "Track 1", "Track 2"], "zeroline": False}
    length = len(S) // SLICES
    peaks = abs(S.T[:, : length * SLICES]).reshape(2, SLICES, length).max(axis=2)
    heights = (abs(M) / np.linalg.norm(M, axis=2, keepdims=True))[..., None] * peaks * (tallest / peaks.max())
    outlines = np.concatenate([heights, -heights[..., ::-1]], axis=-1).round()
    seconds = (np.arange(SLICES, dtype=np.float32) + 0.5) * length / RATE
    traces = [
        line(
            np.append(seconds, seconds[::-1]),
            Each((middle + outlines[: None if i > 1 else 1, i % 2, j]).astype(np.uint8)),
            CLASSES[j],
            names[j] * (i == 0),
            width=0,
            fill="toself",
            fillcolor=faint(CLASSES[j], 0.65),
        )
        for i, middle in enumerate(middles)
        for j in (0, 1)
    ]
    layout = {
        "xaxis": axis("Time (s)", (0, len(S) / RATE)),
        "yaxis": {**axis("", (0, 255)), **ticks},
        "margin": {"l": 50, "r": 8, "t": 24, "b": 40},
        "legend": LEGEND_ABOVE,
    }
    return Panel("Before and after", traces, layout, alt="Four waveforms, coloured by their sources.", width=1.15)
