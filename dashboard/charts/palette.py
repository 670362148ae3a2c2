"""The one palette, after Okabe and Ito's colour-blind-safe set. A colour always means the same thing.

Figures are written in the light colours, and the stage swaps in the dark ones. A colour may be
followed by two hex digits of opacity, as `faint` does.
"""

INK = "#1c2733"  # text, and things to grab
MUTED = "#5d6b7a"  # axis labels, and whatever is only there for reference
GRID = "#e8edf2"
PAPER = "#ffffff"

DATA = "#566778"  # examples with no class
MODEL = "#0b6fb8"  # the hypothesis, its θ and its J
BEST = "#00875f"  # the optimum
ERROR = "#d05400"  # residuals, divergence, and the way not to do it
OTHER = "#b0569a"  # a second run, for comparison
FOCUS = "#d99100"  # the cell or example being talked about
COST = "#6a7fc1"  # the landscape of J
TRAINING, VALIDATION, TEST = MODEL, OTHER, FOCUS
SIGNED = [[0, ERROR], [0.5, PAPER], [1, MODEL]]  # a colour scale for weights, from against to for

# Each part of the data has a colour, a marker and a line of its own.
PARTS = {
    "training": (TRAINING, "circle", "solid"),
    "cross-validation": (VALIDATION, "square", "dash"),
    "test": (TEST, "diamond", "dot"),
    "new data": (DATA, "circle", "solid"),
}

# Class k, by its colour in each theme and its marker.
CLASSES = ["#e08600", "#2a7fd0", "#0a9a6e", "#c2599c", "#c9432a", "#7a5fd0", "#8a7a12", "#1596a8", "#8b5a3c", "#606a76"]
DARK_CLASSES = [
    "#f5a93a",
    "#62b0f5",
    "#3ccf9f",
    "#e892c8",
    "#f5765c",
    "#ad98f5",
    "#d6c84a",
    "#4fd0e0",
    "#c9997a",
    "#aab4c0",
]
MARKERS = ["circle", "triangle-up", "square", "diamond", "x", "triangle-down", "cross", "star", "pentagon", "hourglass"]

DARK = {
    **dict(zip(CLASSES, DARK_CLASSES, strict=True)),
    INK: "#e6ebf1",
    MUTED: "#9eabba",
    GRID: "#252e39",
    PAPER: "#12171e",
    DATA: "#a9b8c8",
    MODEL: "#56b4e9",
    BEST: "#2cc79b",
    ERROR: "#f5833d",
    OTHER: "#dd8fc6",
    FOCUS: "#f2bc42",
    COST: "#8a9de0",
}


def faint(colour: str, opacity: float) -> str:
    return f"{colour}{round(255 * opacity):02x}"
