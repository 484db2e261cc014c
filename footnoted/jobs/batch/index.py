"""A batch's index: a CSV file that a spreadsheet opens as plain text."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from footnoted.errors import SaveError
from footnoted.jobs.batch.topic import Result
from footnoted.report.overwriting import write_sparing_edits
from footnoted.text import one_line

COLUMNS = ("topic", "status", "summary", "file", "cost")

# Where semicolons separate cells, a spreadsheet starts a new one at each, quoted or not.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[ "]*[-=+@－＝＋＠])')


def as_text(cell: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula."""
    return _FORMULA.sub("'", one_line(cell))


def write_index(path: Path, results: Iterable[Result], notify: Callable[[str], None]) -> None:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(COLUMNS)
    for result in results:
        cells = (result.topic, result.status, result.summary, Path(result.file or "").name)
        cost = "unknown" if result.cost is None else f"{result.cost:.6f}"
        table.writerow([*(map(as_text, cells)), cost])
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Excel takes a file for UTF-8 only if it has a byte order mark.
        write_sparing_edits(path, text.getvalue().encode("utf-8-sig"), notify)
    except OSError as error:
        raise SaveError(
            f"Cannot write {path}: {error.strerror}. Close it if it is open, check --out, and run the "
            "batch again. Finished topics are kept."
        ) from None
