"""Events as text: one line each for the debug log, and in full for the transcript."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from footnoted import events
from footnoted.evidence.records import Report
from footnoted.text import one_line, printable


def dollars(cost: float | None) -> str:
    if cost is None:
        return "cost unknown"
    return "under $0.0001" if 0 < cost < 0.0001 else f"${cost:.4f}"


def headline(event: events.Event) -> str:
    match event:
        case events.ModelCalled():
            usage = f"{event.input_tokens} tokens in, {event.output_tokens} out, {dollars(event.cost)}"
            return f"model {event.name} ({event.model}), {event.seconds:.2f} s: {event.error or usage}"
        case events.Searched():
            outcome = event.error or f"{len(event.urls)} results"
            return f"search “{event.query}”, {event.seconds:.2f} s: {outcome}"
        case events.PageRead():
            return f"page {event.url}, {event.seconds:.2f} s: {event.error or f'{event.sentences} sentences'}"
        case events.Finished(Report(usage=total)):
            return f"finished in {total.seconds} s, {total.calls} calls, {dollars(total.cost)}"
    return repr(event)


def details(event: events.Event) -> str:
    match event:
        case events.ModelCalled(error=""):
            return f"--- prompt\n{event.prompt}\n--- reply\n{event.reply}\n"
        case events.Searched():
            return "".join(f"{url}\n" for url in event.urls)
    return ""


class Transcript:
    def __init__(self, folder: Path, redact: Callable[[str], str]) -> None:
        self._folder, self._redact = folder, redact

    def __call__(self, event: events.Event) -> None:
        line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {one_line(headline(event))}\n"
        self._append("debug.log", line)
        self._append("transcript.txt", f"=== {line}{details(event)}\n")

    def _append(self, name: str, text: str) -> None:
        # The store reports a full disk; the run goes on.
        with suppress(OSError), (self._folder / name).open("a", encoding="utf-8") as file:
            file.write(printable(self._redact(text)))
