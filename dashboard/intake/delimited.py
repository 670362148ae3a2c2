"""From the bytes of a CSV or TSV file to its rows of text cells."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import charset_normalizer

from mlalgos import InputError

SEPARATORS = "\t;,|"  # on a tie the earlier wins: in `1,5;2,5` the commas are decimal marks
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
HEAD = 200


def read_delimited(data: bytes) -> tuple[Iterator[list[str]], str]:
    """The rows, and the separator between their cells."""
    # Tables are not prose, so the library's own ranking misleads: it would read a UTF-8 minus as three letters.
    readings = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=10)
    decoded = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("This file is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV or xlsx.")
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline=None)
    head = list(islice((line for line in lines if line.strip()), HEAD))
    separator = max(SEPARATORS, key=lambda candidate: regular_rows(head, candidate))
    if regular_rows(head, separator) < len(head) / 2 < regular_rows(head, " "):
        separator = " "
    lines.seek(0)
    return split(lines, separator), separator


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        raise InputError(
            f"A cell near line {reader.line_num:,} runs on and on. Look for a quotation mark that is never closed."
        ) from error


def regular_rows(lines: list[str], separator: str) -> int:
    """How many lines split into the most usual number of cells, if that is more than one."""
    if max(map(len, lines), default=0) > 1_000_000:
        raise InputError("A line of this file is over a million characters long: too many columns for a table.")
    try:
        widths = Counter(len(row) for row in split(lines, separator) if len(row) > 1)
    except InputError:
        return 0
    return max(widths.values(), default=0)
