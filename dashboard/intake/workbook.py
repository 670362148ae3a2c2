"""From the bytes of an xlsx workbook to its rows of text cells."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dashboard.intake.limits import MAX_UNPACKED_MEGABYTES, ROOM_FOR_TITLES, check_shape, room
from mlalgos import InputError

# The address of a cell that has content. One that is only formatted closes itself: <c r="A1"/>.
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*\s)?r=["']([A-Za-z]{1,9})(\d{1,9})["'][^<>/]*>""")


@contextmanager
def opening() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, CalamineError, RuntimeError, EOFError) as error:
        raise InputError("This file is not an xlsx workbook that can be opened. Save it again.") from error


def read_workbook(data: bytes) -> tuple[Iterator[list[str]], list[str]]:
    """The rows of the visible sheet with the most cells, and a note if there was a choice."""
    with opening():
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width, default=None)
    if sheet is None or not sheet.height:
        return iter([]), []
    notes = [f"The largest of {len(names)} sheets was read: {sheet.name}."] if len(names) > 1 else []
    return (list(map(as_text, row)) for row in sheet.iter_rows()), notes


def as_text(cell: object) -> str:
    """A number with three decimals gets a fourth, so that they cannot be taken for thousands."""
    if not isinstance(cell, float):
        return str(cell)
    text = str(cell).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


def memory_needed(data: bytes) -> float:
    """In bytes, as measured. The reader lays out every cell between the farthest two, so a tiny file can need much."""
    with opening(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in (parts := archive.namelist()):
            raise InputError("This is a zip archive, not an xlsx workbook. Unpack it, or save it as xlsx.")
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 2**20:
            raise InputError(f"The workbook unpacks to more than the limit of {MAX_UNPACKED_MEGABYTES} MB.")
        texts = sum(part.file_size for part in archive.infolist() if "sharedStrings" in part.filename)
        filled = sum(block.count(b"</c>") + block.count(b":c>") for name in parts for block in blocks(archive, name))
        with room(4 * texts + 80 * filled):  # refuses a large sheet without the slow search for its corner
            spanned = sum(cells_spanned(blocks(archive, name)) for name in parts)
    return 4 * texts + 48 * filled + 32 * max(spanned, filled)


def blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    with archive.open(name) as part:
        yield from iter(lambda: part.read(2**20), b"")


def cells_spanned(sheet: Iterator[bytes]) -> int:
    """Refuses a sheet that is past a limit."""
    rows, columns, tail = 0, 0, b""
    for block in sheet:
        if cells := FILLED_CELL.findall(tail + block):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows, columns = max(rows, *map(int, numbers)), max(columns, *map(column_number, letters))
            check_shape(rows, columns, ROOM_FOR_TITLES)
        tail = block[-1000:]
    return rows * columns


def column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
