"""A finished run's result: loading it, and the files that it can become."""

import json
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from footnoted.errors import UsageError
from footnoted.evidence.records import Report
from footnoted.jobs.filling import saving as tables
from footnoted.jobs.filling.records import Table
from footnoted.jobs.verification import saving as verifications
from footnoted.jobs.verification.records import Verification
from footnoted.readers.file import File
from footnoted.report.file_links import FileLinks
from footnoted.report.formats import rendering
from footnoted.report.saving import as_saved, evidence, load_report
from footnoted.runs import state
from footnoted.settings import FORMATS, TABLE_FORMATS
from footnoted.web.history import Entry
from footnoted.web.refusals import NotFoundError

Result = Report | Verification | Table

GONE = "The result's file has been moved or deleted. Put it back, or delete this run."


def load_result(entry: Entry, folder: Path) -> Result:
    if entry.job == "research":
        return load_saved_report(entry, folder)
    for path in entry.files:
        if path.suffix == ".json" and path.is_file():
            return tables.load_table(path) if entry.job == "table" else verifications.load_verification(path)
    raise NotFoundError(GONE)


def load_saved_report(entry: Entry, folder: Path) -> Report:
    """From its files if they are there, so that it has the user's edits."""
    saved = {path.suffix: path for path in entry.files if path.is_file()}
    if saved.keys() >= {".md", ".json"}:
        return replace(load_report(saved[".md"]), files=list(map(str, saved.values())))
    if entry.has_state and (report := state.load(folder).state.full_report):
        return report
    raise NotFoundError(GONE)


def as_json(result: Result) -> dict[str, Any]:
    return evidence(result) if isinstance(result, Report) else result.to_json()


def formats_of(result: Result, original: Path | None) -> list[str]:
    """`original` is the document that was verified, if it was uploaded."""
    if isinstance(result, Report):
        return [*(name for name in FORMATS if name != "pdf" or find_spec("typst")), "json"]
    if isinstance(result, Table):
        return [*TABLE_FORMATS, "json"]
    is_word = original is not None and result.passages[0].anchor >= 0
    return ["html", *["docx"] * is_word, "json"]


def export(result: Result, format: str, original: Path | None) -> bytes:
    """Where a download will lie is not known, so a page or office file links to no document."""
    if isinstance(result, Report) and format in FORMATS:
        return as_saved(result).encode() if format == "md" else rendering.render(result, format)
    if format not in (formats := formats_of(result, original)):
        raise UsageError(f"There is no such format. Choose from {', '.join(formats)}.")
    if format == "json" or isinstance(result, Report):
        data = {name: value for name, value in as_json(result).items() if name != "files"}
        return json.dumps(data, ensure_ascii=False, indent=1).encode()
    if isinstance(result, Table):
        return tables.render(result, format)
    return verifications.render(
        result, format, File(original.read_bytes() if original else b"", ""), FileLinks()
    )
