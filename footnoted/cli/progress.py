"""Progress on standard error: a line for each step, and on a terminal a spinner for the current one."""

import sys
from types import TracebackType
from typing import TYPE_CHECKING, Self

from footnoted import events
from footnoted.evidence.records import Usage
from footnoted.listeners.transcript import details, dollars, headline
from footnoted.settings import NO_MODEL, Settings
from footnoted.text import counted, one_line, printable, shorten

if TYPE_CHECKING:
    from rich.status import Status


class Progress:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._status: Status | None = None
        self._pages = self._calls = 0
        self._activity = "Starting"

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from rich.console import Console

            console = Console(stderr=True, highlight=False, markup=False, emoji=False)
            self._status = console.status(self._activity, spinner="dots" if _has_unicode() else "line")
            self._status.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._status:
            self._status.stop()

    def __call__(self, event: events.Event) -> None:
        self._pages += isinstance(event, events.PageRead) and not event.error
        self._calls += isinstance(event, events.ModelCalled) and not event.error
        self._activity = _ACTIVITIES.get(type(event), self._activity)
        if self._status:
            self._status.update(
                f"{self._activity} ({counted(self._pages, 'page')}, {counted(self._calls, 'call')})"
            )
        if self._settings.verbose and isinstance(
            event, events.ModelCalled | events.Searched | events.PageRead
        ):
            self._print(f"{headline(event)}\n{details(event)}".strip(), "dim")
        for icon, text in describe(event):
            style = "yellow" if isinstance(event, events.Notice) else "" if icon else "dim"
            self._print(f"{icon if icon and _has_unicode() else '  '} {one_line(text)}", style)

    def _print(self, text: str, style: str) -> None:
        text = printable(self._settings.redact(text))
        if self._status:
            self._status.console.print(text, style=style, soft_wrap=True)
        else:
            print(text, file=sys.stderr, flush=True)


_ACTIVITIES: dict[type, str] = {
    events.Started: "Planning",
    events.Planned: "Searching and reading",
    events.Researched: "Judging the evidence",
    events.GapsFound: "Planning",
    events.Writing: "Writing",
    events.Checking: "Checking claims",
}


def describe(event: events.Event) -> list[tuple[str, str]]:
    """The lines that an event is worth, each with its icon or none."""
    match event:
        case events.Started(topic, model, context, sources):
            reader = "No model" if model == NO_MODEL else f"Model {model}, context {context:,} tokens"
            return [
                ("🤔", f"Researching: {shorten(topic, 200)}"),
                ("", f"{reader}; sources: {', '.join(sources)}"),
            ]
        case events.Planned(round, plan):
            queries = [("", f"{number}. {task.query}") for number, task in enumerate(plan.tasks, 1)]
            return [
                ("🔍", f"Planner, round {round}:" if queries else "Planner: no search is needed"),
                *queries,
            ]
        case events.TaskChanged(_, "running", query):
            return [("🌐", f"Searching: {query}")]
        case events.TaskChanged(query, "failed", error):
            return [("❗", f"Failed: {query}: {error}")]
        case events.Researched(new, facts, sources):
            total = f"{counted(facts, 'fact')} from {counted(sources, 'source')}"
            return [("📚", f"Researcher: {total}" + f", {new} new" * (new != facts))]
        case events.GapsFound(gaps):
            return [("🤔", "Synthesizer: gaps found"), *(("", f"- {gap}") for gap in gaps)]
        case events.Checking(claims):
            return [("🔎", f"Verifier: checking {counted(claims, 'claim')}")]
        case events.Notice(text):
            return [("❗", text)]
        case events.Finished(report):
            saved = [("", f"Saved {path}") for path in report.files if not path.endswith(".json")]
            return [("✅", "Report complete"), *saved, ("", spending(report.usage))]
    return []


def spending(usage: Usage) -> str:
    tokens = f"{usage.input_tokens + usage.output_tokens:,} tokens in {counted(usage.calls, 'model call')}"
    return f"{usage.seconds:.1f} s, {tokens}, {dollars(usage.cost)}"


def _has_unicode() -> bool:
    return (sys.stderr.encoding or "utf-8").lower().startswith("utf")
