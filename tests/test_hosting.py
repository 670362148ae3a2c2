import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboard.hosting import turns
from dashboard.hosting.memory import MEGABYTE, Store, parts_of


def megabytes(count):
    return np.zeros(int(count * MEGABYTE), np.uint8)


def test_arrays_are_weighed_through_views_frames_and_text():
    table = pd.DataFrame({"x": np.zeros(2**17), "words": ["twelve bytes"] * 2**17})
    assert sum(parts_of({"view": megabytes(3)[:5]}).values()) == pytest.approx(3 * MEGABYTE, rel=0.01)
    assert sum(parts_of(table).values()) == pytest.approx(table.memory_usage(deep=True).sum(), rel=0.02)


def test_an_array_that_results_share_is_counted_once():
    store, shared = Store(40), megabytes(4)
    for k in range(20):
        store.get(str(k), lambda k=k: (k, shared))
    assert store.look("0") is not None
    assert store.cached < 4.1 * MEGABYTE


@given(st.lists(st.tuples(st.booleans(), st.integers(1, 1000)), max_size=40))
def test_results_and_files_together_stay_within_the_budget(requests):
    store, leases = Store(4), []
    for k, (is_file, kilobytes) in enumerate(requests):
        if not is_file:
            store.get(str(k), lambda size=kilobytes / 1024: megabytes(size))
        elif store.leased + 1024 * kilobytes <= store.budget:
            leases.append(store.lease(1024 * kilobytes))
        newest = 0 if is_file else 1024 * kilobytes  # is kept whatever its size, since its visitor is using it
        assert store.cached + store.leased <= store.budget + max(newest, 1000 * 1024 * (len(store._entries) == 1))


def test_slow_work_outlasts_a_flood_of_quick_results():
    store = Store(16)

    def slow():
        start = time.thread_time()
        while time.thread_time() - start < 0.1:
            pass
        return megabytes(1)

    store.get("slow", slow)
    for k in range(30):
        store.get(str(k), lambda: megabytes(1))
    assert store.look("slow") is not None
    assert store.look("0") is None


def test_a_favoured_result_outlasts_slower_ones_and_still_makes_way_for_files():
    store = Store(12)
    store.get("opening", lambda: megabytes(1))
    store.favour("opening")
    for k in range(30):
        store.get(str(k), lambda: megabytes(0.2))
    assert store.look("opening") is not None
    leases = [store.lease(6 * MEGABYTE) for _ in range(2)]
    assert store.look("opening") is None
    leases.clear()
    for k in range(30):
        store.get(str(k), lambda: megabytes(0.2))
    assert (store.look("0"), store.look("28") is None) == (None, False)


def test_a_file_s_results_are_its_owner_s_alone_and_go_with_it():
    store = Store(10)
    lease = store.lease(MEGABYTE, "one")
    store.get("run", lambda: "secret", "one")
    assert [store.look("run", owner) for owner in ("one", "another", "")] == ["secret", None, None]
    del lease
    assert store.look("run", "one") is None
    assert (store.cached, store.leased) == (0, 0)


def test_one_file_cannot_take_the_whole_budget_and_a_full_server_says_so():
    store = Store(10)
    with pytest.raises(ValueError, match=r"about 6 MB.*spare 5 MB.*MLALGOS_MEMORY_MB"):
        store.lease(6 * MEGABYTE)
    leases = [store.lease(4 * MEGABYTE) for _ in range(2)]
    with pytest.raises(ValueError, match="spare 2 MB"):
        store.lease(3 * MEGABYTE)
    leases.pop()
    assert store.lease(3 * MEGABYTE)


def test_a_class_that_asks_at_once_shares_one_computation():
    store, calls = Store(10), []

    def compute():
        calls.append(time.sleep(0.05))
        return "result"

    with ThreadPoolExecutor(20) as visitors:
        assert set(visitors.map(lambda _: store.get("run", compute), range(20))) == {"result"}
    assert len(calls) == 1


def test_long_jobs_go_in_turn_and_are_told_how_many_are_ahead():
    lane, order, notices = turns.Lane(), [], {}

    def job(name, told):
        def report(share, words):
            notices.setdefault(name, words)
            told.set()

        with lane.turn(report):
            order.append(name)

    with ThreadPoolExecutor(2) as visitors, lane.turn(print):
        for name in ("second", "third"):
            visitors.submit(job, name, told := threading.Event())
            assert told.wait(30)
        assert order == []
    assert order == ["second", "third"]
    assert "after 1 other job." in notices["second"]
    assert "after 2 other jobs." in notices["third"]


def test_someone_who_leaves_the_queue_holds_nobody_up():
    lane = turns.Lane()

    def leave(share, words):
        raise KeyboardInterrupt

    with lane.turn(print), pytest.raises(KeyboardInterrupt), lane.turn(leave):
        pass
    with lane.turn(lambda *_: pytest.fail("It had to wait.")):
        pass


def test_a_long_job_leaves_the_desk_to_other_clicks_and_comes_back_to_it():
    def click():
        with turns.quick():
            return threading.get_ident() in turns.SEATED

    with ThreadPoolExecutor(1) as other, turns.quick():
        with turns.Lane().turn(print):
            assert other.submit(click).result()
        assert turns.DESK.locked()
    assert not turns.DESK.locked()
