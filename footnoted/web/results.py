"""Loading a finished run's result."""

from dataclasses import replace
from pathlib import Path

from footnoted.evidence.records import Report
from footnoted.jobs.filling import saving as tables
from footnoted.jobs.verification import saving as verifications
from footnoted.report.saving import load_report
from footnoted.results import Result, as_result
from footnoted.runs import state
from footnoted.web.history import Entry
from footnoted.web.refusals import NotFoundError

GONE = "The result's file has been moved or deleted. Put it back, or delete this run."


def load_result(entry: Entry, folder: Path, original: Path | None) -> Result:
    """`original` is the document that was verified, if it was uploaded."""
    if entry.job == "research":
        return as_result(load_saved_report(entry, folder))
    for path in entry.files:
        if path.suffix == ".json" and path.is_file():
            if entry.job == "table":
                return tables.load_table(path)
            return verifications.load_verification(path, original)
    raise NotFoundError(GONE)


def load_saved_report(entry: Entry, folder: Path) -> Report:
    """From its files if they are there, so that it has the user's edits."""
    saved = {path.suffix: path for path in entry.files if path.is_file()}
    if saved.keys() >= {".md", ".json"}:
        return replace(load_report(saved[".md"]), files=list(map(str, saved.values())))
    if entry.has_state and (report := state.load(folder).state.full_report):
        return report
    raise NotFoundError(GONE)
