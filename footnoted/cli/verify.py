"""`footnoted verify`: check a report that somebody else wrote."""

import json
import sys
from functools import partial
from typing import TYPE_CHECKING

from footnoted.cli.arguments import Call
from footnoted.cli.output import show_heading, with_command_defaults
from footnoted.settings import Settings
from footnoted.text import counted, one_line

if TYPE_CHECKING:
    from footnoted.jobs.verification.records import Verification

NO_MODEL_ADVICE = (
    "No model is set, so only dead links, missing figures and misquotations can be found. To have every "
    "claim judged, set OPENAI_API_KEY (or OPENAI_BASE_URL and --model for another server) in the "
    "environment or in .env."
)
STYLES = {"contradicted": "bold red", "not_found": "red", "unreadable": "yellow", "supported": "green"}
MOST_UNSURE = 20


def run(call: Call, settings: Settings) -> int:
    (named,) = call.words
    settings = with_command_defaults(settings, NO_MODEL_ADVICE)
    name = "standard input" if named == "-" else named
    show_heading("Verifying", name, settings)

    from footnoted.cli.progress import deliver
    from footnoted.jobs.batch.unsaved import UnsavedError
    from footnoted.jobs.verification.job import MOST_BYTES, verify

    document = sys.stdin.buffer.read(MOST_BYTES + 1) if named == "-" else named
    try:
        return deliver(partial(verify, document, name=name), settings, show, has_shown_topic=True)
    except UnsavedError as error:
        show(error.result, settings)
        raise


def show(result: "Verification", settings: Settings) -> int:
    """Print the counts, then the problems, gravest first. Returns the exit status."""
    if settings.json:
        print(json.dumps(result.to_json()))
        return int(not result.ok)

    from rich.console import Console
    from rich.padding import Padding
    from rich.text import Text

    console = Console(highlight=False, markup=False, emoji=False, soft_wrap=not sys.stdout.isatty())

    def write(text: str | Text, indent: int = 0, style: str = "") -> None:
        line = Text(one_line(text), style) if isinstance(text, str) else text
        console.print(Padding.indent(line, indent) if console.is_terminal else Text(" " * indent) + line)

    counts = [
        Text(f"{count} {name.replace('_', ' ')}", STYLES.get(name, "") if count else "dim")
        for name, count in result.counts.items()
    ]
    write(Text(f"{counted(len(result.claims), 'sentence')}: ", "bold") + Text(", ").join(counts))
    if result.left_out:
        write(result.left_out_summary, style="dim")
    for notice in result.notices:
        write(notice, style="yellow")
    unsure = [claim for claim in result.claims if claim.verdict == "unsure"]
    for claim in [*result.problems, *unsure[:MOST_UNSURE]]:
        console.print()
        title = Text(f"{claim.verdict.replace('_', ' ').upper()}  ", STYLES.get(claim.verdict, "bold"))
        write(Text.assemble(title, one_line(claim.text)))
        write(claim.reason, 2)
        if claim.quote:
            write(f"{'Source' if claim.verdict == 'contradicted' else 'Nearest'}: “{claim.quote}”", 2)
            write(f"{claim.source}, {claim.url.partition('#:~:')[0]}", 2, "dim")
    if len(unsure) > MOST_UNSURE:
        console.print()
        write(f"And {len(unsure) - MOST_UNSURE} more that are unsure. --format html shows every sentence.")
    return int(not result.ok)
