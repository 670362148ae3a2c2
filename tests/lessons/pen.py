"""Ten digits as a pen would trace them, for drawing at any size and place."""

import numpy as np


def arc(x, y, across, down, start, end):
    """Part of an ellipse, by degrees clockwise from three o'clock."""
    angles = np.radians(np.linspace(start, end, 12))
    return list(zip(x + across * np.cos(angles), y + down * np.sin(angles), strict=True))


# In a box 10 high, centred on x = 0.
DIGITS = [
    [arc(0, 5, 3.2, 5, -90, -450)],
    [[(0.3, 0), (-0.3, 10)]],
    [[*arc(0, 2.8, 3, 2.8, 200, 400), (-3.3, 10), (3.8, 10)]],
    [arc(0, 2.4, 2.8, 2.4, 200, 450) + arc(0, 7.4, 3.2, 2.6, 270, 520)],
    [[(-2.4, 0), (-3.4, 5.6), (3.6, 5.6)], [(2.2, 0), (2, 10)]],
    [[(-2.2, 0), (-2.6, 4.6), *arc(-0.2, 7, 3.2, 3, 240, 510)], [(-2.2, 0), (3.4, 0)]],
    [[(1.8, 0), (-0.8, 2), (-2.4, 4.6), *arc(0, 7.4, 2.8, 2.6, 180, -170)]],
    [[(-3.5, 0), (3.5, 0), (-0.8, 10)]],
    [arc(0, 2.3, 2.5, 2.3, 90, 450), arc(0, 7.3, 2.9, 2.7, 270, 630)],
    [[*arc(0, 2.6, 2.8, 2.6, 0, -360), (2.2, 10)]],
]
# The height, and the centre, on a pad of 100.
PLACES = {"small": (18, 50, 50), "large": (94, 50, 50), "off-centre": (36, 78, 24)}


def written(digit, height, x, y):
    """Each stroke as (points, 2), on a pad of 100."""
    return [(np.array(stroke) - [0, 5]) * height / 10 + [x, y] for stroke in DIGITS[digit]]
