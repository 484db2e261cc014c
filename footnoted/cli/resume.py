"""`footnoted resume`: go on with a run that stopped."""

from functools import partial

from footnoted import api
from footnoted.cli.arguments import Call
from footnoted.cli.progress import deliver
from footnoted.settings import DEFAULT_OUT, Settings


def run(call: Call, settings: Settings) -> int:
    return deliver(partial(api.resume, *call.words, out=settings.out or DEFAULT_OUT), settings)
