"""Finding the table in a CSV file or a workbook: under any title, and among empty rows and columns."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from footnoted.errors import UnreadableError, UsageError
from footnoted.jobs.filling.records import Sheet
from footnoted.jobs.filling.sheets import MOST_COLUMNS, refuse_size, sheet_of_lines
from footnoted.readers.file import File
from footnoted.readers.sheets import grid
from footnoted.readers.sheets.delimited import csv_grids, separated, unclosed_quote, without_fences
from footnoted.readers.sheets.ods import ods_grids
from footnoted.readers.sheets.xls import xls_grids
from footnoted.readers.sheets.xlsx import xlsx_grids
from footnoted.readers.spreadsheet import hidden_parts
from footnoted.text import counted, one_line, shorten

MOST_BYTES = 10_000_000
HEADER_ROWS = 20
WORKBOOKS: dict[str, Callable[[bytes], grid.Workbook]] = {
    ".xlsx": xlsx_grids,
    ".xlsm": xlsx_grids,
    ".xls": xls_grids,
    ".ods": ods_grids,
}
TEXTS = (".csv", ".tsv", ".tab", ".txt", "")

_TOTAL = re.compile(r"(?:grand total|totals?|sum|summe|gesamt):?", re.I)

Lines = dict[int, list[str]]  # By row number.


def open_sheet(path: Path) -> File:
    try:
        with path.expanduser().open("rb") as opened:
            return File(opened.read(MOST_BYTES + 1), path.absolute().as_uri())
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "not a path"
        raise UsageError(f"Cannot read {path}: {reason}. Name a CSV or .xlsx file.") from None


def sheet_of_file(file: File) -> Sheet:
    title = one_line(file.name)
    filled = [one for one in _workbook(file, title).sheets if one.rows]
    if not filled:
        raise UsageError(f"{title} is empty. Put a header first, and one thing a row below it.")
    first, *others = filled
    refuse_size(title, len(first.rows) - HEADER_ROWS, 0)
    lines = _visible_lines(first, title)
    start = _header_row(lines)
    header, body = (
        lines[start],
        [(n, cells) for n, cells in lines.items() if n > start and cells != lines[start]],
    )

    sums = [body.pop()[0]] if body and _is_total(body[-1][1]) else []

    used = [at for at in range(len(header)) if header[at] or any(cells[at] for _, cells in body)]
    if headless := [at for at in used[1:] if not header[at]]:
        at = headless[0]
        number, cell = next((number, cells[at]) for number, cells in body if cells[at])
        raise UsageError(
            f"“{shorten(cell, 40)}” in row {number} of {title} stands under no header. Give its column one "
            "or, in a CSV file, put quotation marks around a cell that holds the separator."
        )
    kept = [(number, [cells[at] for at in used]) for number, cells in body]
    sheet = sheet_of_lines(title, [header[at] for at in used], kept)

    left_out = [*_left_out(first, start, bool(others)), *(f"the totals in row {number}" for number in sums)]
    sheet.notices += [f"Left out of {title}: {part}." for part in left_out]
    return sheet


def _left_out(sheet: grid.Sheet, header_row: int, has_others: bool) -> Iterator[str]:
    if above := sum(number < header_row for number in sheet.rows):
        yield f"{counted(above, 'row')} above the header, which is row {header_row}"
    if hidden := hidden_parts(sheet):
        yield hidden
    if has_others:
        yield f"every sheet but the first, {one_line(sheet.name)}"


def _workbook(file: File, title: str) -> grid.Workbook:
    if len(file.data) > MOST_BYTES:
        raise UsageError(f"{title} is over {MOST_BYTES // 1_000_000} MB. Fill it in parts.")
    if file.suffix not in (*WORKBOOKS, *TEXTS):
        raise UsageError(f"{title} is no CSV or .xlsx file. To give a document a row, put --docs before it.")
    try:
        if file.suffix in WORKBOOKS or file.members:
            return WORKBOOKS.get(file.suffix, xlsx_grids)(file.data)
        separator, text = separated(without_fences(file.text) if file.data.strip() else "")
        if line := unclosed_quote(text, separator):
            raise UnreadableError(f"a quotation mark on line {line} is never closed")
        return csv_grids(f"sep={separator}\n{text}")
    except Exception as error:  # A damaged file may make a parser raise anything.
        reason = error if isinstance(error, UnreadableError) else "broken, or locked with a password"
        raise UsageError(f"Cannot read {title}: {reason}. Mend it, and save it as CSV or .xlsx.") from None


def _visible_lines(sheet: grid.Sheet, title: str) -> Lines:
    """Rows of one length. A cell that is merged downwards holds for each of its rows."""
    columns = sorted(
        {at for cells in sheet.rows.values() for at, cell in enumerate(cells) if cell} - sheet.hidden_columns
    )
    # A table that we wrote has three more columns for each of its own.
    refuse_size(title, 0, (len(columns) - 1) // 4)
    lines = {
        number: [one_line(cells[at]) if at < len(cells) else "" for at in columns]
        for number, cells in sheet.rows.items()
        if number not in sheet.hidden_rows
    }
    for merge in islice(sheet.merges, len(lines) * MOST_COLUMNS):
        if merge.top in lines and merge.left in columns:
            at = columns.index(merge.left)
            for number in lines.keys() & range(merge.top + 1, min(merge.bottom, merge.top + len(lines)) + 1):
                lines[number][at] = lines[merge.top][at]
    if not any(map(any, lines.values())):
        raise UsageError(f"All of {title} is hidden. Show the rows to fill.")
    return {number: cells for number, cells in lines.items() if any(cells)}


def _is_total(cells: list[str]) -> bool:
    """A label, and figures alone. A firm named Total has no figures yet, or words besides."""
    label, *rest = filter(None, cells)
    return bool(_TOTAL.fullmatch(label) and rest) and all(re.search(r"\d", cell) for cell in rest)


def _is_remark(cells: list[str]) -> bool:
    label, *rest = filter(None, cells)
    return label.startswith("# ") or (label.endswith(":") and len(rest) == 1 and rest[0][-1] not in ":?")


def _header_row(lines: Lines) -> int:
    """The first row that is as full as any. A title has fewer cells."""
    opening = dict(islice(lines.items(), HEADER_ROWS))
    # Lines such as "Owner: | Kim" may be as full as the header.
    opening = {number: cells for number, cells in opening.items() if not _is_remark(cells)} or opening
    fullness = {number: sum(map(bool, cells[1:])) for number, cells in opening.items()}
    most = max(fullness.values())
    fullest = [number for number in opening if fullness[number] == most]
    # Where a title is as full as the header, an empty row sets it apart.
    if len(fullest) > 1 and fullest[0] + 1 not in lines and fullest[1] + 1 in lines and not most:
        return fullest[1]
    # A stray cell must not make a header of its row: one above it that is filled throughout is the header.
    above = [number for number in opening if number < fullest[0] and number + 1 in lines]
    return next((number for number in above if fullness[number] >= max(2, most - 1)), fullest[0])
