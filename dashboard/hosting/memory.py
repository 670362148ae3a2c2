"""One memory budget for the whole server. Learners' files come first, and cached results make way for them."""

import ctypes
import gc
import os
import platform
import sys
import time
import weakref
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from threading import Lock, RLock
from types import ModuleType
from typing import Any

import numpy as np
import pyarrow

from mlalgos import InputError

MEGABYTE = 2**20
GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from malloc.h
BUDGET_VARIABLE = "MLALGOS_MEMORY_MB"
USUAL_BUDGET = 360  # enough to read a 50 MB table of ordinary numbers


def share_one_heap() -> None:
    """Left alone, glibc and Arrow give threads their own heaps, which keep what they free. Each click is a thread."""
    pyarrow.set_memory_pool(pyarrow.system_memory_pool())
    if GLIBC:
        GLIBC.mallopt(M_ARENA_MAX, 1)
        # The next click needs the same room again, and fresh pages from the system are slow. But the heap cannot
        # close its gaps, so large arrays stay out of it.
        GLIBC.mallopt(M_MMAP_THRESHOLD, 4 * MEGABYTE)
        GLIBC.mallopt(M_TRIM_THRESHOLD, 32 * MEGABYTE)


def give_back_freed_memory() -> None:
    if GLIBC:
        GLIBC.malloc_trim(0)


def parts_of(value: object) -> dict[int, int]:
    """The bytes that a value keeps alive, by the id of their owner, so that a shared array is counted once."""
    parts, seen, queue = {id(value): 0}, set(), [value]
    while queue:
        item = queue.pop()
        if id(item) in seen or callable(item) or isinstance(item, ModuleType):
            continue
        seen.add(id(item))
        if isinstance(item, np.ndarray) and isinstance(item.base, np.ndarray):
            queue.append(item.base)  # a view
        elif hasattr(type(item), "nbytes"):
            parts[id(item)] = getattr(item, "nbytes", 0)
        else:
            parts[id(value)] += sys.getsizeof(item, 0) if not hasattr(item, "memory_usage") else 0
            queue += gc.get_referents(item)
    return parts


@dataclass
class Entry:
    value: Any
    parts: dict[int, int]
    worth: float  # seconds to compute, for each byte
    owner: str
    priority: float = 0


class Lease:
    """Room for a learner's file. It is given back, with all that was computed from the file, when this goes."""


class Store:
    """Results leave in the order of Cao and Irani's GreedyDual-Size: old, large and quick to remake go first."""

    def __init__(self, megabytes: float) -> None:
        self.budget = int(megabytes * MEGABYTE)
        self.cached = self.leased = 0
        self._entries: dict[tuple[str, str], Entry] = {}
        self._users: Counter[int] = Counter()
        self._clock = 0.0
        self._lock = Lock()
        self._making: weakref.WeakValueDictionary[tuple[str, str], Any] = weakref.WeakValueDictionary()
        self._ended: deque[tuple[str, int]] = deque()  # a lease can end anywhere, even under the lock

    def look(self, key: str, owner: str = "") -> Any:
        """What is kept under a key, or None. Results with an owner are out of anyone else's reach."""
        with self._lock:
            self._tidy()
            if entry := self._entries.get((owner, key)):
                entry.priority = self._clock + entry.worth
            return entry.value if entry else None

    def get[T](self, key: str, compute: Callable[[], T], owner: str = "") -> T:
        """What is kept, or else computed once, however many ask at the same moment."""
        with self._lock:
            making = self._making.setdefault((owner, key), RLock())
        with making:
            if (value := self.look(key, owner)) is None:
                start = time.thread_time()
                value = compute()
                seconds, parts = time.thread_time() - start, parts_of(value)
                self._keep(key, Entry(value, parts, max(seconds, 1e-3) / max(sum(parts.values()), 10_000), owner))
        return value

    def favour(self, key: str) -> None:
        """A shared result stays until files need its room."""
        with self._lock:
            if entry := self._entries.get(("", key)):
                entry.worth = entry.priority = inf

    def lease(self, size: int, owner: str = "", share: float = 0.5) -> Lease:
        """Raises InputError if that is more than one visitor's share of the budget, or more than is free."""
        if self.leased + size > self.budget:
            gc.collect()  # visitors who have left may still hold leases
        with self._lock:
            self._tidy()
            if size > (room := min(share * self.budget, self.budget - self.leased)):
                raise InputError(
                    f"It needs about {size / MEGABYTE:,.0f} MB of memory, and this server can spare "
                    f"{room / MEGABYTE:,.0f} MB. Try a smaller file, or ask the host to raise {BUDGET_VARIABLE}."
                )
            self.leased += size
            self._make_room()
        weakref.finalize(lease := Lease(), self._ended.append, (owner, size))
        return lease

    def _keep(self, key: str, entry: Entry) -> None:
        with self._lock:
            self.cached += sum(size for part, size in entry.parts.items() if not self._users[part])
            self._users.update(entry.parts.keys())
            self._make_room()
            entry.priority = self._clock + entry.worth
            self._entries[entry.owner, key] = entry

    def _make_room(self) -> None:
        room = min(self.budget // 4, self.budget - self.leased)
        if self.cached <= room:
            return
        for key in sorted(self._entries, key=lambda key: self._entries[key].priority):
            if (priority := self._entries[key].priority) < inf:
                self._clock = priority
            self._drop(key)
            if self.cached <= 0.9 * room:  # a little extra, so that the next result need not sort them all again
                break

    def _tidy(self) -> None:
        while self._ended:
            owner, size = self._ended.popleft()
            self.leased -= size
            for key in [key for key in self._entries if owner and key[0] == owner]:
                self._drop(key)

    def _drop(self, key: tuple[str, str]) -> None:
        for part, size in self._entries.pop(key).parts.items():
            self._users[part] -= 1
            if not self._users[part]:
                del self._users[part]
                self.cached -= size


STORE = Store(float(os.environ.get(BUDGET_VARIABLE) or USUAL_BUDGET))
