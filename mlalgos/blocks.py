"""Working through many examples a stretch at a time."""

from collections.abc import Iterator

BLOCK = 2**17  # numbers to work on at once, so that they stay in the processor's cache


def blocks(m: int, width: int) -> Iterator[slice]:
    """m rows in stretches of about BLOCK numbers, where each row needs `width`. NumPy is slow on short stretches."""
    rows = max(BLOCK // width, 4096)
    return (slice(start, start + rows) for start in range(0, m, rows))
