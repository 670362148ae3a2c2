"""The lesson frame. A page describes itself with these, and the frame does the rest."""

from dashboard.lesson.class_source import Classes
from dashboard.lesson.controls import Choice, Grid, Numbers, Slider, Sweep, Toggle, Words, log_steps
from dashboard.lesson.definition import Experiment, Formula, Lesson, Settings, Trial, Verdict
from dashboard.lesson.table_source import Tables

__all__ = [
    "Choice",
    "Classes",
    "Experiment",
    "Formula",
    "Grid",
    "Lesson",
    "Numbers",
    "Settings",
    "Slider",
    "Sweep",
    "Tables",
    "Toggle",
    "Trial",
    "Verdict",
    "Words",
    "log_steps",
]
