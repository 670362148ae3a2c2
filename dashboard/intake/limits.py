"""How large a learner's file may be."""

from collections.abc import Iterator
from contextlib import contextmanager

from dashboard.hosting.memory import STORE
from mlalgos import InputError

MAX_MEGABYTES = 50
MAX_MEGAPIXELS = 50
MAX_SIDE = 65_535  # pixels, as in a JPEG
MAX_ROWS = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 25_000_000  # as many as the largest text file can hold; a workbook could claim far more
MAX_UNPACKED_MEGABYTES = 500
LARGEST = 1e30  # the size of a number, whether it is typed or in a file
ROOM_FOR_TITLES = 100  # lines above the header, which do not count as rows


@contextmanager
def room(size: float) -> Iterator[None]:
    """So many bytes of the server's budget while a file is read, or else a refusal. A file's own size is no guide."""
    lease = STORE.lease(int(size), share=1)
    try:
        yield
    finally:
        del lease


def check_bytes(data: bytes) -> None:
    if len(data) > MAX_MEGABYTES * 2**20:
        raise InputError(f"The file is larger than the limit of {MAX_MEGABYTES} MB.")


def check_shape(rows: int, columns: int, spare_rows: int = 0) -> None:
    """Refuse a table past a limit, and name the limit."""
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if rows > MAX_ROWS + spare_rows:
        raise InputError(f"The table has more rows than the limit of {MAX_ROWS:,}.")
    if (rows - spare_rows) * columns > MAX_CELLS:
        raise InputError(f"The table spans {rows * columns:,} cells, and the limit is {MAX_CELLS:,}.")
