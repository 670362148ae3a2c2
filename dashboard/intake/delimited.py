"""From the bytes of a CSV or TSV file to its rows of text cells."""

import csv
import io
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

import charset_normalizer

from dashboard.intake.limits import MAX_COLUMNS, MAX_ROWS
from mlalgos import InputError

SEPARATORS = "\t;,|"  # on a tie the earlier wins: in `1,5;2,5` the commas are decimal marks
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
ENCLOSED = re.compile(r'(?<![^\t])"([^\t]*)"(?![^\t\n])')  # a whole cell in quotation marks
HEAD = 200
LONGEST_LINE = 1_000_000


def memory_needed(data: bytes) -> float:
    """In bytes, as measured. Reading stops at a limit, so what lies beyond one needs none."""
    lines = 1 + max(data.count(b"\n"), data.count(b"\r"))
    marks = max(data.count(mark) for mark in SEPARATORS.encode()) or data.count(b" ")
    return 4 * len(data) + 17 * min(lines, MAX_ROWS) * min(1 + marks / lines, MAX_COLUMNS)


def read_delimited(data: bytes) -> tuple[Iterator[list[str]], str]:
    """The rows, and the separator between their cells."""
    lines = partial(lines_of, data, encoding_of(data))
    head = list(islice(filter(str.strip, lines()), HEAD))
    separator = max(SEPARATORS, key=lambda candidate: regular_rows(head, candidate))
    if regular_rows(head, separator) < len(head) / 2 < regular_rows(head, " "):
        separator = " "
    if separator == "\t" and b'"' in data and not is_quoted(lines()):
        return (ENCLOSED.sub(r"\1", line).split("\t") for line in lines()), separator
    return split(lines(), separator), separator


def encoding_of(data: bytes) -> str:
    # Tables are not prose, so the library's own ranking misleads: it would read a UTF-8 minus as three letters.
    readings = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=10)
    decoded = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if decoded is None or "\0" in str(decoded):
        raise InputError("This file is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV or xlsx.")
    return "utf_8_sig" if decoded.encoding == "utf_8" else decoded.encoding


def lines_of(data: bytes, encoding: str) -> Iterator[str]:
    """With é as one character, however it was typed."""
    file = io.TextIOWrapper(io.BytesIO(data), encoding, newline=None)
    while line := file.readline(LONGEST_LINE + 1):
        if len(line) > LONGEST_LINE:
            raise InputError("A line of this file is over a million characters long: too many columns for a table.")
        yield unicodedata.normalize("NFC", line)


def is_quoted(lines: Iterable[str]) -> bool:
    """Do quotation marks enclose cells? Between tabs they are often just part of a text, and left open."""
    try:
        deque(csv.reader(lines, delimiter="\t", strict=True), maxlen=0)
    except csv.Error:
        return False
    return True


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
    try:
        widths = Counter(len(row) for row in split(lines, separator) if len(row) > 1)
    except InputError:
        return 0
    return max(widths.values(), default=0)
