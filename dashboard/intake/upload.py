"""What every kind of file has once it is read."""

from dataclasses import dataclass, field
from uuid import uuid4

UPLOAD = "upload"  # the value of the setting `data` that stands for the learner's own file


@dataclass(frozen=True, eq=False)
class Upload:
    """`key` changes whenever the contents do. Bundled data take the same form, with their short name as the key."""

    key: str
    name: str
    notes: tuple[str, ...] = field(default=(), kw_only=True)  # its credit, or what was assumed in reading it
    # Results are cached under this, so that not even someone with the same file shares them.
    owner: str = field(default_factory=lambda: uuid4().hex, repr=False, kw_only=True)
