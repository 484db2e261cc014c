"""Threads for waits. They are daemons, unlike an executor's, so Ctrl-C never waits for a slow server."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

POLL_SECONDS = 0.1


def start(work: Callable[[], R]) -> Future[R]:
    future: Future[R] = Future()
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
    """Results in the order of `items`. An error is raised once all have ended, so paid calls land."""
    futures = [start(partial(work, item)) for item in items]
    while wait(futures, POLL_SECONDS).not_done:
        pass
    return [future.result() for future in futures]
