"""Events as text: one line each for the debug log, in full for the transcript, and as JSON for programs."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from footnoted import events
from footnoted.evidence.records import Report
from footnoted.language.text import one_line, printable
from footnoted.system.files import adapter

EVENTS = "events.jsonl"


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


def public(event: events.Event, redact: Callable[[str], str]) -> dict[str, Any]:
    """With its time, but without secrets, and without prompts and replies, which the transcript has."""

    def redacted(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: item if name == "report" else redacted(item) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [redacted(item) for item in value]
        return redact(value) if isinstance(value, str) else value

    # Types are told from the values, since building their schema would hold up the first request.
    fields = adapter(object).dump_python(event, exclude={"prompt": True, "reply": True, "report": {"texts"}})
    return {"type": type(event).__name__, **redacted(fields), "time": time.time()}


def logged_events(folder: Path) -> list[dict[str, Any]]:
    """Those of all its attempts. A kill may have cut one short."""
    found = []
    with suppress(OSError), (folder / EVENTS).open("rb") as lines:
        for line in lines:
            with suppress(ValueError, TypeError):
                found.append(dict(json.loads(line)))
    return found


class Transcript:
    def __init__(self, folder: Path, redact: Callable[[str], str]) -> None:
        self._folder, self._redact = folder, redact

    def __call__(self, event: events.Event) -> None:
        line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {one_line(headline(event))}\n"
        self._append("debug.log", printable(self._redact(line)))
        self._append("transcript.txt", printable(self._redact(f"=== {line}{details(event)}\n")))
        self._append(EVENTS, f"{json.dumps(public(event, self._redact))}\n")

    def _append(self, name: str, text: str) -> None:
        # The store reports a full disk; the run goes on.
        with suppress(OSError), (self._folder / name).open("a", encoding="utf-8") as file:
            file.write(text)
