"""`footnoted table`: fill a table, with a quote behind each cell."""

import json
import sys
from functools import partial
from typing import TYPE_CHECKING

from footnoted.cli.arguments import Call
from footnoted.cli.output import show_heading
from footnoted.config import with_options
from footnoted.settings import DEFAULT_OUT, Settings
from footnoted.text import counted, one_line, shorten

if TYPE_CHECKING:
    from footnoted.jobs.filling.records import Table

SHOWN_ROWS = 40
NARROWEST_COLUMN = 14


def run(call: Call, settings: Settings) -> int:
    settings = with_options(settings, out=settings.out or DEFAULT_OUT)
    file = next(iter(call.words), None)
    show_heading("Filling", file or "a row for each document", settings)

    from footnoted.cli.progress import deliver
    from footnoted.jobs.batch.unsaved import UnsavedError
    from footnoted.jobs.filling.job import table

    try:
        return deliver(partial(table, file, call.columns), settings, show, has_shown_topic=True)
    except UnsavedError as error:
        _print(error.result, settings)
        raise


def show(result: "Table", settings: Settings) -> int:
    """Returns the exit status."""
    _print(result, settings)
    left = [cell for row in result.rows for cell in row.cells.values() if cell.why == "unfinished"]
    if left:
        print(f"{counted(len(left), 'cell')} unfinished: {left[-1].detail}", file=sys.stderr)
        print("To go on, run the command again. Finished cells are kept.", file=sys.stderr)
    return int(bool(left))


def _print(result: "Table", settings: Settings) -> None:
    """As CSV, unless a person is looking and the whole table is in a file."""
    from footnoted.jobs.filling.to_csv import csv_of

    if settings.json:
        print(json.dumps(result.to_json()))
    elif sys.stdout.isatty() and result.files:
        _draw(result)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(csv_of(result, "\n").encode())
    sys.stdout.flush()


def _draw(result: "Table") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    from footnoted.jobs.filling.records import NOT_ESTABLISHED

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
