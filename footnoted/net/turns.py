"""Politeness to servers, shared by every run in the process."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from footnoted.threads import POLL_SECONDS

_lock = threading.Lock()
_queues: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
_next_start: dict[str, float] = {}


@contextmanager
def turn(name: str, at_once: int, pause: Callable[[float], None]) -> Iterator[None]:
    """Wait until fewer than `at_once` threads hold a turn of this name."""
    with _lock:
        queue = _queues.setdefault(name, threading.Semaphore(at_once))
    while not queue.acquire(timeout=POLL_SECONDS):
        pause(0)
    try:
        yield
    finally:
        queue.release()


def pace(name: str, interval: float, pause: Callable[[float], None]) -> None:
    """Wait until `interval` seconds after the previous start of this name."""
    with _lock:
        now = time.monotonic()
        start = max(now, _next_start.get(name, now))
        _next_start[name] = start + interval
    if start > now:
        pause(start - now)
