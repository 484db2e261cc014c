"""One row as a run of its own, in a thread or in another process. Its folder holds what it has paid for."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from footnoted.calls import Journal
from footnoted.errors import LimitError, SaveError, ServiceError, StoppedError, UnreadableError
from footnoted.events import Listener
from footnoted.evidence.records import Failure, Page, Usage
from footnoted.files import write_atomically
from footnoted.jobs.filling.kept import Kept, recall
from footnoted.jobs.filling.records import Cell
from footnoted.jobs.filling.row import research_row
from footnoted.jobs.filling.subjects import Subject
from footnoted.jobs.notices import reason_of
from footnoted.model.budget import Budget
from footnoted.runs.run import Run
from footnoted.runs.store import CALLS, recorded_in, require_room
from footnoted.settings import Settings
from footnoted.sources.adapter import Ranked
from footnoted.sources.documents import Found, read_document
from footnoted.sources.lookup import Borrowed
from footnoted.text import one_line, shorten
from footnoted.threads import POLL_SECONDS
from footnoted.trust import refuse_links


@dataclass(frozen=True)
class Assignment:
    subject: Subject
    questions: tuple[str, ...]
    document: str
    folder: Path | None
    table_folder: Path | None


@dataclass(frozen=True)
class Host:
    """What a row in the table's own process has from it."""

    borrowed: Borrowed
    listener: Listener
    cancel: threading.Event


@dataclass
class Filled:
    cells: dict[str, Cell]
    usage: Usage = field(default_factory=Usage)  # Of this attempt alone, as is the worst cost.
    worst_cost: float = 0.0
    is_fatal: bool = False  # Every other row would fail alike.
    unsaved: str = ""  # Why its folder takes nothing.

    @property
    def problem(self) -> str:
        return next((cell.detail for cell in self.cells.values() if cell.why == "unfinished"), "")


class Files:
    """Documents that need no index, because each is a row of its own and is read when that begins."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.failures: list[Failure] = []
        self._paths = paths

    def __len__(self) -> int:
        return len(self._paths)

    @cached_property
    def pages(self) -> list[Page]:
        return [read_document(Path(path)) for path in self._paths]

    def search(self, query: str, limit: int, since: str | None = None) -> list[Found]:
        return [Found(page, ()) for page in self.pages]

    def passages(self, query: str, limit: int, since: str | None = None) -> list[Ranked]:
        return []

    def holds(self, url: str) -> bool:
        return False

    def names(self) -> list[str]:
        return [Path(path).name for path in self._paths]

    def close(self) -> None:
        pass


def fill_row(work: Assignment, settings: Settings, host: Host | None) -> Filled:
    if not work.folder:
        return _fill_row(work, settings, host)
    refuse_links(work.folder)
    require_room(work.folder)
    with _turn(work.folder, settings, host) as in_turn:
        known = recall(work.folder, work.subject.given).cells_for(work.questions)
        rest = tuple(question for question in work.questions if question not in known)
        filled = _fill_row(replace(work, questions=rest), in_turn, host) if rest else Filled({})
    return replace(filled, cells=known | filled.cells)


@contextmanager
def _turn(folder: Path, settings: Settings, host: Host | None) -> Iterator[Settings]:
    """Wait while another table researches the same row. The settings then have the time that is left."""
    from filelock import FileLock, Timeout

    lock, began = FileLock(folder / "turn", timeout=POLL_SECONDS), time.monotonic()
    with ExitStack() as held:
        while not lock.is_locked:
            with suppress(Timeout):
                held.enter_context(lock)
            left = settings.max_time and settings.max_time - (time.monotonic() - began)
            if host and host.cancel.is_set():
                raise StoppedError("Stopped.")
            if left is not None and left <= 0:
                raise LimitError("the time limit left no room; raise --max-time")
        yield replace(settings, max_time=left)


def _fill_row(work: Assignment, settings: Settings, host: Host | None) -> Filled:
    borrowed = host.borrowed if host else Borrowed()
    if work.document:
        files = Files([work.document])
        try:
            files.pages  # noqa: B018
        except UnreadableError as error:
            return Filled(dict.fromkeys(work.questions, Cell.open("unreadable", str(error))))
        borrowed = replace(borrowed, documents=files)

    listeners, cancel = ([host.listener], host.cancel) if host else ([], None)
    with closing(Run(settings, work.folder, listeners, cancel=cancel, borrowed=borrowed)) as run:
        if run.store and work.table_folder and not host:
            run.calls.journal = _SharedPages(run.store, work.table_folder)
        before, committed = run.budget.usage, run.budget.committed
        try:
            filled = Filled(_research_and_keep(run, work))
        except LimitError:
            filled = unfinished(work, _limit_reached(run.budget), settings)
        except Exception as error:  # Whatever goes wrong with one row, the others go on.
            filled = unfinished(work, error, settings)
        after = run.budget.usage
        filled.usage = Usage(
            after.calls - before.calls,
            after.input_tokens - before.input_tokens,
            after.output_tokens - before.output_tokens,
            (after.cost or 0.0) - (before.cost or 0.0),
        )
        filled.worst_cost = max(0.0, run.budget.committed - committed)
        filled.unsaved = run.store.failure if run.store else ""
    return filled


def unfinished(work: Assignment, error: BaseException, settings: Settings) -> Filled:
    cell = Cell.open("unfinished", shorten(one_line(reason_of(error, settings)), 400))
    unsaved = str(error) if isinstance(error, SaveError) else ""
    return Filled(
        dict.fromkeys(work.questions, cell), is_fatal=isinstance(error, ServiceError), unsaved=unsaved
    )


def _limit_reached(budget: Budget) -> LimitError:
    """The budget's own message names the row's share of a limit, which the user never set."""
    cap = budget.reached if budget.seconds_left("research") > 0 else None
    noun, flag = (cap.unit.noun, cap.unit.flag) if cap else ("time", "--max-time")
    return LimitError(f"the {noun} limit left no room; raise {flag}")


def _research_and_keep(run: Run, work: Assignment) -> dict[str, Cell]:
    answers = research_row(run, work.subject, work.questions)
    if run.setbacks.limit:
        raise LimitError(run.setbacks.limit)
    again = {question for question, cell in answers.cells.items() if cell.why in ("unchecked", "unfinished")}
    settled = {
        question: cell
        for question, cell in answers.cells.items()
        if question not in again and cell.why != "unreadable" and (answers.has_read or cell.evidence)
    }
    # Replies that were of no use are forgotten too, or the next run would only find them again.
    if run.store and (settled or (again and not answers.was_hindered)):
        kept = recall(work.folder, work.subject.given)
        given = kept.given | dict(work.subject.given)
        run.store.write(*Kept(given, kept.cells | settled, kept.cost + run.budget.committed).file)
        run.store.forget_calls()
    return answers.cells


@dataclass(frozen=True)
class _SharedPages:
    """The journal of a row in another process. Its pages go to the table's folder, for all rows."""

    own: Journal
    table_folder: Path

    def record(self, name: str, data: bytes) -> None:
        if not name.startswith("page-"):
            return self.own.record(name, data)
        with suppress(OSError):  # A page costs nothing to get again.
            write_atomically(self.table_folder / CALLS / name, data, sync=False)
        return None

    def recorded(self, pattern: str) -> Iterator[bytes]:
        return (
            recorded_in(self.table_folder, pattern)
            if pattern.startswith("page-")
            else self.own.recorded(pattern)
        )
