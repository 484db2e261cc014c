"""The jobs whose runs have a result of their own. Each module loads only when it is needed."""

from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from footnoted.errors import UsageError
from footnoted.results import Result
from footnoted.runs.catalog import Entry
from footnoted.runs.record import Record
from footnoted.runs.runner import Caller

MODULES = {"research": "research", "verify": "verification.job", "table": "filling.job"}


class JobModule(Protocol):
    def resume(self, record: Record, folder: Path, caller: Caller, **options: Any) -> Any:
        """What the call that began the run would have returned."""

    def load_result(self, entry: Entry) -> Result: ...


def job_of(record: Record) -> JobModule:
    if record.job not in MODULES:
        raise UsageError(f"A {record.job} has no result of its own. Run the command that began it again.")
    return cast(JobModule, import_module(f"footnoted.jobs.{MODULES[record.job]}"))


def resume(folder: Path, record: Record, caller: Caller, **options: Any) -> Any:
    if record.is_queued:
        raise UsageError(f"The run {folder.name} has not begun. Go on with it where it was started.")
    return job_of(record).resume(record, folder, caller, **options)
