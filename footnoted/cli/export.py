"""`footnoted export`: a saved report in other formats, with no model call."""

import sys
from pathlib import Path

from footnoted.cli.arguments import Call
from footnoted.errors import UsageError
from footnoted.language.text import printable
from footnoted.report.formats import rendering as formats
from footnoted.report.saving import export, load_report
from footnoted.settings import Settings


def run(call: Call, settings: Settings) -> int:
    wanted = [format for format in settings.format if format != "md"]
    if not wanted:
        raise UsageError("Say what to write, with --format html, docx, pdf, bib or ris.")
    formats.require(wanted)
    path = Path(call.words[0])
    report = load_report(path)
    if report.is_edited:
        _tell(f'The report was edited after its check. To check it as it is now: footnoted verify "{path}"')
    export(report, path, wanted, _tell)
    print("\n".join(report.files[1:]))
    return 0


def _tell(text: str) -> None:
    print(printable(text), file=sys.stderr)
