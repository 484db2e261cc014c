"""CSV, as spreadsheets and people write it, as a grid."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

from footnoted.errors import UnreadableError
from footnoted.readers.office.runs import on_one_line
from footnoted.readers.sheets.grid import Sheet, Workbook

SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 100_000


def csv_grids(text: str) -> Workbook:
    separator, text = separated(text)
    sheet = Sheet()
    for number, (_, cells) in enumerate(csv_rows(text, separator), 1):
        sheet.add_row(number, cells)
    return Workbook([sheet])


def without_fences(text: str) -> str:
    """For a list or a table that was pasted from a chat."""
    return re.sub(r"(?m)^```\w*$", "", text)


def separated(text: str) -> tuple[str, str]:
    """The separator, and the text without the line that may name it."""
    text = text.lstrip() if text.lstrip().lower().startswith("sep=") else text
    if named := re.match(r"sep=(.)[ \t]*(?:\r\n?|\n)", text, re.I):
        return named[1], text[named.end() :]
    return max("\t;,|", key=lambda candidate: _fit(text[:SAMPLE_CHARACTERS], candidate)), text


def csv_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of its first line."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            yield line, [on_one_line(cell) for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableError("broken: a cell never ends, so a quotation mark may be missing") from error


def unclosed_quote(text: str, separator: str) -> int | None:
    """The line of a quotation mark that is never closed, and so swallows a row that is added at the end."""
    ((line, last),) = deque(csv_rows(f"{text}\nend", separator), maxlen=1)
    return None if last == ["end"] else line


def _fit(text: str, separator: str) -> int:
    """How many rows agree on their number of cells. Decimal commas miss the header, and so lose."""
    rows = islice(filter(any, (cells for _, cells in csv_rows(text, separator))), SAMPLE_ROWS)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
