"""From the bytes of an xlsx workbook to its rows of text cells."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dashboard.intake.limits import MAX_UNPACKED_MEGABYTES, ROOM_FOR_TITLES, check_shape
from mlalgos import InputError

# The address of a cell that has content. One that is only formatted closes itself: <c r="A1"/>.
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*\s)?r=["']([A-Za-z]{1,9})(\d{1,9})["'][^<>/]*>""")


def read_workbook(data: bytes) -> tuple[Iterator[list[str]], list[str]]:
    """The rows of the visible sheet with the most cells, and a note if there was a choice."""
    try:
        check_unpacked_size(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width, default=None)
    except (zipfile.BadZipFile, zlib.error, CalamineError, RuntimeError, EOFError) as error:
        raise InputError("This file is not an xlsx workbook that can be opened. Save it again.") from error
    if sheet is None or not sheet.height:
        return iter([]), []
    notes = [f"The largest of {len(names)} sheets was read: {sheet.name}."] if len(names) > 1 else []
    return ([str(cell).removesuffix(".0") for cell in row] for row in sheet.iter_rows()), notes


def check_unpacked_size(data: bytes) -> None:
    """The reader lays out every cell between the farthest two, so a tiny file could fill the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("This is a zip archive, not an xlsx workbook. Unpack it, or save it as xlsx.")
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 2**20:
            raise InputError(f"The workbook unpacks to more than the limit of {MAX_UNPACKED_MEGABYTES} MB.")
        for name in archive.namelist():
            rows = columns = 0
            with archive.open(name) as part:
                tail = b""
                while block := part.read(2**20):
                    if cells := FILLED_CELL.findall(tail + block):
                        letters, numbers = map(set, zip(*cells, strict=True))
                        rows = max(rows, *map(int, numbers))
                        columns = max(columns, *map(column_number, letters))
                        check_shape(rows, columns, ROOM_FOR_TITLES)
                    tail = block[-1000:]


def column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
