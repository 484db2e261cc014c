"""`footnoted delete`: delete a run with its results."""

from pathlib import Path

from footnoted.cli.arguments import Call
from footnoted.errors import NotFoundError
from footnoted.language.text import one_line, shorten
from footnoted.runs.catalog import Catalog
from footnoted.settings import DEFAULT_OUT, Settings


def run(call: Call, settings: Settings) -> int:
    try:
        deleted = Catalog(Path(settings.out or DEFAULT_OUT).resolve()).delete(call.words[0])
    except NotFoundError as error:
        error.add_note("footnoted runs lists the ids. Pass the --out that the run had.")
        raise
    for entry in deleted:
        print(f"Deleted {entry.id}: {shorten(one_line(entry.record.title), 100)}")
    return 0
