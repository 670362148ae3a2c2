"""A class on one server, over loopback: python -m benchmarks.classroom [lone] [crowd] [heavy] [rush] [--minutes N]

lone   one visitor goes through every lesson, changing controls to random values (benchmarks.lessons has the details)
crowd  100 visitors, spread over the lessons, each change a control every 5 s
heavy  the same, while one more runs the model doctor on 50,000 rows and another reads photos
rush   100 visitors open one lesson at once, here and in the plain Streamlit app

Each part has a new server, started as Community Cloud starts it.
"""

import argparse
import asyncio
import io
import random
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from time import perf_counter

import numpy as np
import pandas as pd
import psutil
from PIL import Image

from benchmarks.lessons import LESSONS, OURS, server_seconds, summary, tour
from benchmarks.pages import PLAIN
from benchmarks.visitor import Visitor
from tests.serving import ROOT, serve

VISITORS, PERIOD = 100, 5
SLOW = Counter()


def server_megabytes():
    """With any worker processes."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


async def lone(address, lessons):
    """Returns the p95 of the changes."""
    tours = [each async for each in tour(address, lessons)]
    print(f"Changes: {summary(changes := [seconds for each in tours for seconds in each.changes])}")
    if training := [each.training for each in tours if each.training]:
        print(f"Training on a button: {summary(training)}")
    return np.percentile(changes, 95)


async def student(visitor, rng, end, times):
    await asyncio.sleep(rng.uniform(0, PERIOD))
    while (began := perf_counter()) < end:
        times["Changes"].append(seconds := await visitor.change_a_control(rng))
        SLOW[visitor.page] += seconds > 1
        if rng.random() < 1 / 6 and (seconds := await visitor.press_to_train()):
            times["Training on a button"].append(seconds)
        await asyncio.sleep(began + PERIOD - perf_counter())


def large_table(rng):
    X = rng.normal(size=(50_000, 29))
    y = X[:, 0] * X[:, 1] + X[:, 2:9].sum(axis=1) + rng.normal(size=len(X)) > 2
    table = pd.DataFrame(X.round(3)).add_prefix("x").assign(outcome=np.where(y, "yes", "no"))
    return "table.csv", table.to_csv(index=False).encode()


def phone_photo(rng):
    file = io.BytesIO()
    photo = Image.open(ROOT / "sample_data" / "photos" / "coffee.jpg").rotate(rng.uniform(-5, 5))
    photo.resize((4000, 3000)).save(file, "JPEG")
    return "photo.jpg", file.getvalue()


async def keep_uploading(visitor, make, end, times):
    """Each file is new, so nothing is answered from the cache."""
    rng = np.random.default_rng(0)
    await visitor.open()
    while perf_counter() < end:
        times[f"Upload to result, {visitor.page}"].append(await visitor.upload(*await asyncio.to_thread(make, rng)))


async def crowd(address, lessons, minutes, heavy=False):
    await Visitor(address).open()
    visitors = [Visitor(address, lessons[k % len(lessons)]) for k in range(VISITORS)]
    times, memory = defaultdict(list), []
    times["Opening, all at once on a cold server"] = await asyncio.gather(*(visitor.open() for visitor in visitors))
    end, before = perf_counter() + 60 * minutes, server_seconds()
    work = [student(visitor, random.Random(k), end, times) for k, visitor in enumerate(visitors)]
    for lesson, make in [("model_doctor", large_table), ("photo_ocr", phone_photo)] * heavy:
        visitors.append(Visitor(address, lesson))
        work.append(keep_uploading(visitors[-1], make, end, times))
    everyone = asyncio.gather(*work)
    while perf_counter() < end and not everyone.done():
        memory.append(server_megabytes())
        await asyncio.sleep(0.5)
    load = (server_seconds() - before) / (60 * minutes)
    await everyone
    for name, seconds in times.items():
        print(f"{name}: {summary(seconds)}")
    peaks = ", ".join(f"{part.max():.0f}" for part in np.array_split(np.array(memory), max(round(minutes), 1)))
    print(f"Memory, the most in each minute: {peaks} MB. Cores in use: {load:.2f}")
    print("Changes that took over a second:", dict((+SLOW).most_common(8)) or "none")
    SLOW.clear()
    print("Errors:", [error for visitor in visitors for error in visitor.errors] or "none")
    return np.percentile(times["Changes"], 95)


async def rush(address, lesson):
    """The server is up and has served one visitor, as it would have the instructor."""
    await Visitor(address, lesson).open()
    visitors = [Visitor(address, lesson) for _ in range(VISITORS)]
    seconds = await asyncio.gather(*(visitor.open() for visitor in visitors))
    assert not any(visitor.errors for visitor in visitors)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["lone", "crowd", "heavy", "rush"])
    parser.add_argument("--minutes", type=float, default=2, help="of the crowd's changes")
    parser.add_argument("--lessons", nargs="+", default=LESSONS)
    options, alone = parser.parse_args(), None
    for part in options.parts:
        print(f"\n== {part}", flush=True)
        with serve(OURS) as address:
            if part == "rush":
                ours = asyncio.run(rush(address, "gradient_descent"))
            elif part == "lone":
                alone = asyncio.run(lone(address, options.lessons))
            else:
                p95 = asyncio.run(crowd(address, options.lessons, options.minutes, heavy=part == "heavy"))
                if alone:
                    print(f"The p95 of the changes is {p95 / alone:.1f}× a lone visitor's")
        if part == "rush":
            with tempfile.TemporaryDirectory() as empty, serve(PLAIN, cwd=empty) as address:
                plain = asyncio.run(rush(address, ""))
            print(f"Ours: {summary(ours)}\nPlain: {summary(plain)}\nAll served {max(plain) / max(ours):.1f}× as fast")


if __name__ == "__main__":
    main()
