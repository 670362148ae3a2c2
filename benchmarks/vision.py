"""How well and how quickly `read_text` reads: python -m benchmarks.vision

The scenes use photos and font families that training never saw. The fonts are the Debian packages that
scripts/vision/material.py holds out.
"""

import tracemalloc
from statistics import median
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

from dashboard.intake.streets import unseen_scenes
from mlalgos.vision import read_text
from mlalgos.vision.ceiling import STAGES, with_truth
from mlalgos.vision.images import Pyramid
from mlalgos.vision.networks import trained
from mlalgos.vision.pipeline import detect
from mlalgos.vision.scoring import tally, total
from scripts.vision.material import HELD_OUT_FONTS, font_files


def scores(scenes):
    marks = []
    for scene in scenes:
        picture = Pyramid(scene.image)
        readings = with_truth(picture, detect(picture, trained()), scene.lines, trained())
        marks.append([tally(scene.text, " ".join(word.text for word in words)) for words in readings])
    tallies = [total(column) for column in zip(*marks, strict=True)]
    print(f"{len(scenes)} scenes, {tallies[0].true:,} characters\n\n| perfect up to | score |\n|---|--:|")
    for name, marked in zip(["nothing", *STAGES], tallies, strict=True):
        print(f"| {name} | {marked.score:.3f} |")


def cost(name, images):
    seconds = []
    for image in images:
        began = process_time()
        read_text(image)
        seconds.append(process_time() - began)
    tracemalloc.start()
    read_text(images[0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"| {name} | {median(seconds):.2f} | {max(seconds):.2f} | {peak / 1e6:.0f} |")


def main():
    fonts = font_files(HELD_OUT_FONTS)
    scores(unseen_scenes(100, 1, (640, 480), (12, 64), fonts))
    large = [scene.image for scene in unseen_scenes(4, 2, (1280, 960), (20, 120), fonts)]
    print("\n| picture | median CPU, s | longest, s | peak allocated, MB |\n|---|--:|--:|--:|")
    cost("1280 × 960", large)
    cost("3840 × 2880", [large[0].repeat(3, axis=0).repeat(3, axis=1)])
    cost("1280 × 960, full of signs", [np.tile(unseen_scenes(1, 3, (320, 240), (15, 20), fonts)[0].image, (4, 4, 1))])


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
