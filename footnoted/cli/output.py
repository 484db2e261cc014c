"""What the subcommands share: the command's defaults, and printing a report."""

import json
import re
import sys
from typing import TYPE_CHECKING

from footnoted.config import with_options
from footnoted.settings import DEFAULT_OUT, NO_MODEL, Settings
from footnoted.text import one_line, printable, shorten

if TYPE_CHECKING:
    from footnoted.evidence.records import Report

NO_MODEL_ADVICE = (
    "No model is set, so this will be a brief of quotes. For a written report, set OPENAI_API_KEY "
    "(or OPENAI_BASE_URL and --model for another server) in the environment or in .env."
)


def with_command_defaults(settings: Settings, advice: str = NO_MODEL_ADVICE) -> Settings:
    """Unlike the library, the command saves its work, and runs without a model if none is set."""
    settings = with_options(settings, out=settings.out or DEFAULT_OUT)
    if settings.model_is_set:
        return settings
    print(advice, file=sys.stderr)
    return with_options(settings, model=NO_MODEL)


def show_heading(doing: str, subject: str, settings: Settings) -> None:
    """The first line of progress, which needs none of the heavy modules."""
    print(
        progress_line("🤔", f"{doing}: {shorten(settings.redact(subject), 200)}"), file=sys.stderr, flush=True
    )


def progress_line(icon: str, text: str) -> str:
    return f"{icon if icon and has_unicode() else '  '} {one_line(text)}"


def has_unicode() -> bool:
    return (sys.stderr.encoding or "").lower().startswith("utf")


def print_report(report: "Report", as_json: bool = False) -> None:
    if as_json:
        from footnoted.report.saving import evidence

        print(json.dumps(evidence(report)))
    elif sys.stdout.isatty():
        from rich.console import Console
        from rich.markdown import Markdown

        # A terminal cannot follow links within the page.
        text = re.sub(r'<a id="q[\d-]+"></a>|\[(\[\d+\])\]\(#q[\d-]+\)', r"\1", report.markdown_report)
        console = Console()
        console.print(Markdown(printable(text)), width=min(console.width, 100))
    else:
        print(printable(report.markdown_report), end="")
