"""A table on standard output: as CSV, unless a person is looking and the whole table is in a file."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from footnoted.jobs.filling.records import NOT_ESTABLISHED, Table
from footnoted.jobs.filling.to_csv import csv_of
from footnoted.language.text import counted, one_line, shorten

SHOWN_ROWS = 40
NARROWEST_COLUMN = 14


def show(result: Table) -> None:
    if sys.stdout.isatty() and result.files:
        _draw(result)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(csv_of(result, "\n").encode())


def _draw(result: Table) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    columns = result.columns[: max(1, console.width // NARROWEST_COLUMN - 1)]
    grid = Grid(box=box.SIMPLE_HEAD)
    for name in [result.heading, *columns]:
        grid.add_column(Text(name), overflow="fold")
    for row in result.rows[:SHOWN_ROWS]:
        cells = [
            Text(f"{NOT_ESTABLISHED}: {cell.short_reason}", "yellow")
            if cell.why
            else Text(shorten(one_line(cell.value), 120), "dim" if cell.status == "given" else "")
            for cell in (row.cells[column] for column in columns)
        ]
        grid.add_row(Text(row.name), *cells)
    console.print(grid)
    more = {"more row": len(result) - SHOWN_ROWS, "more column": len(result.columns) - len(columns)}
    unseen = [counted(count, noun) for noun, count in more.items() if count > 0]
    console.print(f"The saved files hold {' and '.join([*unseen, 'the quotes'])}.", style="dim")
