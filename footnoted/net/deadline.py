"""The time that one page or search may take."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from footnoted.errors import UnreadableError
from footnoted.net.retry import Transient, retrying

T = TypeVar("T")
Pause = Callable[[float], None]  # Sleeps, and raises if the run must stop.


class UnavailableError(UnreadableError):
    """A page could not be had this time. The cause may pass, so a resumed run asks for it again."""


class Deadline:
    """The time left for one page or search, through all its requests and retries."""

    def __init__(self, seconds: float, pause: Pause) -> None:
        self._seconds = seconds
        self._pause = pause
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        if (seconds := self._end - time.monotonic()) <= 0:
            raise UnavailableError(f"timed out after {self._seconds:g} s")
        return seconds

    def check(self) -> None:
        """Raise if time is up or the run must stop."""
        self._pause(0)
        self.left()

    @contextmanager
    def suspended(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._end += time.monotonic() - began

    def retrying(self, call: Callable[[], T], attempts: int) -> T:
        """Retry while the wait fits in the time left."""
        failures: list[Transient] = []

        def attempt() -> T:
            try:
                return call()
            except Transient as failure:
                failures.append(failure)
                raise

        def pause(seconds: float) -> None:
            if time.monotonic() + seconds >= self._end:
                raise failures[-1]
            self._pause(seconds)

        return retrying(attempt, pause, attempts)
