"""Events as spans, in a form that suits every destination."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from footnoted import events
from footnoted.language.text import counted


@dataclass(frozen=True)
class Span:
    kind: Literal["run", "model", "tool"]
    name: str
    input: str = ""
    output: str = ""
    error: str = ""
    seconds: float = 0.0
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    ended: float = field(default_factory=time.time)
    id: str = field(default_factory=lambda: secrets.token_hex(12))

    @property
    def started(self) -> float:
        return self.ended - self.seconds

    def cleaned(self, clean: Callable[[str], str]) -> "Span":
        return replace(self, input=clean(self.input), output=clean(self.output), error=clean(self.error))


def span_of(event: events.Event) -> Span | None:
    """The span that this event ends, if it is a call to the outside."""
    match event:
        case events.ModelCalled():
            return Span(
                "model",
                event.name,
                event.prompt,
                event.reply,
                event.error,
                event.seconds,
                event.model,
                event.input_tokens,
                event.output_tokens,
                event.cost,
            )
        case events.Searched():
            return Span("tool", "search", event.query, "\n".join(event.urls), event.error, event.seconds)
        case events.PageRead():
            found = "" if event.error else counted(event.sentences, "sentence")
            return Span("tool", "read_page", event.url, found, event.error, event.seconds)
    return None


def updated(root: Span, event: events.Event) -> Span:
    """The run's own span, with what this event says about it."""
    match event:
        case events.Started():
            return replace(root, input=event.topic)
        case events.Finished():
            return replace(root, output=event.report.markdown_report)
        case events.Completed():
            return replace(root, output=event.summary)
        case events.Failed():
            return replace(root, error=event.error)
    return root
