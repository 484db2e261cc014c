"""The line at the foot of a terminal: a spinner and what the run does, or a bar for its documents."""

from rich.console import Console, ConsoleOptions, RenderResult
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from footnoted.listeners.narrator import Narrator
from footnoted.settings import Settings

BAR_WIDTH = 30


class StatusLine:
    """It asks the narrator each time that it is drawn, so a wait counts down between events."""

    def __init__(self, narrator: Narrator, settings: Settings, console: Console, hint: str = "") -> None:
        self._narrator, self._settings, self._hint = narrator, settings, hint
        self._spinner = Spinner("line" if console.options.ascii_only else "dots", style="cyan")

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        text = Text.assemble(self._settings.redact(self._narrator.activity), (self._hint, "dim"))
        room = min(BAR_WIDTH, options.max_width - text.cell_len - 1)
        if (indexing := self._narrator.indexing) and room >= 5:
            row = Table.grid(padding=(0, 1))
            row.add_row(text, ProgressBar(indexing.total, indexing.done, width=room))
            yield row
        else:
            self._spinner.update(text=text)
            yield self._spinner
