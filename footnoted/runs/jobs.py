"""The run of a job that is no research graph, such as `verify`.

Such a job keeps no state of its own. It is resumed by doing it again, which finds its recorded calls.
"""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from footnoted.config import with_options
from footnoted.events import Listener
from footnoted.files import FORMAT, read_versioned, restore
from footnoted.runs.announcing import announced
from footnoted.runs.run import Run
from footnoted.runs.saved_settings import reopened_settings, saved_addresses, saved_options, sealed_json
from footnoted.runs.store import STATE
from footnoted.settings import Settings
from footnoted.sources.lookup import Borrowed


@dataclass
class SavedJob:
    format: int
    job: str
    title: str
    next_step: str | None  # None once it has ended.
    options: dict[str, object]
    addresses: dict[str, str]
    inputs: dict[str, str]
    files: list[str] = field(default_factory=list)
    seal: str = ""


@contextmanager
def open_job(
    job: str,
    title: str,
    inputs: dict[str, str],
    settings: Settings,
    folder: Path | None,
    on_event: Listener | None,
    cancel: threading.Event | None,
    borrowed: Borrowed | None = None,
    sources: tuple[str, ...] = (),
) -> Iterator[Run]:
    listeners = [on_event] if on_event else []
    with closing(Run(settings, folder, listeners, cancel=cancel, borrowed=borrowed)) as run:
        _save(run, job, title, inputs, next_step=job)
        with announced(run, job, title, sources):
            yield run


def finish_job(
    run: Run, job: str, title: str, inputs: dict[str, str], files: Sequence[str], is_whole: bool = True
) -> None:
    """A job that a limit cut short stays open, so that a higher limit pays only for the rest."""
    has_ended = is_whole and not run.setbacks.limit
    _save(run, job, title, inputs, None if has_ended else job, files)
    if run.store and has_ended:
        run.store.forget_calls()


def load_job(folder: Path) -> SavedJob | None:
    """None if the folder holds a research run."""
    with suppress(OSError, ValueError, TypeError):
        if "job" in json.loads((folder / STATE).read_bytes()):
            return restore(SavedJob, read_versioned(folder / STATE, dict), folder / STATE)
    return None


def job_settings(saved: SavedJob, folder: Path, today: Settings) -> Settings:
    return with_options(reopened_settings(saved, folder / STATE, today), out=folder.absolute().parent.parent)


def _save(
    run: Run, job: str, title: str, inputs: dict[str, str], next_step: str | None, files: Sequence[str] = ()
) -> None:
    if run.store:
        options, addresses = saved_options(run.settings), saved_addresses(run.settings)
        saved = SavedJob(FORMAT, job, title, next_step, options, addresses, inputs, list(files))
        run.store.write(STATE, sealed_json(saved, run.settings, run.store.folder))
