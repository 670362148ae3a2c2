"""The stage: linked Plotly panels that play, scrub and take edits in the browser."""

from dashboard.stage.scene import (
    Each,
    Fill,
    Film,
    Follow,
    Handle,
    Pad,
    Panel,
    Points,
    Scene,
    Spec,
    Tone,
    Trail,
    frames,
)

__all__ = [
    "Each",
    "Fill",
    "Film",
    "Follow",
    "Handle",
    "Pad",
    "Panel",
    "Points",
    "Scene",
    "Spec",
    "Tone",
    "Trail",
    "frames",
]
