"""`footnoted resume`: go on with a run that stopped."""

from functools import partial
from typing import Any

from footnoted.cli import table, verify
from footnoted.cli.arguments import Call
from footnoted.cli.output import show_heading
from footnoted.settings import DEFAULT_OUT, Settings


def run(call: Call, settings: Settings) -> int:
    show_heading("Resuming", next(iter(call.words), "the latest unfinished run"), settings)

    from footnoted import api
    from footnoted.cli.progress import deliver, show_report
    from footnoted.evidence.records import Report
    from footnoted.jobs.filling.records import Table

    def show(result: Any, settings: Settings) -> int:
        if isinstance(result, Report):
            return show_report(result, settings)
        return table.show(result, settings) if isinstance(result, Table) else verify.show(result, settings)

    return deliver(partial(api.resume, *call.words, out=settings.out or DEFAULT_OUT), settings, show)
