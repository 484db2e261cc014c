"""A batch's index: a CSV file that a spreadsheet opens as plain text."""

import csv
import io
from collections.abc import Callable, Iterable
from pathlib import Path

from footnoted.errors import SaveError
from footnoted.jobs.batch.guard import guarded
from footnoted.jobs.batch.topic import Result
from footnoted.report.overwriting import write_sparing_edits
from footnoted.text import one_line

COLUMNS = ("topic", "status", "summary", "file", "cost")


def write_index(path: Path, results: Iterable[Result], notify: Callable[[str], None]) -> None:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(COLUMNS)
    for result in results:
        cells = (result.topic, result.status, result.summary, Path(result.file or "").name)
        cost = "unknown" if result.cost is None else f"{result.cost:.6f}"
        table.writerow([*(guarded(one_line(cell)) for cell in cells), cost])
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Excel takes a file for UTF-8 only if it has a byte order mark.
        write_sparing_edits(path, text.getvalue().encode("utf-8-sig"), notify)
    except OSError as error:
        raise SaveError(
            f"Cannot write {path}: {error.strerror}. Make room there, or close it if it is open, or check "
            "--out. Then run the batch again: the topics that were saved are kept."
        ) from None
