"""CSV, as spreadsheets and people write it, as a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from footnoted.errors import UnreadableError
from footnoted.readers.office.runs import on_one_line
from footnoted.readers.sheets.grid import Sheet, Workbook

SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 100_000


def csv_grids(text: str) -> Workbook:
    text = text.lstrip() if text.lstrip().lower().startswith("sep=") else text
    if named := re.match(r"sep=(.)[ \t]*(?:\r\n?|\n)", text, re.I):
        separator, text = named[1], text[named.end() :]
    else:
        separator = max("\t;,|", key=lambda candidate: _fit(text[:SAMPLE_CHARACTERS], candidate))
    sheet = Sheet()
    for number, cells in enumerate(_rows(text, separator), 1):
        sheet.add_row(number, cells)
    return Workbook([sheet])


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    try:
        for row in csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True):
            yield [on_one_line(cell) for cell in row]
    except csv.Error as error:
        raise UnreadableError("broken: a cell never ends, so a quotation mark may be missing") from error


def _fit(text: str, separator: str) -> int:
    """How many rows agree on their number of cells. Decimal commas miss the header, and so lose."""
    rows = islice(filter(any, _rows(text, separator)), SAMPLE_ROWS)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
