"""`footnoted table`: fill a table, with a quote behind each cell."""

from functools import partial

from footnoted.cli.arguments import Call
from footnoted.cli.output import show_heading
from footnoted.settings import DEFAULT_OUT, Settings
from footnoted.settings.loading import with_options


def run(call: Call, settings: Settings) -> int:
    settings = with_options(settings, out=settings.out or DEFAULT_OUT)
    file = next(iter(call.words), None)
    show_heading("Filling", file or "a row for each document", settings)

    from footnoted.cli.progress import deliver
    from footnoted.jobs.filling.job import table

    return deliver(partial(table, file, call.columns), settings, has_shown_topic=True)
