"""`footnoted verify`: check a report that somebody else wrote."""

import sys
from functools import partial

from footnoted.cli.arguments import Call
from footnoted.cli.output import show_heading, with_command_defaults
from footnoted.settings import Settings

NO_MODEL_ADVICE = (
    "No model is set, so only dead links, missing figures and misquotations can be found. To have every "
    "claim judged, set OPENAI_API_KEY (or OPENAI_BASE_URL and --model for another server) in the "
    "environment or in .env."
)


def run(call: Call, settings: Settings) -> int:
    (named,) = call.words
    settings = with_command_defaults(settings, NO_MODEL_ADVICE)
    name = "standard input" if named == "-" else named
    show_heading("Verifying", name, settings)

    from footnoted.cli.progress import deliver
    from footnoted.jobs.verification.job import MOST_BYTES, verify

    document = sys.stdin.buffer.read(MOST_BYTES + 1) if named == "-" else named
    return deliver(partial(verify, document, name=name), settings, has_shown_topic=True)
