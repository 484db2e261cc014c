"""`footnoted resume`: go on with a run that stopped."""

from functools import partial
from typing import Any

from footnoted import api
from footnoted.cli import table, verify
from footnoted.cli.arguments import Call
from footnoted.cli.progress import deliver, show_report
from footnoted.evidence.records import Report
from footnoted.jobs.filling.records import Table
from footnoted.settings import DEFAULT_OUT, Settings


def run(call: Call, settings: Settings) -> int:
    return deliver(partial(api.resume, *call.words, out=settings.out or DEFAULT_OUT), settings, _show)


def _show(result: Any, settings: Settings) -> int:
    if isinstance(result, Report):
        return show_report(result, settings)
    return table.show(result, settings) if isinstance(result, Table) else verify.show(result, settings)
