"""A learner's CSV, TSV or xlsx file as a data frame."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import PurePath

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dashboard.intake.delimited import read_delimited
from dashboard.intake.header import column_names, find_header, is_footer
from dashboard.intake.limits import ROOM_FOR_TITLES, check_bytes, check_shape
from dashboard.intake.numbers import Column
from dashboard.intake.workbook import read_workbook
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
    if data.startswith(b"PK\x03\x04"):
        (rows, notes), separator = read_workbook(data), ","
    else:
        (rows, separator), notes = read_delimited(data), []
    cells = cut_out_table(gather(rows), notes)
    check_shape(*cells.shape)

    columns = {label: Column(cells[label]) for label in cells}
    marks = {mark for column in columns.values() for mark in column.marks}
    table = pd.DataFrame(
        {
            label: column.numbers(label, marks, separator) if column.is_numeric else column.cells
            for label, column in columns.items()
        }
    )
    for label, column in columns.items():
        unread = column.cells[table[label].isna()].dropna()
        if len(unread):
            example = unread.iloc[0][:30]
            notes.append(f"“{label}” has {count(len(unread), 'cell')} with no number, such as “{example}”.")
    table = table.reset_index(drop=True)
    table.attrs["notes"] = notes[:10]
    return table


def check_kind(data: bytes, name: str) -> None:
    check_bytes(data)
    ending = PurePath(name).suffix.lower()
    kind = next((kind for start, kind in OTHER_KINDS.items() if data.startswith(start)), None)
    if kind or (ending and ending[1:] not in KINDS):
        raise InputError(f"This is {kind or f'a {ending} file'}. A table must be CSV, TSV or xlsx.")


def gather(rows: Iterator[list[str]]) -> pd.DataFrame:
    """The rows that hold anything, trimmed, a batch at a time so that a limit stops the reading early."""
    filled = (row for row in rows if any(map(str.strip, row)))
    batches, height, width, size = [], 0, 0, 100
    while batch := list(islice(filled, size)):
        height, width = height + len(batch), max(width, *map(len, batch))
        check_shape(height, width, ROOM_FOR_TITLES)
        columns = zip_longest(*batch, fillvalue="")
        texts = {str(j): pc.utf8_trim_whitespace(pa.array(cells, pa.string())) for j, cells in enumerate(columns)}
        batches.append(pa.table({"length": list(map(len, batch)), **texts}))
        size = max(250, 20_000 // width)
    if not batches:
        raise InputError("The file is empty.")
    grid = pa.concat_tables(batches, promote_options="default").combine_chunks().to_pandas()
    return grid.set_index("length").fillna("")


def cut_out_table(grid: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The data rows of a grid, under their column names. The grid's index is each row's length."""
    head = grid.head(ROOM_FOR_TITLES).to_numpy().tolist()
    header, start = find_header(head)
    names = [""] * grid.shape[1] if header is None else head[header]
    if skipped := start if header is None else header:
        notes.append(f"Skipped {count(skipped, 'line')} above the table.")
    if header is None:
        notes.append("There is no header row, so the columns are numbered.")
    body = grid.iloc[start:]
    for row in reversed(body.iloc[1:].tail(10).to_numpy().tolist()):
        if not is_footer(row):
            break
        notes.append(f"Skipped “{next(filter(None, row))[:30]}” below the table.")
        body = body.iloc[:-1]
    if body.empty:
        raise InputError("The file has a header but no rows under it.")
    if header is not None and (body.iloc[:, -1] == names[-1]).any():  # files joined end to end
        body = body[(body != names).any(axis=1)]
    check_rows_line_up(body, None if header is None else int(grid.index[header]))
    used = [j for j, name in enumerate(names) if name or (body.iloc[:, j] != "").any()]
    table = body.iloc[:, used].set_axis(column_names([names[j] for j in used]), axis=1)
    return table.reset_index(drop=True)


def check_rows_line_up(body: pd.DataFrame, header_length: int | None) -> None:
    """A stray separator or quotation mark puts values in the wrong columns, so it is never guessed at."""
    expected = header_length or Counter(body.index).most_common(1)[0][0]
    overflowing = body[(body.iloc[:, expected:] != "").any(axis=1)]
    if len(overflowing):
        row = " | ".join(filter(None, overflowing.iloc[0]))[:60]
        raise InputError(
            f"The row “{row}” has {overflowing.index[0]} cells, but the table has {expected} columns. "
            "Put quotes around any value that holds the separator, and give every column a name."
        )
    last = [cell for cell in body.iloc[-1] if cell]
    if last and "\n" in last[-1] and (body.index[-1] < expected or last[-1].count("\n") > 5):
        raise InputError(f"A quotation mark before “{last[-1].splitlines()[0][:30]}” is never closed.")
