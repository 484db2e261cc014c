"""What the output folder holds: each run, whoever started it, and reports that have no run there."""

import datetime
import hashlib
import json
import re
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from footnoted.errors import FootnotedError, SaveError
from footnoted.files import write_atomically
from footnoted.jobs.background import Status
from footnoted.jobs.filling.kept import ROW_LIST, ROWS
from footnoted.report.saving import load_report
from footnoted.runs import state
from footnoted.runs.jobs import load_job
from footnoted.runs.store import RUNS, STATE
from footnoted.settings import FORMATS
from footnoted.trust import is_inside
from footnoted.web.orders import ORDERS, RUN_ID, Capped, Order, Research, read_fields
from footnoted.web.refusals import NotFoundError

ORDER = "order.json"  # Written before the run starts, so that even one that was still queued can go on.
EVENTS = "events.json"
EARLIER = "earlier-files.json"  # What a run had saved before it went on.

_RESULT = re.compile(r"\d{4}-\d\d-\d\d [^\x00]+\.\w+\Z")  # How every job names what it saves.


@dataclass(frozen=True)
class Entry:
    id: str
    job: str = "research"
    title: str = ""
    began: float = 0.0
    status: Status = "stopped"
    error: str = ""
    can_resume: bool = False
    has_state: bool = False
    order: Order | None = None  # If the server started it.
    files: tuple[Path, ...] = ()
    caps: dict[str, Any] = field(default_factory=dict)
    words: str = field(default="", repr=False)  # What a search looks through.

    @property
    def follows(self) -> str | None:
        return self.order.follows if isinstance(self.order, Research) else None


class History:
    """It reads a run again only when that has changed. Safe to share between threads."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._known: dict[Path, tuple[object, Entry | None]] = {}
        self._reading = threading.Lock()

    def folder(self, id: str) -> Path:
        return self._out / RUNS / id

    def entries(self) -> list[Entry]:
        """The latest first."""
        with self._reading:
            folders = [path for path in (self._out / RUNS).glob("*") if re.match(RUN_ID, path.name)]
            reports = list(self._out.glob("*.md"))
            self._known = {path: self._known[path] for path in {*folders, *reports} & self._known.keys()}
            runs = sorted(filter(None, map(self._entry, folders)), key=lambda entry: -entry.began)
            # Once a report has been deleted by hand, a later run can take its name.
            claimed: set[Path] = set()
            for at, entry in enumerate(runs):
                runs[at] = replace(entry, files=tuple(path for path in entry.files if path not in claimed))
                claimed.update(entry.files)
            loose = filter(None, (self._entry(path) for path in reports if path not in claimed))
            return sorted([*runs, *loose], key=lambda entry: -entry.began)

    def find(self, id: str) -> Entry:
        for entry in self.entries():
            if entry.id == id:
                return entry
        raise NotFoundError("There is no such run. It may have been deleted.")

    def is_open(self, id: str) -> bool:
        """Whether a process is at work on it."""
        lock = self.folder(id) / "lock"
        try:
            if lock.is_file() and not lock.is_symlink():
                with FileLock(lock, timeout=0):
                    pass
        except OSError as error:
            return isinstance(error, Timeout)
        return False

    def save_order(self, id: str, job: str, title: str, order: Order) -> None:
        record = {"job": job, "title": title, "fields": order.model_dump(exclude_defaults=True)}
        try:
            self.folder(id).mkdir(parents=True, exist_ok=True)
            write_atomically(self.folder(id) / ORDER, json.dumps(record).encode())
        except OSError as error:
            raise SaveError(f"Cannot save a run in {self._out}: {error.strerror}. Check --out.") from None

    def save_events(self, id: str, events: list[dict[str, Any]]) -> None:
        with suppress(OSError):
            write_atomically(self.folder(id) / EVENTS, json.dumps(events).encode(), sync=False)

    def events(self, id: str) -> list[dict[str, Any]]:
        with suppress(OSError, ValueError, TypeError):
            return [dict(event) for event in json.loads((self.folder(id) / EVENTS).read_bytes())]
        return []

    def remember_files(self, entry: Entry) -> None:
        """A run that goes on saves its result under a new name. Deleting it must find the old one too."""
        if entry.files:
            path = self.folder(entry.id) / EARLIER
            with suppress(OSError):
                write_atomically(path, json.dumps([*_names(path), *map(str, entry.files)]).encode())

    def delete(self, entry: Entry, others: list[Entry]) -> None:
        folder = self.folder(entry.id)
        earlier = set(self._own_files(_names(folder / EARLIER))).difference(*(one.files for one in others))
        # A table's rows are kept apart, with their quotes, for any later table to use.
        rows = set(_names(folder / ROW_LIST)).difference(
            *(_names(self.folder(one.id) / ROW_LIST) for one in others)
        )
        folders = [self.folder(ROWS) / name for name in rows if re.match(RUN_ID, name)]
        reports = [path for path in entry.files if path.suffix == ".md"]
        exports = [path.with_suffix(f".{format}") for path in reports for format in FORMATS]
        try:
            for path in [*entry.files, *exports, *earlier]:
                path.unlink(missing_ok=True)
            for path in [*folders, folder]:
                if path.exists() and is_inside(path, self._out):
                    shutil.rmtree(path)
        except OSError as error:
            raise SaveError(f"Cannot delete {error.filename}: {error.strerror}.") from None

    def _entry(self, path: Path) -> Entry | None:
        is_report = path.parent == self._out
        parts = [path, path.with_suffix(".json")] if is_report else [path / STATE, path / ORDER]
        stamps = [_stamp(part) for part in parts]
        if path not in self._known or self._known[path][0] != stamps:
            entry = None
            if any(stamps) and all(is_inside(part, self._out) for part in parts):
                changed = min(stamp[0] for stamp in stamps if stamp) / 1e9
                entry = _report(path, changed) if is_report else self._run(path, changed)
            self._known[path] = (stamps, entry)
        return self._known[path][1]

    def _run(self, folder: Path, changed: float) -> Entry:
        entry = Entry(folder.name, title=folder.name, began=changed, error="It has not finished.")
        with suppress(ValueError):
            entry = replace(entry, began=_time_in(folder.name))
        with suppress(OSError, ValueError, LookupError, TypeError, FootnotedError):
            record = json.loads((folder / ORDER).read_bytes())
            order = read_fields(ORDERS[record["job"]], json.dumps(record["fields"]).encode())
            # An id tells only the second. The order tells the rest, but may have been saved in the next one.
            began = min(max((folder / ORDER).stat().st_mtime, entry.began), entry.began + 0.999)
            entry = replace(
                entry,
                job=record["job"],
                title=str(record["title"]),
                order=order,
                can_resume=True,
                began=began,
            )
        try:
            return self._with_state(entry, folder) if (folder / STATE).exists() else entry
        except FootnotedError as error:
            return replace(entry, status="failed", error=str(error), can_resume=False)

    def _with_state(self, entry: Entry, folder: Path) -> Entry:
        if other := load_job(folder):
            entry = replace(entry, job=other.job, title=entry.title if entry.order else other.title)
            names, next_step, options = other.files, other.next_step, other.options
        else:
            saved = state.load(folder)
            report = saved.state.full_report if saved.next_step is None else None
            entry = replace(entry, title=saved.state.topic, words=report.markdown_report if report else "")
            names, next_step, options = report.files if report else [], saved.next_step, saved.options
        entry = replace(
            entry,
            has_state=True,
            can_resume=next_step is not None,
            caps={
                name: cap for name in Capped.model_fields if isinstance(cap := options.get(name), int | float)
            },
            words=entry.words.casefold(),
            files=self._own_files(names),
        )
        if names:
            return replace(entry, status="done", error="")
        return entry if next_step else replace(entry, status="failed", error="It found no evidence.")

    def _own_files(self, names: list[str]) -> tuple[Path, ...]:
        """By name alone: the folder may have moved, and a saved path could lead anywhere."""
        paths = [self._out / re.split(r"[/\\]", name)[-1] for name in names]
        return tuple(path for path in paths if _RESULT.match(path.name) and is_inside(path, self._out))


def _report(path: Path, changed: float) -> Entry | None:
    """From a chat, say, or from a run whose folder has been cleared away."""
    try:
        report = load_report(path)
    except FootnotedError:
        return None
    id = "report-" + hashlib.sha256(ascii(path.name).encode()).hexdigest()[:16]
    files, words = (path, path.with_suffix(".json")), report.markdown_report.casefold()
    return Entry(id, "research", report.topic or path.stem, changed, "done", files=files, words=words)


def _names(path: Path) -> list[str]:
    with suppress(OSError, ValueError, TypeError):
        return list(map(str, json.loads(path.read_bytes())))
    return []


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _time_in(id: str) -> float:
    return datetime.datetime.strptime(id[:15], "%Y%m%d-%H%M%S").timestamp()
