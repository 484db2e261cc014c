"""Traces of a run, sent where the user asked. Sending happens beside the run and cannot harm it."""

import secrets
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial

from footnoted.errors import StoppedError, missing_extra
from footnoted.events import Event
from footnoted.language.text import one_line, printable, shorten
from footnoted.listeners.tracing.spans import Span, span_of, updated
from footnoted.settings import Settings
from footnoted.system.threads import start

GATHER_SECONDS = 1.0
LAST_WAIT_SECONDS = 1.5
HURRIED_WAIT_SECONDS = 0.3

# Sends a batch of spans, or raises. It may return something to tell the user.
Send = Callable[[list[Span]], str | None]


def open_tracer(settings: Settings, notify: Callable[[str], None]) -> "Tracer":
    trace_id, root = secrets.token_hex(16), Span("run", "research")
    if settings.trace == "openai":
        from footnoted.listeners.tracing.openai_viewer import Viewer

        viewer = Viewer(settings, trace_id, root.id)
        return Tracer(viewer.send, viewer.cure, root, settings.redact, notify)
    try:
        from footnoted.listeners.tracing import otlp
    except ImportError:
        raise missing_extra("--trace otlp", "otlp") from None
    return Tracer(partial(otlp.send, trace_id, root.id), otlp.CURE, root, settings.redact, notify)


class Tracer:
    """A listener. Each batch has its own thread, so a slow one holds back no other and none sits idle."""

    def __init__(
        self, send: Send, cure: str, root: Span, redact: Callable[[str], str], notify: Callable[[str], None]
    ) -> None:
        self._send, self._cure, self._root = send, cure, root
        self._redact, self._notify = redact, notify
        self._gathered: list[Span] = []
        self._batches: list[Future[str | None]] = []
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._has_events = self._has_failed = False

    def __call__(self, event: Event) -> None:
        self._has_events = True
        self._root = updated(self._root, event)
        if not self._closing.is_set():
            if span := span_of(event):
                self._add(span)
            self._tell_outcomes()

    def close(self) -> None:
        if self._closing.is_set() or not self._has_events:
            return
        now = time.time()
        self._add(replace(self._root, ended=now, seconds=now - self._root.started))
        self._closing.set()
        is_hurried = self._has_failed or isinstance(sys.exception(), KeyboardInterrupt | StoppedError)
        wait(self._batches, HURRIED_WAIT_SECONDS if is_hurried else LAST_WAIT_SECONDS)
        self._tell_outcomes()
        if self._batches:
            self._fail("no answer by the end of the run")

    def _add(self, span: Span) -> None:
        with self._lock:
            self._gathered.append(span)
            if len(self._gathered) == 1:
                self._batches.append(start(self._send_batch))

    def _send_batch(self) -> str | None:
        self._closing.wait(GATHER_SECONDS)
        with self._lock:
            batch, self._gathered = self._gathered, []
        return self._send([span.cleaned(self._clean) for span in batch])

    def _tell_outcomes(self) -> None:
        """On the run's own threads, so that nothing is announced after it has ended."""
        with self._lock:
            done = [batch for batch in self._batches if batch.done()]
            self._batches = [batch for batch in self._batches if batch not in done]
        for batch in done:
            if error := batch.exception():
                self._fail(str(error) or type(error).__name__)
            elif news := batch.result():
                self._notify(news)

    def _fail(self, reason: str) -> None:
        if not self._has_failed:
            self._has_failed = True
            reason = shorten(one_line(self._clean(reason)), 250).rstrip(".")
            self._notify(f"The trace may be incomplete ({reason}). {self._cure}")

    def _clean(self, text: str) -> str:
        return self._redact(printable(text))
