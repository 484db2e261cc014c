"""Many topics at once, under one cost cap and one limit on requests."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from footnoted.config import load_settings
from footnoted.errors import FootnotedError, SaveError, ServiceError, UsageError
from footnoted.events import Listener, Notice
from footnoted.jobs.batch.index import write_index
from footnoted.jobs.batch.limits import Limits, runs_at_once
from footnoted.jobs.batch.listing import read_list
from footnoted.jobs.batch.pool import Pool, Returned
from footnoted.jobs.batch.topic import (
    Result,
    edition_of,
    failed,
    fingerprint,
    folder_of,
    recall,
    research_topic,
    worst_cost_of,
)
from footnoted.report.saving import slug
from footnoted.runs.run import Run
from footnoted.sources.lookup import Borrowed
from footnoted.text import one_line

Topics = Iterable[str] | str | os.PathLike[str]
Outcome = tuple[Result, float]  # With the most that it can have cost.

INDEX_WRITES = 50  # However long the list, so that the work stays linear.


def research_batch(
    topics: Topics,
    *,
    executor: Executor | None = None,
    on_result: Callable[[Result], None] | None = None,
    **options: Any,
) -> list[Result]:
    """One result for each topic, in order. `topics` are strings, or the path of a text or CSV file.

    `max_cost` and `max_requests` hold for the whole batch. With `out`, a second call does only what
    is unfinished; without it, nothing is written and the results hold the reports.
    """
    batch = Batch(topics, **options)
    batch.run(executor, on_result)
    return [batch.results[topic] for topic in batch.topics]


class Batch:
    def __init__(self, topics: Topics, **options: Any) -> None:
        self.settings = settings = load_settings(**options).with_whole_paths()
        file = Path(topics) if isinstance(topics, str | os.PathLike) else None
        listed, self.unused_columns = read_list(file) if file else (topics, [])
        self.topics = [_tidy(topic) for topic in listed]  # type: ignore[union-attr]
        self.results = {topic: Result(topic) for topic in self.topics}
        mark = fingerprint(str(file.resolve()) if file else sorted(self.results), settings)[:6]
        name = f"index {slug(file.stem)} {mark}.csv" if file else f"index {mark}.csv"
        self.index = Path(settings.out, name) if settings.out else None
        self._edition = edition_of(settings, str(file.resolve()) if file else "")
        self._paid: dict[str, float] = {}  # The most that each topic can have cost before this run.

    def run(
        self,
        executor: Executor | None = None,
        on_result: Callable[[Result], None] | None = None,
        on_event: Listener | None = None,
    ) -> None:
        """`on_result` hears of each topic as it ends, and first of those that had ended before.

        `on_event` hears notices, and how the documents are indexed, which is done once for all topics.
        """
        self.results = {topic: recall(topic, self.settings, self._edition) for topic in self.results}
        untimed = replace(self.settings, max_time=None, trace=None)  # The time limit is for each topic.
        with closing(Run(untimed, listeners=[on_event] if on_event else [])) as host:
            try:
                self._research(host, executor, on_result or (lambda result: None))
            except SaveError as error:
                raise SaveError(str(error), list(self.results.values())) from None

    def _research(self, host: Run, executor: Executor | None, announce: Callable[[Result], None]) -> None:
        borrowed = Borrowed(host.lookup.documents)
        waiting = [result.topic for result in self.results.values() if not result.finished]
        limits = Limits(self.settings, runs_at_once(self.settings, len(waiting)), borrowed=borrowed)
        self._paid = {topic: self._worst_cost(result) for topic, result in self.results.items()}
        limits.spent = sum(self._paid.values())
        pool: Pool[str, Outcome] = Pool(waiting, limits, executor)
        self._write_index(host)
        try:
            for result in self.results.values():
                if result.finished:
                    announce(result)
            for count, result in enumerate(self._work_through(pool, limits, borrowed), 1):
                announce(result)
                if count % (len(waiting) // INDEX_WRITES + 1) == 0:
                    with suppress(SaveError):  # A spreadsheet may hold it open for a while.
                        self._write_index(host)
        finally:
            for returned in pool.stop():
                self._settle(returned, limits)
            self._write_index(host)

    def _work_through(self, pool: Pool[str, Outcome], limits: Limits, borrowed: Borrowed) -> Iterator[Result]:
        def prepare(topic: str, allowance: float) -> "partial[Outcome]":
            # A resumed run counts its recorded calls against its cap.
            cap = self._paid[topic] + allowance if limits.cap else None
            settings = replace(self.settings, max_cost=cap, max_requests=limits.requests_each)
            shared = (pool.cancel, borrowed) if pool.is_in_process else (None, None)
            return partial(research_topic, topic, settings, self._edition, *shared)

        halt: FootnotedError | None = None
        for returned in pool.work_through(prepare):
            result = self._settle(returned, limits)
            if result.is_fatal or result.is_unsaved:
                pool.is_halted, halt = True, (ServiceError if result.is_fatal else SaveError)(result.summary)
            yield result
        if halt:
            raise halt
        for topic in pool.waiting:
            self.results[topic].summary = f"The cost limit of ${limits.cap:g} left no room. Raise --max-cost."
            yield self.results[topic]

    def _settle(self, returned: Returned[str, Outcome], limits: Limits) -> Result:
        topic, error = returned.item, returned.error
        before = self._paid[topic]
        if returned.outcome:
            result, worst_cost = returned.outcome
        else:
            # No word from the worker. Its run folder says what it spent; without one, assume everything.
            result = recall(topic, self.settings, self._edition) if self.index else Result(topic, cost=None)
            worst_cost = before + returned.allowance if result.cost is None else self._worst_cost(result)
            if not result.finished:
                lost = failed(topic, error, self.settings) if isinstance(error, Exception) else None
                result = replace(lost or Result(topic, "stopped"), cost=result.cost)
        self.results[topic] = result
        limits.settle(returned.allowance, max(0.0, worst_cost - before))
        return result

    def _worst_cost(self, result: Result) -> float:
        return worst_cost_of(result.cost, folder_of(result.topic, self.settings, self._edition))

    def _write_index(self, host: Run) -> None:
        if self.index:
            write_index(self.index, self.results.values(), lambda text: host.emit(Notice(text)))


def _tidy(topic: object) -> str:
    if not isinstance(topic, str):
        raise UsageError(f"Each topic must be text, and {topic!r} is not. Leave it out.")
    return unicodedata.normalize("NFC", one_line(topic))
