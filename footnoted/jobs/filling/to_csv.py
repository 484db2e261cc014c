"""A table as CSV: its own columns first, then the status, quote and source of each that was researched."""

import csv
import io
import re
from collections.abc import Iterator

from footnoted.jobs.filling.numbers import number_in
from footnoted.jobs.filling.records import Cell, Table
from footnoted.language.text import one_line, printable
from footnoted.readers.sheets.delimited import guarded

BETWEEN_QUOTES = " ‖ "

_NEGATIVE = re.compile(r"-\d[\d.,]*")


def evidence_columns(column: str) -> tuple[str, str, str]:
    return f"{column} [status]", f"{column} [quote]", f"{column} [source]"


def render(table: Table) -> bytes:
    # Excel takes a file for UTF-8 only if it has a byte order mark.
    return csv_of(table, "\r\n").encode("utf-8-sig")


def csv_of(table: Table, line_end: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator=line_end)
    for line in _lines(table):
        writer.writerow(
            [
                cell if number_in(cell, "") or _NEGATIVE.fullmatch(cell) else guarded(printable(cell))
                for cell in line
            ]
        )
    return text.getvalue()


def _lines(table: Table) -> Iterator[list[str]]:
    cited = [name for name in table.columns if any(_has_story(row.cells[name]) for row in table.rows)]
    yield [table.heading, *table.columns, *(extra for name in cited for extra in evidence_columns(name))]
    for row in table.rows:
        name = row.stored.value.strip() if row.stored and isinstance(row.stored.value, str) else row.name
        line = [name, *(row.cells[column].text for column in table.columns)]
        for cell in (row.cells[column] for column in cited):
            quotes = BETWEEN_QUOTES.join(one.quote for one in cell.evidence)
            urls = " ".join(dict.fromkeys(one.url for one in cell.evidence))
            line += [cell.status, one_line(quotes), table.links.shown(urls)]
        yield line


def _has_story(cell: Cell) -> bool:
    return cell.status != "given" or bool(cell.evidence)
