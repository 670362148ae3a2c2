"""A learner's CSV, TSV or xlsx file as a data frame."""

from pathlib import PurePath

import numpy as np
import pandas as pd

from dashboard.intake import delimited, workbook
from dashboard.intake.grid import Grid, gather
from dashboard.intake.header import column_names, find_header, is_footer
from dashboard.intake.limits import ROOM_FOR_TITLES, check_bytes, check_shape, room
from dashboard.intake.numbers import Column
from dashboard.text import count
from mlalgos import InputError

KINDS = ("csv", "tsv", "txt", "xlsx")
OTHER_KINDS = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "a compressed archive",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"<!DOCTYPE": "a web page",
    b"<?xml": "an XML file",
    b'{"': "a JSON file",
    b"[{": "a JSON file",
}


def read_table(data: bytes, name: str) -> pd.DataFrame:
    """The table in a file, or a ValueError whose message is fit for the person who chose it.

    Columns of numbers are floats, with NaN for a gap, and all others are text. `attrs["notes"]`
    lists whatever was skipped or assumed.
    """
    check_kind(data, name)
    zipped = data.startswith(b"PK\x03\x04")
    with room((workbook if zipped else delimited).memory_needed(data)):
        if zipped:
            (rows, notes), separator = workbook.read_workbook(data), ","
        else:
            (rows, separator), notes = delimited.read_delimited(data), []
        columns = cut_out_columns(gather(rows), notes)
        marks = {mark for column in columns for mark in column.marks}
        table = pd.DataFrame(
            {c.name: c.settle(marks, separator) if c.text is None else pd.array(c.text, "str") for c in columns}
        )
    table.attrs["notes"] = [*notes, *(note for column in columns for note in column.notes())][:10]
    return table


def check_kind(data: bytes, name: str) -> None:
    check_bytes(data)
    ending = PurePath(name).suffix.lower()
    kind = next((kind for start, kind in OTHER_KINDS.items() if data.startswith(start)), None)
    if kind or (ending and ending[1:] not in KINDS):
        raise InputError(f"This is {kind or f'a {ending} file'}. A table must be CSV, TSV or xlsx.")


def cut_out_columns(grid: Grid, notes: list[str]) -> list[Column]:
    """Those that have a name or any cells, from under the header to above any footer."""
    header, start = find_header([grid.row(i) for i in range(min(len(grid), ROOM_FOR_TITLES))])
    names = [""] * grid.width if header is None else grid.row(header)
    if skipped := start if header is None else start - 1:
        notes.append(f"Skipped {count(skipped, 'line')} above the data.")
    if header is None:
        notes.append("There is no header row, so the columns are numbered.")
    body = without_footer(grid[start:], notes)
    if header is not None:  # files that were joined end to end repeat it
        last = max(j for j, name in enumerate(names) if name)
        repeats = [i for i in np.flatnonzero(body.holds(last, names[last])).tolist() if body.row(i) == names]
        body = body[np.delete(np.arange(len(body)), repeats)]
    if not len(body):
        raise InputError("The file has a header but no rows under it.")
    check_rows_line_up(body, int(np.bincount(body.lengths).argmax() if header is None else grid.lengths[header]))
    used = [j for j, name in enumerate(names) if name or not body.holds(j, "").all()]
    check_shape(len(body), len(used))
    labels = column_names([names[j] for j in used])
    return [Column(label, body.column(j)) for label, j in zip(labels, used, strict=True)]


def without_footer(body: Grid, notes: list[str]) -> Grid:
    """A word such as average is a class, and no footer, if it fills more than a tenth of its column."""
    for _ in range(min(len(body) - 1, 10)):
        row = body.row(-1)
        first = next(filter(None, row))
        if not is_footer(row) or body.holds(row.index(first), first).sum() > max(1, len(body) / 10):
            break
        notes.append(f"Skipped “{first[:30]}” below the data.")
        body = body[:-1]
    return body


def check_rows_line_up(body: Grid, expected: int) -> None:
    """A stray separator or quotation mark puts values in the wrong columns, so it is never guessed at."""
    long = body[np.flatnonzero(body.lengths > expected)]
    if overflowing := [empty.argmin() for j in range(expected, body.width) if not (empty := long.holds(j, "")).all()]:
        row = " | ".join(filter(None, long.row(first := int(min(overflowing)))))[:60]
        raise InputError(
            f"The row “{row}” has {long.lengths[first]:,} cells, but the table has {count(expected, 'column')}. "
            "Put quotes around any value that holds the separator, and give every column a name."
        )
    last = [cell for cell in body.row(-1) if cell]
    if last and "\n" in last[-1] and (body.lengths[-1] < expected or last[-1].count("\n") > 5):
        raise InputError(f"A quotation mark before “{last[-1].splitlines()[0][:30]}” is never closed.")
