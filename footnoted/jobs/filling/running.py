"""All the rows that have open cells, side by side, under one cap."""

import json
from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial

from footnoted import events
from footnoted.errors import FootnotedError, ServiceError
from footnoted.jobs.batch.documents import documents_digest
from footnoted.jobs.batch.limits import Limits, runs_at_once
from footnoted.jobs.batch.pool import Pool, Returned
from footnoted.jobs.batch.topic import recorded_worst_cost
from footnoted.jobs.editions import prompts_digest
from footnoted.jobs.filling.kept import ROW_LIST, folder_of, recall
from footnoted.jobs.filling.private_cells import PrivateCells
from footnoted.jobs.filling.records import Cell, Row, Sheet
from footnoted.jobs.filling.subjects import subjects_of
from footnoted.jobs.filling.worker import Assignment, Filled, Host, fill_row, unfinished
from footnoted.runs.run import Run
from footnoted.text import counted

FINISH_TOKENS = (15_000, 5_000)  # A generous `cells` call and its check.
ROWS_FOR_AN_ESTIMATE = 3
FAILURES_IN_A_ROW = 10  # So many mean that a service is down, and the other rows need not try.
PASSED_ON = events.ModelCalled | events.Searched | events.PageRead | events.Waiting


@dataclass
class _Job:
    work: Assignment
    paid: float  # At most, for the calls that an earlier attempt recorded.
    rows: list[Row] = field(default_factory=list)  # Rows that are alike are researched once.


class Filling:
    """Fills in the sheet's rows. `run` is the table's own: it lends its sources, and sums the bills."""

    def __init__(self, sheet: Sheet, run: Run, executor: Executor | None) -> None:
        self._sheet, self._run = sheet, run
        self._paid_before = 0.0
        self._private = PrivateCells(sheet)
        jobs = self._recall()
        cap = None if run.budget.usage.cost is None else run.budget.max_cost
        capped, borrowed = replace(run.settings, max_cost=cap, trace=None), run.lookup.lend()
        self._limits = Limits(capped, runs_at_once(capped, len(jobs)), FINISH_TOKENS, borrowed)
        self._limits.spent = self._paid_before
        self._pool: Pool[_Job, Filled] = Pool(jobs, self._limits, executor)
        self._host = Host(borrowed, self._pass_on, self._pool.cancel)
        self._total, self._done, self._failures = len(jobs), 0, 0
        self._halt = ""

    def fill(self) -> None:
        fatal = None
        try:
            for returned in self._pool.work_through(self._prepare, self._check):
                filled = self._settle(returned)
                self._announce(returned.item, filled)
                self._failures = self._failures + 1 if filled.problem else 0
                if filled.unsaved:
                    self._pool.is_halted, self._halt = True, filled.unsaved
                if filled.is_fatal or self._failures >= FAILURES_IN_A_ROW:
                    self._pool.is_halted, self._halt = True, self._halt or filled.problem
                    fatal = ServiceError(filled.problem) if filled.is_fatal else fatal
        finally:
            for returned in self._pool.stop():
                self._settle(returned)
            settings = self._run.settings
            self._private.remember(bool(settings.docs or settings.functions), on_disk=bool(settings.out))
        if fatal:
            raise fatal
        for job in self._pool.waiting:
            reason = self._halt or f"the cost limit of ${self._limits.cap:g} left no room; raise --max-cost"
            for row in job.rows:
                row.cells |= dict.fromkeys(job.work.questions, Cell.open("unfinished", reason))

    def _recall(self) -> list[_Job]:
        """Put in the cells that were settled before, and return the work that is left."""
        sheet, settings = self._sheet, self._run.settings
        is_named = not sheet.rows[0].document
        is_exposed = settings.uses_web or settings.functions  # A user's function may search the web too.
        subjects = subjects_of(
            sheet, [self._private.of(row) if is_exposed else frozenset() for row in sheet.rows]
        )
        edition = prompts_digest(settings) + (documents_digest(settings, sheet.path) if is_named else "")
        table_folder = self._run.store.folder if self._run.store else None
        names = Counter(row.name for row in sheet.rows)
        jobs: dict[object, _Job] = {}
        paid, recalled = {}, 0
        for row, subject in zip(sheet.rows, subjects, strict=True):
            if len(row.cells) == len(sheet.columns):
                continue
            self._run.calls.check_stopped()
            given = subject.given
            folder = folder_of(row, subject, names[row.name] > 1, edition, settings)
            kept = recall(folder, given)
            known = kept.cells_for(column for column in sheet.columns if column not in row.cells)
            row.cells |= known
            recalled += len(known)
            pending = (recorded_worst_cost(folder) or 0.0) if folder else 0.0
            paid[folder] = pending + (kept.cost if known or not kept.cells else 0.0)
            if questions := tuple(column for column in sheet.columns if column not in row.cells):
                job = _Job(Assignment(subject, questions, row.document, folder, table_folder), pending)
                jobs.setdefault((row.name, row.document, *given.items()), job).rows.append(row)
        self._paid_before = sum(paid.values())
        if self._run.store:
            self._run.store.write(ROW_LIST, json.dumps([folder.name for folder in paid if folder]).encode())
        if recalled:
            self._run.emit(events.Notice(f"Kept from an earlier run: {counted(recalled, 'cell')}."))
        return list(jobs.values())

    def _check(self) -> None:
        self._run.calls.check_stopped()
        if self._run.store and self._run.store.failure and not self._halt:
            self._pool.is_halted, self._halt = True, self._run.store.failure
        if self._run.budget.seconds_left("research") <= 0 and not self._halt:
            self._pool.is_halted = True
            self._halt = f"the time limit of {self._run.budget.max_time:g} s left no room; raise --max-time"

    def _prepare(self, job: _Job, allowance: float) -> "partial[Filled]":
        own = self._run.settings
        settings = replace(
            own,
            # A resumed run counts its recorded calls against its cap.
            max_cost=job.paid + allowance if self._limits.cap else None,
            max_time=own.max_time and self._run.budget.seconds_left("check"),
            max_requests=self._limits.requests_each,
            trace=None,
        )
        return partial(fill_row, job.work, settings, self._host if self._pool.is_in_process else None)

    def _settle(self, returned: Returned[_Job, Filled]) -> Filled:
        job, filled = returned.item, returned.outcome
        if filled is None:
            # No word from the worker. Its folder says what it spent; without one, assume everything.
            filled = unfinished(job.work, returned.error or FootnotedError("stopped"), self._run.settings)
            spent = recorded_worst_cost(job.work.folder) if job.work.folder else None
            filled.worst_cost = returned.allowance if spent is None else max(0.0, spent - job.paid)
        self._limits.settle(returned.allowance, filled.worst_cost)
        self._run.budget.absorb(filled.usage, filled.worst_cost)
        for row in job.rows:
            row.cells |= filled.cells
        return filled

    def _announce(self, job: _Job, filled: Filled) -> None:
        self._done += 1
        cost = self._run.budget.usage.cost
        estimate = cost * self._total / self._done if cost and self._done >= ROWS_FOR_AN_ESTIMATE else None
        counts = sum(not cell.why for cell in filled.cells.values()), len(filled.cells)
        name = job.work.subject.name
        self._run.emit(
            events.RowFilled(name, *counts, self._done, self._total, cost, estimate, filled.problem)
        )

    def _pass_on(self, event: events.Event) -> None:
        if isinstance(event, PASSED_ON):
            self._run.emit(event)
