"""`footnoted batch`: research each topic in a file."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from footnoted.errors import NoEvidenceError, SaveError
from footnoted.events import Event, Indexing, Listener, Notice
from footnoted.jobs.batch.job import COLUMNS, Batch
from footnoted.jobs.batch.topic import TopicResult
from footnoted.language.text import counted, one_line, printable, shorten
from footnoted.listeners.narrator import Narrator
from footnoted.listeners.transcript import dollars
from footnoted.report.saving import as_saved, evidence
from footnoted.settings import Settings

MOST_COLUMNS_NAMED = 20
GO_ON = "To go on with what is unfinished, run the same command again."


def run_batch(file: Path, settings: Settings) -> int:

    batch = Batch(file, settings=settings)
    if batch.unused_columns:
        print(_unused(batch.unused_columns), file=sys.stderr)
    try:
        with _progress(len(batch.results)) as (show, tell):
            batch.run(on_result=show, on_event=tell)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(GO_ON)
        raise
    except SaveError as error:
        if error.result:
            _print_unsaved(error.result, batch.settings.json)
        raise

    results = list(batch.results.values())
    cost = _cost(results)
    statuses = Counter(result.status for result in results)
    tally = ", ".join(f"{number:,} {status}" for status, number in statuses.items())
    print(f"{counted(len(results), 'topic')}: {tally}; {dollars(cost)}.", file=sys.stderr)
    if batch.settings.json:
        print(json.dumps(_as_json(results, str(batch.index))))
    else:
        print(printable(str(batch.index)))
    if not all(result.finished for result in results):
        print(GO_ON, file=sys.stderr)
        return 1
    return NoEvidenceError.exit_status if statuses["no evidence"] else 0


def _cost(results: list[TopicResult]) -> float | None:
    costs = [result.cost for result in results if result.cost is not None]
    return sum(costs) if len(costs) == len(results) else None


def _as_json(results: list[TopicResult], index: str | None) -> dict[str, object]:

    rows = [
        {name: getattr(one, name) for name in COLUMNS}
        | ({"report": evidence(one.report)} if one.report else {})
        for one in results
    ]
    return {"index": index, "cost": _cost(results), "topics": rows}


def _print_unsaved(results: list[TopicResult], as_json: bool) -> None:
    """The reports that were paid for and are in no file."""

    if as_json:
        print(json.dumps(_as_json(results, None)))
    else:
        for report in (result.report for result in results if result.report):
            print(printable(as_saved(report)))


def _unused(columns: list[str]) -> str:
    names = [f"“{shorten(column, 40)}”" for column in columns[:MOST_COLUMNS_NAMED]]
    if rest := len(columns) - len(names):
        names.append(f"{rest:,} more")
    listed = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    return f"Only the topic column is used, not {listed}. To fill a table's columns, use footnoted table."


@contextmanager
def _progress(total: int) -> Iterator[tuple[Callable[[TopicResult], None], Listener]]:
    """A line for each topic that ends and, on a terminal, a bar below them."""
    numbers, narrator = count(1), Narrator()

    def line(result: TopicResult) -> str:
        why = f" ({result.summary})" if result.summary and result.status not in ("done", "cut short") else ""
        return f"[{next(numbers)}/{total}] {result.status}: {shorten(result.topic, 100)}{why}"

    def say(*lines: str) -> None:
        for text in lines:
            print(printable(text), file=sys.stderr, flush=True)

    def narrate(event: Event) -> None:
        if isinstance(event, Indexing | Notice):
            say(*(text for _, text in narrator.tell(event)))

    if not sys.stderr.isatty():
        yield lambda result: say(line(result)), narrate
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True, highlight=False, markup=False, emoji=False)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Researching", total=total)
        reading = bar.add_task("", visible=False)

        def tell(event: Event) -> None:
            if isinstance(event, Indexing):
                is_on = event.done < event.total
                bar.update(
                    reading,
                    description=escape(one_line(event.activity)),
                    completed=event.done,
                    total=event.total,
                    visible=is_on,
                )
            elif isinstance(event, Notice):
                console.print(printable(event.text), style="yellow", soft_wrap=True)

        def show(result: TopicResult) -> None:
            bar.advance(task)
            console.print(line(result), style="" if result.status == "done" else "yellow", soft_wrap=True)

        yield show, tell
