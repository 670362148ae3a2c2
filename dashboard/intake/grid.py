"""The cells of a file as text, kept compactly, before anything is known about them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dashboard.intake.limits import ROOM_FOR_TITLES, check_shape
from mlalgos import InputError

BATCH_CELLS = 20_000


@dataclass(frozen=True)
class Grid:
    """Rows of any length, end to end. A short row reads as if it were padded with empty cells."""

    cells: pa.StringArray  # the last is empty, and is in no row
    starts: NDArray[np.int_]
    lengths: NDArray[np.int_]
    width: int

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: slice | NDArray[np.int_]) -> "Grid":
        return Grid(self.cells, self.starts[rows], self.lengths[rows], self.width)

    def row(self, i: int) -> list[str]:
        return self.cells.slice(self.starts[i], self.lengths[i]).to_pylist() + [""] * (self.width - self.lengths[i])

    def column(self, j: int) -> pa.StringArray:
        return self.cells.take(np.where(j < self.lengths, self.starts + j, len(self.cells) - 1))

    def holds(self, j: int, text: str) -> NDArray[np.bool_]:
        """For each row, whether its cell j is this text."""
        return pc.equal(self.column(j), text).to_numpy(zero_copy_only=False)


def gather(rows: Iterator[list[str]]) -> Grid:
    """The rows that hold anything, trimmed, a batch at a time so that a limit stops the reading early."""
    filled = (row for row in filter(None, rows) if any(map(str.strip, row)))
    batches, lengths, width = [], list[int](), 1
    while batch := list(islice(filled, min(BATCH_CELLS // width, 1 + len(lengths)))):
        lengths += map(len, batch)
        width = max(width, *lengths[-len(batch) :])
        check_shape(len(lengths), width, ROOM_FOR_TITLES)
        batches.append(pc.utf8_trim_whitespace(pa.array(batch, pa.list_(pa.string())).flatten()))
    if not batches:
        raise InputError("The file is empty.")
    ends = np.cumsum(lengths)
    return Grid(pa.concat_arrays([*batches, pa.array([""])]), ends - lengths, np.array(lengths), width)
