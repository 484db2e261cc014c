"""CSV, as spreadsheets and people write it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from footnoted.errors import UnreadableError
from footnoted.readers.body import Body, check_length

SAMPLE_ROWS = 200


def read_csv(text: str) -> Body:
    check_length(len(text))
    text = text.lstrip() if text.lstrip().lower().startswith("sep=") else text
    if named := re.match(r"sep=(.)\s*?[\r\n]", text, re.I):
        separator, text = named[1], text[named.end() :]
    else:
        separator = max("\t;,|", key=lambda candidate: _fit(text[:100_000], candidate))

    body = Body()
    rows = _rows(text, separator)
    sample = list(islice(rows, SAMPLE_ROWS))
    start = _header_position(sample)
    margin = min((next(at for at, cell in enumerate(row) if cell) for row in sample[start:]), default=0)
    caption = " ".join(cell for row in sample[:start] for cell in row)
    table = chain(sample[start:], rows)
    body.table((row if any(row[:margin]) else row[margin:] for row in table), caption)
    return body


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    try:
        for row in csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True):
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield cells
    except csv.Error as error:
        raise UnreadableError("broken: a cell never ends, so a quotation mark may be missing") from error


def _fit(text: str, separator: str) -> int:
    """How many rows agree on their number of cells. Decimal commas miss the header, and so lose."""
    widths = Counter(len(row) for row in islice(_rows(text, separator), SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)


def _header_position(rows: list[list[str]]) -> int:
    """The header is the first row that is about as full as the table. Titles and notes above it are not."""
    filled = [sum(map(bool, row)) for row in rows]
    usual = max(Counter(filled).items(), key=lambda pair: (pair[1], pair[0]), default=(0, 0))[0]
    for at, row in enumerate(rows[:20]):
        corner_is_blank = not row[0] and filled[at] == usual - 1
        if not row[0].startswith("# ") and (filled[at] > 0.7 * usual or corner_is_blank):
            return at
    return 0
