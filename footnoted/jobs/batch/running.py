"""Many topics at once, under one cost cap and one limit on requests."""

import os
import threading
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from footnoted.config import load_settings
from footnoted.errors import FootnotedError, SaveError, ServiceError, UsageError
from footnoted.jobs.batch.index import write_index
from footnoted.jobs.batch.limits import Limits, runs_at_once
from footnoted.jobs.batch.listing import read_topics
from footnoted.jobs.batch.topic import Result, failed, fingerprint, recall, research_topic
from footnoted.report.saving import slug
from footnoted.text import one_line
from footnoted.threads import POLL_SECONDS, start

Topics = Iterable[str] | str | os.PathLike[str]
Task = Future[tuple[Result, float]]

INDEX_WRITES = 50  # However long the list, so that the work stays linear.
STOPPING_SECONDS = 0.4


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
        self.topics = [_tidy(topic) for topic in (read_topics(file) if file else topics)]  # type: ignore[union-attr]
        self.results = {topic: Result(topic) for topic in self.topics}
        mark = fingerprint(str(file.resolve()) if file else sorted(self.results), settings)[:6]
        name = f"index {slug(file.stem)} {mark}.csv" if file else f"index {mark}.csv"
        self.index = Path(settings.out, name) if settings.out else None
        self._running: dict[Task, tuple[str, float]] = {}  # Each with its topic and allowance.
        self._cancel = threading.Event()

    def run(
        self, executor: Executor | None = None, on_result: Callable[[Result], None] | None = None
    ) -> None:
        """`on_result` hears of each topic as it ends, and first of those that had ended before."""
        settings, announce = self.settings, on_result or (lambda result: None)
        self.results = {topic: recall(topic, settings) for topic in self.results}
        waiting = [result.topic for result in self.results.values() if not result.finished]
        limits = Limits(settings, runs_at_once(settings, len(waiting)))
        limits.spent = sum(result.cost or 0.0 for result in self.results.values())
        self._write_index()
        try:
            for result in self.results.values():
                if result.finished:
                    announce(result)
            for count, result in enumerate(self._work_through(deque(waiting), limits, executor), 1):
                announce(result)
                if count % (len(waiting) // INDEX_WRITES + 1) == 0:
                    with suppress(SaveError):  # A spreadsheet may hold it open for a while.
                        self._write_index()
        finally:
            self._stop(limits)
            self._write_index()

    def _work_through(
        self, waiting: deque[str], limits: Limits, executor: Executor | None
    ) -> Iterable[Result]:
        halt: FootnotedError | None = None
        while True:
            while waiting and not halt and (allowance := limits.take()):
                try:
                    self._submit(waiting.popleft(), allowance, limits, executor)
                except BrokenExecutor:
                    halt = FootnotedError("A worker died, and the executor with it. Run the batch again.")
            if not self._running:
                break
            for task in wait(self._running, POLL_SECONDS, FIRST_COMPLETED).done:
                result = self._settle(task, limits)
                if result.is_fatal:
                    halt = ServiceError(result.summary)
                yield result
        if halt:
            raise halt
        for topic in waiting:
            self.results[topic].summary = f"The cost limit of ${limits.cap:g} left no room. Raise --max-cost."
            yield self.results[topic]

    def _submit(self, topic: str, allowance: float, limits: Limits, executor: Executor | None) -> None:
        # A resumed run counts its recorded calls against its cap.
        cap = (self.results[topic].cost or 0.0) + allowance if limits.cap else None
        settings = replace(self.settings, max_cost=cap, max_requests=limits.requests_each)
        if executor:
            cancel = self._cancel if isinstance(executor, ThreadPoolExecutor) else None
            task = executor.submit(research_topic, topic, settings, cancel)
        else:
            task = start(lambda: research_topic(topic, settings, self._cancel))
        self._running[task] = topic, allowance

    def _settle(self, task: Task, limits: Limits) -> Result:
        topic, allowance = self._running[task]
        before = self.results[topic].cost or 0.0
        if task.done() and not task.cancelled() and not task.exception():
            result, worst_cost = task.result()
        else:
            # No word from the worker. Its run folder says what it spent; without one, assume everything.
            result = recall(topic, self.settings) if self.index else Result(topic, cost=None)
            worst_cost = before + allowance if result.cost is None else result.cost
            if not result.finished:
                error = task.exception() if task.done() and not task.cancelled() else None
                lost = failed(topic, error, self.settings) if isinstance(error, Exception) else None
                result = replace(lost or Result(topic, "stopped"), cost=result.cost)
        self.results[topic] = result
        del self._running[task]
        limits.settle(allowance, max(0.0, worst_cost - before))
        return result

    def _stop(self, limits: Limits) -> None:
        self._cancel.set()
        wait([task for task in self._running if not task.cancel()], STOPPING_SECONDS)
        for task in list(self._running):
            self._settle(task, limits)

    def _write_index(self) -> None:
        if self.index:
            write_index(self.index, self.results.values())


def _tidy(topic: object) -> str:
    if not isinstance(topic, str):
        raise UsageError(f"Each topic must be text, and {topic!r} is not. Leave it out.")
    return unicodedata.normalize("NFC", one_line(topic))
