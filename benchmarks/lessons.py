"""Each lesson's first load and control changes, beside a plain Streamlit app: python -m benchmarks.lessons [LESSON…]

One visitor on a websocket sets random controls to random values. The plain app is timed with no film to build,
which is its quickest form.
"""

import asyncio
import random
import sys
import tempfile
from time import perf_counter
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.pages import PLAIN
from benchmarks.visitor import Visitor
from dashboard import course
from tests.serving import serve

OURS = [sys.executable, "-m", "streamlit", "run", "app.py", *PLAIN[5:]]  # as Community Cloud starts it
LESSONS = [entry.lesson.slug for entry in course.lessons()]
CHANGES = 20


class Stay(NamedTuple):
    """In seconds."""

    lesson: str
    opening: float
    changes: list[float]
    cost: float  # the server's processor time for a change
    training: float | None


def server_seconds():
    return sum(psutil.Process().children()[0].cpu_times()[:2])


def summary(seconds):
    median, p95, most = 1000 * np.percentile(seconds, [50, 95, 100])
    return f"median {median:,.0f} ms, p95 {p95:,.0f} ms, slowest {most:,.0f} ms, of {len(seconds):,}"


async def until_idle():
    before = -1
    while (now := server_seconds()) - before > 0.05:
        before = now
        await asyncio.sleep(0.5)


async def tour(address, lessons, query=""):
    """A `Stay` in each lesson, once the server has been woken and has done its training ahead."""
    rng, began = random.Random(0), perf_counter()
    waking = await Visitor(address, query=query).open()
    await until_idle()
    print(f"The server's first page took {waking:.1f} s, and it was idle after {perf_counter() - began:.0f} s.")
    for lesson in lessons:
        visitor = Visitor(address, lesson, query)
        opening, before = await visitor.open(), server_seconds()
        changes = [await visitor.change_a_control(rng) for _ in range(CHANGES)]
        cost = (server_seconds() - before) / CHANGES
        yield Stay(lesson, opening, changes, cost, await visitor.press_to_train())
        await visitor.socket.close()
        assert not visitor.errors, visitor.errors


async def costs(address, lessons, query=""):
    found = {}
    async for stay in tour(address, lessons, query):
        found[name := stay.lesson or "the plain app"] = stay.cost
        times = [stay.opening, np.mean(stay.changes), max(stay.changes), stay.cost, stay.training]
        print(f"{name:28}" + "".join(f"{1000 * each:12,.0f}" for each in times if each), flush=True)
    return found


def main(lessons):
    headings = ["first load", "a change", "slowest", "server CPU", "training"]
    print(f"{'in ms':28}" + "".join(f"{heading:>12}" for heading in headings))
    with tempfile.TemporaryDirectory() as empty, serve(PLAIN, cwd=empty) as address:
        (plain,) = asyncio.run(costs(address, [""], "still")).values()
    with serve(OURS) as address:
        ours = asyncio.run(costs(address, lessons))
    dearest = max(ours, key=ours.get)
    for name, cost in [("The mean over lessons", np.mean(list(ours.values()))), (dearest, ours[dearest])]:
        print(f"{name}: {1000 * cost:.1f} ms of server time a change, {cost / plain:.0%} of the plain app's")


if __name__ == "__main__":
    main(sys.argv[1:] or LESSONS)
