"""What is drawn on the stage's pad, as a setting."""

from dataclasses import dataclass
from typing import Any

from dashboard.lesson.controls import Control
from dashboard.stage.scene import MAX_POINTS, MAX_STROKES
from mlalgos import InputError
from mlalgos.handwriting import PAD


@dataclass(frozen=True)
class Drawing(Control):
    """Strokes of whole numbers, x then y. In a link, 10_20_90_20~50_50 is a line and a dot."""

    def check(self, value: Any) -> tuple[tuple[int, ...], ...]:
        if len(value) > MAX_STROKES or sum(map(len, value)) > 2 * MAX_POINTS:
            raise InputError(f"The pad holds {MAX_STROKES} strokes and {MAX_POINTS} points. Clear it and start again.")
        strokes = tuple(tuple(map(int, stroke)) for stroke in value)
        if not all(stroke and len(stroke) % 2 == 0 and 0 <= min(stroke) <= max(stroke) <= PAD for stroke in strokes):
            raise ValueError(value)
        return strokes

    def parse(self, text: str) -> tuple[tuple[int, ...], ...]:
        return self.check([stroke.split("_") for stroke in text.split("~") if stroke])

    def spell(self, value: tuple[tuple[int, ...], ...]) -> str:
        return "~".join("_".join(map(str, stroke)) for stroke in value)

    def ends(self) -> list[Any]:
        scribble = tuple(37 * k % (PAD + 1) for k in range(2 * MAX_POINTS))
        return [(), ((0, 0),), ((0, PAD, PAD, PAD),) * MAX_STROKES, (scribble,)]
