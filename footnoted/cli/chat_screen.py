"""What the chat shows. Whatever a page or a model wrote stays text: no mark-up and no escapes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from footnoted import events
from footnoted.cli.status import StatusLine
from footnoted.evidence.dossier import Plan, Task
from footnoted.language.text import counted, one_line, printable
from footnoted.listeners.narrator import Narrator
from footnoted.listeners.transcript import details, headline
from footnoted.runs.state import State
from footnoted.settings import Settings

STYLES = {"pending": "dim", "running": "cyan", "done": "green", "failed": "red"}


class Screen:
    def __init__(self) -> None:
        self.console = Console()
        self._warned: set[str] = set()

    def say(self, text: str = "", style: str = "", indent: int = 0) -> None:
        """Only indented prose is wrapped here, so that a path or a command can be copied whole."""
        if indent and self.console.is_terminal:
            self.console.print(Padding.indent(Text(printable(text), style), indent))
        else:
            self.console.print(Text(" " * indent + printable(text), style), soft_wrap=True)

    def warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.say(text, "yellow")

    def error(self, text: str) -> None:
        Console(stderr=True).print(Text(printable(f"Error: {text}"), "red"), soft_wrap=True)


class TodoList:
    """A turn's tasks: redrawn in place on a terminal, and otherwise a plain line for each change.

    It is a listener. `saved` is the state of a turn that goes on.
    """

    def __init__(self, screen: Screen, settings: Settings, saved: State | None = None) -> None:
        self._screen, self._settings = screen, settings
        self._rows: dict[str, tuple[str, str]] = {}  # By query, its state and a detail.
        # A plan joins the list when work on it begins: until then it may be a draft, or wait on a question.
        self._planned: list[Task] = saved.dossier.plan.tasks if saved else []
        self._narrator = Narrator("Going on" if saved else "Planning")
        self._status = StatusLine(self._narrator, settings, screen.console, "  Ctrl-C stops")
        self._live: Live | None = None
        for notes in saved.notes if saved else ():
            self._set(notes.query, "failed" if notes.error else "done", notes.error)

    def __enter__(self) -> Self:
        self._show()
        return self

    def __exit__(self, *error: object) -> None:
        self._hide()
        if self._screen.console.is_interactive and self._rows:
            self._rows = {
                query: ("pending", "") if state == "running" else (state, detail)
                for query, (state, detail) in self._rows.items()
            }
            self._screen.console.print(self._table())

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Leave the terminal to the user for a while."""
        self._hide()
        yield
        self._narrator.step = "Planning"
        self._show()

    def show_plan(self, plan: Plan) -> None:
        self._screen.say("\nPlan", "bold")
        for number, task in enumerate(plan.tasks, 1):
            self._screen.say(f"{number}. {one_line(task.query)}", indent=2)
            if task.reason:
                self._screen.say(one_line(task.reason), "dim", indent=5)

    def __call__(self, event: events.Event) -> None:
        lines = self._narrator.tell(event)
        match event:
            case events.Planned(_, plan):
                self._planned = plan.tasks
                if not plan.tasks:
                    self._say("Working from the facts already found.", "dim")
            case events.TaskChanged(query, state, detail):
                for task in self._planned:
                    if task.query not in self._rows:
                        self._set(task.query, "pending", "")
                self._set(query, state, "" if detail == query else detail)
            case events.GapsFound(gaps):
                for gap in gaps:
                    self._say(f"Gap: {one_line(gap)}", "dim")
            case events.Checking(claims) if not self._live:
                self._say(f"Checking {counted(claims, 'claim')}.")
            case events.Indexing() if lines and not self._live:
                self._say(lines[0][1], "dim")
            case events.Waiting() if lines:
                self._say(lines[0][1], "yellow")
            case events.Notice(text):
                self._say(one_line(text), "yellow")
            case events.ModelCalled() | events.Searched() | events.PageRead() if self._settings.verbose:
                self._say(f"{headline(event)}\n{details(event)}".strip(), "dim")
        self._redraw()

    def _set(self, query: str, state: str, detail: str) -> None:
        self._rows[query] = (state, one_line(self._settings.redact(detail)))
        if not self._screen.console.is_interactive:
            self._say(": ".join(filter(None, (f"[{state}] {one_line(query)}", self._rows[query][1]))))

    def _say(self, text: str, style: str = "") -> None:
        self._screen.say(self._settings.redact(text), style)

    def _table(self) -> Table:
        table = Table.grid(padding=(0, 1))
        table.add_column(width=9, justify="right")
        table.add_column(overflow="fold")
        for query, (state, detail) in self._rows.items():
            task = Text.assemble(one_line(query), (f"  {detail}" if detail else "", "dim"))
            table.add_row(Text(state, STYLES[state]), task)
        return table

    def _redraw(self) -> None:
        if self._live:
            self._live.update(Group(self._table(), self._status))

    def _show(self) -> None:
        if self._screen.console.is_interactive:
            self._live = Live(console=self._screen.console, transient=True, refresh_per_second=8)
            self._redraw()
            self._live.start(refresh=True)

    def _hide(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None
