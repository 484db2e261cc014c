"""`footnoted resume`: go on with a run that stopped."""

from functools import partial

from footnoted.cli.arguments import Call
from footnoted.cli.output import show_heading
from footnoted.settings import DEFAULT_OUT, Settings


def run(call: Call, settings: Settings) -> int:
    show_heading("Resuming", next(iter(call.words), "the latest unfinished run"), settings)

    from footnoted import api
    from footnoted.cli.progress import deliver

    return deliver(partial(api.resume, *call.words, out=settings.out or DEFAULT_OUT), settings)
