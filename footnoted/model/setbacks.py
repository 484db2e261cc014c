"""Going on without the model: when there is none, a limit is reached, or its replies stay unusable."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from footnoted.errors import LimitError, UnusableReplyError
from footnoted.evidence.records import Setback
from footnoted.model.asking import Model

T = TypeVar("T")

RESEARCH_STOPPED = "the research stopped early"


class Setbacks:
    """What a run had to do without, so that its report can say so. Threads may share it."""

    def __init__(self, announce: Callable[[Setback], None] = lambda setback: None) -> None:
        self._announce = announce
        self._noted: set[Setback] = set()
        self._lock = threading.Lock()

    def all(self) -> list[Setback]:
        """In an order that does not depend on which thread came first."""
        with self._lock:
            return sorted(self._noted, key=lambda one: (one.kind != "limit", one.consequence, str(one.cause)))

    @property
    def limit(self) -> str:
        """The cost or time limit that was reached, if any."""
        return next((str(setback.cause) for setback in self.all() if setback.kind == "limit"), "")

    def restore(self, setbacks: Iterable[Setback]) -> None:
        self._noted = set(setbacks)

    def note(self, setback: Setback) -> None:
        with self._lock:
            self._noted.add(setback)
        self._announce(setback)

    @contextmanager
    def tolerated(self, consequence: str, at_a_limit: str = "") -> Iterator[None]:
        """Note a limit or an unusable reply with its `consequence`, and go on after the block."""
        try:
            yield
        except LimitError as limit:
            self.note(Setback("limit", limit.message, at_a_limit or consequence))
        except UnusableReplyError as error:
            self.note(Setback("failure", error.message, consequence))

    def ask(
        self, model: Model | None, step: Callable[[Model], T], consequence: str, at_a_limit: str = ""
    ) -> T | None:
        """The step's result, or None if the caller must do without."""
        if model is not None:
            with self.tolerated(consequence, at_a_limit):
                return model.fitting(lambda: step(model))
        return None
