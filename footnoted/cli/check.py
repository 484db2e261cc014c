"""`footnoted check`: try each part of the set-up, and say how to mend what fails."""

from footnoted.cli.arguments import Call
from footnoted.cli.output import show_heading
from footnoted.language.text import printable
from footnoted.settings import Settings

MARKS = {True: "ok", False: "FAILED", None: "skipped"}


def run(call: Call, settings: Settings) -> int:
    show_heading("Checking", "your set-up", settings)

    from footnoted.jobs.selftest import try_setup

    status = 0
    for trial in try_setup(settings=settings):
        print(printable(settings.redact(f"{MARKS[trial.passed]:8}{trial.name}: {trial.detail}")), flush=True)
        status |= trial.passed is False
    return status
