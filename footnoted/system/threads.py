"""Threads for waits. They are daemons, unlike an executor's, so Ctrl-C never waits for a slow server."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

POLL_SECONDS = 0.1
AT_ONCE = 32  # Each thread takes megabytes of address space.


@dataclass
class _Crew:
    """The threads at work for one call of `parallel`, and for all the calls nested in it."""

    size: int = AT_ONCE
    busy: int = 1
    changed: threading.Condition = field(default_factory=threading.Condition)


_crew: ContextVar[_Crew | None] = ContextVar("crew", default=None)


def start(work: Callable[[], R], future: Future[R] | None = None) -> Future[R]:
    """`future` is for work that others began to wait for before it could start."""
    future = future or Future()
    future.set_running_or_notify_cancel()

    def settle() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=[settle], name="footnoted", daemon=True).start()
    return future


def finish(future: Future[R], check: Callable[[], None] = lambda: None) -> R:
    """Wait for a result. `check` runs meanwhile, and abandons the wait by raising."""
    while not wait([future], POLL_SECONDS).done:
        check()
    return future.result()


def both(first: Callable[[], T], second: Callable[[], R]) -> tuple[T, R]:
    """Two jobs side by side."""
    jobs: list[Callable[[], Any]] = [first, second]
    one, other = parallel(lambda job: job(), jobs)
    return one, other


def parallel(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Results in the order of `items`. An error is raised once all have ended, so paid calls land.

    Items start in order, as the crew has room. One can always run, so nested calls cannot deadlock.
    """
    items = list(items)
    if len(items) == 1 and _crew.get():  # This thread is one of ours already, and would only wait.
        return [copy_context().run(work, items[0])]
    crew = _crew.get() or _Crew()
    running = 0

    def take_turn(item: T) -> R:
        nonlocal running
        _crew.set(crew)
        try:
            return work(item)
        finally:
            with crew.changed:
                running -= 1
                if running:
                    crew.busy -= 1
                crew.changed.notify_all()

    futures = []
    for item in items:
        with crew.changed:
            while running and crew.busy >= crew.size:
                crew.changed.wait(POLL_SECONDS)
            if running:  # The first takes the place of the thread that waits for it.
                crew.busy += 1
            running += 1
        futures.append(start(partial(take_turn, item)))
    while wait(futures, POLL_SECONDS).not_done:
        pass
    return [future.result() for future in futures]


def allow(at_once: int) -> None:
    """Let the `parallel` calls around this thread work on so many items at once, if that is more."""
    if crew := _crew.get():
        with crew.changed:
            crew.size = max(crew.size, at_once)
