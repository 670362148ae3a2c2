"""Finding the table among a sheet's rows: below any title, and above any totals or footnotes."""

import re
from collections import Counter
from statistics import median_high

from dashboard.intake.numbers import MEASURE, MISSING, looks_like_number

NO_CLASS = "(no classes)"  # stands for no column in a menu, so no column may have this name
TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\b.{0,12}", re.IGNORECASE)
UNIT = re.compile(rf"[(\[].*[)\]]|[$€£¥%]|USD|EUR|GBP|{MEASURE}")
RULE = re.compile(r"(```|~~~)\w*|[-=:+_|]{3,}|:-+:?|-+:")  # Markdown's fence, or a line drawn across a table


def find_header(head: list[list[str]]) -> tuple[int | None, int]:
    """Among the first rows, all of one length: the header's position, if there is one, and the data's."""
    width = median_high(sum(map(bool, row)) for row in head)
    body = head[len(head) // 2 :][-15:]
    numeric = [j for j in range(len(head[0])) if mostly_numbers([row[j] for row in body])]

    def is_title(row: list[str]) -> bool:
        filled = sum(map(bool, row))
        sparse = bool(row[0]) and filled <= width / 2 and not looks_like_number(row[0])
        return sparse or row[0].endswith(":") or is_rule(row)

    def words(row: list[str]) -> int:
        return sum(row[j] not in MISSING and not looks_like_number(row[j]) for j in numeric)

    candidates = [i for i, row in enumerate(head) if not is_title(row)] or [0]
    if not numeric and recurs(head[candidates[0]], head):
        return None, candidates[0]
    if not numeric or labels_in_digits([[head[i][j] for j in numeric] for i in candidates[:2]]):
        return candidates[0], start_under(candidates[0], head)
    first_data = next(
        (i for i in candidates if not words(head[i]) and any(head[i][j] not in MISSING for j in numeric)),
        len(head),
    )
    above = [i for i in candidates if i < first_data and words(head[i])]
    if not above:
        return None, candidates[0]
    units = {i for i in above[1:] if any(UNIT.fullmatch(head[i][j]) for j in numeric) and i - 1 in above}
    header = max(set(above) - units, key=lambda i: (words(head[i]), sum(map(bool, head[i])), i))
    return header, start_under(header + (header + 1 in units), head)


def start_under(header: int, head: list[list[str]]) -> int:
    """The first row under a header that is neither a rule nor a row of units."""
    start = header + 1
    while start < len(head) and (is_rule(head[start]) or (only_units(head[start]) and not recurs(head[start], head))):
        start += 1
    return start


def is_rule(row: list[str]) -> bool:
    return all(RULE.fullmatch(cell) for cell in row if cell)


def only_units(row: list[str]) -> bool:
    filled = [cell for cell in row if cell not in MISSING]
    return bool(filled) and all(map(UNIT.fullmatch, filled))


def recurs(row: list[str], head: list[list[str]]) -> bool:
    """Is one of its cells found again in its column? Then it is an example, unless the whole row is repeated."""
    others = [other for other in head if other != row]
    return any(cell not in MISSING and any(other[j] == cell for other in others) for j, cell in enumerate(row))


def mostly_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell not in MISSING]
    return bool(filled) and sum(map(looks_like_number, filled)) >= len(filled) / 2


def labels_in_digits(rows: list[list[str]]) -> bool:
    """True if the first row counts off years (2021, 2022) or columns (0, 1, 2), and the second does not."""

    def counts_up(row: list[str]) -> bool:
        if len(row) < 2 or not re.fullmatch(r"0|19\d\d|20\d\d", row[0]) or (row[0] == "0" and len(row) < 4):
            return False
        return row == [str(int(row[0]) + k) for k in range(len(row))]

    return len(rows) == 2 and counts_up(rows[0]) and not counts_up(rows[1])


def is_footer(row: list[str]) -> bool:
    """A row of totals, a rule, or a remark on its own."""
    filled = [cell for cell in row if cell]
    lone_remark = len(filled) == 1 < len(row) and bool(row[0]) and " " in row[0] and not looks_like_number(row[0])
    return lone_remark or is_rule(row) or bool(TOTAL.fullmatch(filled[0]))


def column_names(header: list[str]) -> list[str]:
    """A distinct name on one line for every column."""
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for position, cell in enumerate(header, 1):
        name = stem = " ".join(cell.split())[:200] or f"{'Unnamed' if any(header) else 'Column'} {position}"
        while name in names or name == NO_CLASS:
            seen[stem] += 1
            name = f"{stem} ({seen[stem] + 1})"
        names[name] = None
    return list(names)
