"""The lesson frame. A page describes itself with these, and the frame does the rest."""

from dashboard.lesson.controls import Choice, Grid, Numbers, Slider, Sweep, Toggle, Words, log_steps
from dashboard.lesson.definition import Experiment, Formula, Lesson, Settings, Trial, Verdict

__all__ = [
    "Choice",
    "Experiment",
    "Formula",
    "Grid",
    "Lesson",
    "Numbers",
    "Settings",
    "Slider",
    "Sweep",
    "Toggle",
    "Trial",
    "Verdict",
    "Words",
    "log_steps",
]
