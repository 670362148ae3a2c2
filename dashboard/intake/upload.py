"""What every kind of file has once it is read."""

from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

UPLOAD = "upload"  # the value of the setting `data` that stands for the learner's own file


@dataclass(frozen=True, eq=False)
class Upload:
    """`key` changes whenever the contents do. Bundled data take the same form, with their short name as the key."""

    key: str
    name: str
    # What was computed from a learner's file is kept with it, and so goes when it does.
    runs: LRUCache[str, Any] = field(default_factory=lambda: LRUCache(8), repr=False, kw_only=True)
