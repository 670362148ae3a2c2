"""The three stages in a row: detection, segmentation, recognition."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import Matrix
from mlalgos.progress import Progress, quietly
from mlalgos.vision.detection import SMALLEST, find_lines, scan, text_heights
from mlalgos.vision.images import Pyramid
from mlalgos.vision.lines import Line
from mlalgos.vision.networks import Networks, trained
from mlalgos.vision.recognition import Characters, choose_characters
from mlalgos.vision.segmentation import cut_out, find_gaps, gap_scores
from mlalgos.vision.spelling import Word, believable, evidence, words_of


@dataclass(frozen=True)
class Reading:
    """What each stage made of one line."""

    line: Line
    strip: NDArray[np.uint8]  # the line cut out, level and dark on light
    gap_scores: Matrix
    characters: Characters
    guesses: list[Word]
    words: list[Word]  # the guesses that were believed

    @property
    def spelt(self) -> str:
        """A letter or digit for each of the characters."""
        return "".join(word.text for word in self.guesses)


def read_text(image: ArrayLike, report: Progress = quietly) -> list[Word]:
    """The words in a grey or RGB uint8 picture, line by line from the top. Each has a `text` and a `box`.

    `report`, if given, is told the share done and a few words about it as the work goes.
    """
    picture, networks = Pyramid(image), trained()
    readings = read_lines(picture, detect(picture, networks, report), networks, report)
    return [word for reading in readings for word in reading.words]


def detect(picture: Pyramid, networks: Networks, report: Progress = quietly, smallest: float = SMALLEST) -> list[Line]:
    """Stage 1: scan with every size of window, and fit a line to each patch of high scores."""
    heights, maps = text_heights(picture, smallest), []
    for capital in heights:
        report(0.7 * (1 - (heights[0] / capital) ** 2), f"Looking for text {capital:.0f} pixels tall")
        maps.append(scan(picture, capital, networks.detector))
    report(0.7, "Fitting lines to the text")
    return find_lines(picture, maps, networks)


def read_line(picture: Pyramid, line: Line, networks: Networks) -> Reading:
    """Stages 2 and 3: find the gaps, name the pieces between them, and spell the words."""
    strip = cut_out(picture, line)
    scores = gap_scores(strip, networks.segmenter)
    characters = choose_characters(strip, find_gaps(scores), networks.recogniser)
    guesses = words_of(strip, characters)
    if guesses:  # the detector knew the ends only roughly
        line = line.part(*strip.places(np.array([characters.left[0], characters.right[-1]])))
    return Reading(line, np.rint(255 * strip.pixels).astype(np.uint8), scores, characters, guesses, believable(guesses))


def read_lines(picture: Pyramid, lines: list[Line], networks: Networks, report: Progress = quietly) -> list[Reading]:
    """Every line, from the top. Where two lines claim the same place, the one that reads better keeps it."""
    readings = []
    for k, line in enumerate(lines):
        report(0.85 + 0.15 * k / len(lines), f"Reading line {k + 1} of {len(lines)}")
        readings.append(read_line(picture, line, networks))
    kept: list[Reading] = []
    for reading in sorted(readings, key=lambda r: -sum(map(evidence, r.words))):
        kept.append(replace(reading, words=[w for w in reading.words if not any(claims(r, w) for r in kept)]))
    return sorted(kept, key=lambda r: sum(r.line.y))


def claims(reading: Reading, word: Word) -> bool:
    """Whether a word lies on the words of another line. Boxes alone cannot say: those of tilted lines overlap."""
    for other in reading.words:
        if word.box.overlap(other.box) > 0.3:
            y, height = reading.line.at((word.box.x0 + word.box.x1) / 2)
            if abs(y - (word.box.y0 + word.box.y1) / 2) < 0.75 * height:
                return True
    return False
