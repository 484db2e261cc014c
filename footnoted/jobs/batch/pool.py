"""Many runs side by side, in threads or on an executor, each with its share of the limits."""

import gc
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Generic, TypeVar

from footnoted.errors import FootnotedError
from footnoted.jobs.batch.limits import Limits
from footnoted.language.readability import readability
from footnoted.language.words import term_set
from footnoted.threads import POLL_SECONDS, start

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

STOPPING_SECONDS = 0.4
RUNS_BETWEEN_SWEEPS = 50


@dataclass(frozen=True)
class Returned(Generic[Item, Outcome]):
    item: Item
    allowance: float  # For the caller to settle with the limits.
    outcome: Outcome | None  # None if no word came from the worker.
    error: BaseException | None = None


class Pool(Generic[Item, Outcome]):
    def __init__(self, items: Iterable[Item], limits: Limits, executor: Executor | None) -> None:
        self.waiting = deque(items)
        self.is_halted = False  # Then nothing more is started.
        self.is_in_process = executor is None or isinstance(executor, ThreadPoolExecutor)
        self.cancel = threading.Event()  # It reaches only the runs in this process.
        self._limits, self._executor = limits, executor
        self._running: dict[Future[Outcome], tuple[Item, float]] = {}

    def work_through(
        self, prepare: Callable[[Item, float], "partial[Outcome]"], check: Callable[[], None] = lambda: None
    ) -> Iterator[Returned[Item, Outcome]]:
        """Each item as it ends. `prepare` is given an item and its allowance; `check` may raise to stop."""
        is_broken, ended = False, count(1)
        while True:
            check()
            while self.waiting and not self.is_halted and (allowance := self._limits.take()):
                work = prepare(item := self.waiting.popleft(), allowance)
                try:
                    self._running[self._submit(work)] = item, allowance
                except BrokenExecutor:
                    self.is_halted = is_broken = True
            if not self._running:
                break
            for task in wait(self._running, POLL_SECONDS, FIRST_COMPLETED).done:
                yield self._returned(task)
                if next(ended) % RUNS_BETWEEN_SWEEPS == 0:
                    _sweep()
        if is_broken:
            raise FootnotedError("A worker died, and the executor with it. Run it again.")

    def stop(self) -> list[Returned[Item, Outcome]]:
        """End what is still running."""
        self.cancel.set()
        wait([task for task in self._running if not task.cancel()], STOPPING_SECONDS)
        return [self._returned(task) for task in list(self._running)]

    def _submit(self, work: "partial[Outcome]") -> Future[Outcome]:
        return self._executor.submit(work.func, *work.args) if self._executor else start(work)

    def _returned(self, task: Future[Outcome]) -> Returned[Item, Outcome]:
        item, allowance = self._running.pop(task)
        if not task.done() or task.cancelled():
            return Returned(item, allowance, None)
        error = task.exception()
        return Returned(item, allowance, None if error else task.result(), error)


def _sweep() -> None:
    """Free what ended runs left: their cycles, and their quotes in caches that are sized for one long run."""
    term_set.cache_clear()
    readability.cache_clear()
    gc.collect()
