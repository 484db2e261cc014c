"""One topic of a batch. Its run folder is all that a worker and the batch have in common."""

import hashlib
import threading
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from footnoted.errors import FootnotedError, NoEvidenceError, SaveError, ServiceError, StoppedError
from footnoted.events import Checking, Event, Writing
from footnoted.evidence.records import Report
from footnoted.files import adapter, write_atomically
from footnoted.flow import create_deep_research_flow
from footnoted.jobs.batch.documents import documents_digest
from footnoted.jobs.batch.limits import Meter
from footnoted.jobs.editions import prompts_digest
from footnoted.jobs.notices import reason_of
from footnoted.model.budget import REPLIES, UNANSWERED, recorded_usage, unanswered_cost
from footnoted.report.outline import load_outline
from footnoted.report.saving import export, load_report, save_report
from footnoted.runs import state
from footnoted.runs.store import RUNS, STATE, Store, recorded_in, require_room
from footnoted.settings import DEFAULT_MODEL, Settings
from footnoted.sources.lookup import Borrowed, function_name
from footnoted.text import one_line, shorten

Status = Literal["done", "cut short", "no evidence", "failed", "stopped", "not started"]

SUMMARY_CHARACTERS = 400
# The settings that make a report a different report. Limits, formats and addresses do not.
SOURCES = ("docs", "site", "exclude_site", "since")
MANNER = (
    "writer_model",
    "language",
    "outline",
    "prompts",
    "loops",
    "depth",
    "pages",
    "task_steps",
    "breadth",
)
FIRST_DEFAULT = ("outline", "report")


@dataclass
class Result:
    topic: str
    status: Status = "not started"
    summary: str = ""  # The report's first cited claim, or why there is no report.
    file: str | None = None
    cost: float | None = 0.0  # US dollars over all attempts; None when unknown.
    report: Report | None = field(default=None, repr=False)  # Only if there is no file to hold it.
    is_fatal: bool = field(default=False, repr=False)  # Every other topic would fail alike.
    is_unsaved: bool = field(default=False, repr=False)  # The output folder takes nothing.

    @property
    def finished(self) -> bool:
        return self.status in ("done", "cut short", "no evidence")


def fingerprint(subject: object, settings: Settings) -> str:
    # Settings at their defaults are left out, so that a new option renames no run.
    shape = {
        name: value
        for name in (*SOURCES, *MANNER)
        if (value := getattr(settings, name)) != getattr(Settings, name) and (name, value) != FIRST_DEFAULT
    }
    search = [*settings.providers, *map(function_name, settings.functions)]
    described = ascii((subject, settings.model or DEFAULT_MODEL, search, shape))
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def edition_of(settings: Settings, own_list: str) -> str:
    """Changes with the content of the outline, the user's prompts or any of the documents."""
    content = ascii(load_outline(settings.outline))
    content += prompts_digest(settings) + documents_digest(settings, own_list)
    return hashlib.sha256(content.encode()).hexdigest()[:8]


def folder_of(topic: str, settings: Settings, edition: str) -> Path | None:
    """Its name also tells the edition, except in format 1, whose topics count as unchanged."""
    if not settings.out:
        return None
    folder = Path(settings.out, RUNS, f"batch-{fingerprint(topic, settings)}")
    return folder if folder.exists() else folder.with_name(f"{folder.name}-{edition}")


def recall(topic: str, settings: Settings, edition: str) -> Result:
    """How far the topic has come, going by its run folder."""
    folder = folder_of(topic, settings, edition)
    if not folder or not (folder / STATE).exists():
        return Result(topic)
    result = Result(topic, "stopped", cost=recorded_cost(folder))
    try:
        saved = state.load(folder)
        if saved.next_step is None and (report := saved.state.full_report):
            result = _reported(topic, report)
            result.file = _put_files_in_place(saved, report, folder, settings)
        elif saved.next_step is None:
            result.status, result.summary = "no evidence", "The sources held nothing on this topic."
    except (FootnotedError, OSError) as error:
        result.status, result.summary = "failed", one_line(str(error))
    return result


def research_topic(
    topic: str, settings: Settings, edition: str, cancel: threading.Event | None, borrowed: Borrowed | None
) -> tuple[Result, float]:
    """The result, and the most that the topic can have cost. A second call pays for nothing again."""
    earlier, folder = recall(topic, settings, edition), folder_of(topic, settings, edition)
    if earlier.finished or earlier.status == "failed":
        return earlier, worst_cost_of(earlier.cost, folder)
    shared: state.Shared = {"topic": topic}
    meter, stop = Meter(), _Stop(shared, cancel)
    try:
        if folder:
            require_room(folder.parent)
        flow = create_deep_research_flow(settings=settings.pinned(), on_event=meter, cancel=stop)
        flow.listeners.append(stop.listen)
        flow.borrowed = borrowed
        if folder and earlier.status == "stopped":
            report = flow.resume(shared, folder)
        else:
            report = flow.begin(shared, folder=folder)
    except Exception as error:  # Whatever goes wrong with one topic, the others go on.
        result = failed(topic, SaveError(stop.unsaved) if stop.unsaved else error, settings)
        result.cost = meter.cost if meter.cost is None else max(meter.cost, earlier.cost or 0.0)
        if isinstance(error, SaveError) and error.report and error.report.files:
            result.file = error.report.files[0]  # Only one of its other formats failed.
        elif isinstance(error, SaveError) or stop.unsaved:
            result.is_unsaved, result.report = True, error.report if isinstance(error, SaveError) else None
    else:
        result = _reported(topic, report)
        result.report = None if folder else report
        if folder and (unanswered := round(meter.worst_cost - (result.cost or 0.0), 9)) > 0:
            # The run has forgotten its calls, but these still count against the batch's cap.
            with closing(Store(folder, lambda warning: None)) as store:
                store.record(f"{UNANSWERED}-all.json", str(unanswered).encode())
    return result, max(meter.worst_cost, result.cost or 0.0)


class _Stop(threading.Event):
    """Ends a topic when the batch ends, or when what it pays for can no longer be saved.

    One that has reached its writing goes on, since its report can still be printed.
    """

    def __init__(self, shared: state.Shared, batch_ended: threading.Event | None) -> None:
        super().__init__()
        self._shared, self._batch_ended = shared, batch_ended
        self._is_writing = False
        self.unsaved = ""

    def listen(self, event: Event) -> None:
        self._is_writing |= isinstance(event, Writing | Checking)

    def is_set(self) -> bool:
        run = self._shared.get(state.RUN)
        if run and run.store and not self._is_writing:
            self.unsaved = self.unsaved or run.store.failure
        return bool(self.unsaved or (self._batch_ended and self._batch_ended.is_set()))


def failed(topic: str, error: BaseException, settings: Settings) -> Result:
    statuses: dict[type, Status] = {NoEvidenceError: "no evidence", StoppedError: "stopped"}
    summary = shorten(one_line(reason_of(error, settings)), 2 * SUMMARY_CHARACTERS)
    return Result(
        topic, statuses.get(type(error), "failed"), summary, is_fatal=isinstance(error, ServiceError)
    )


def _reported(topic: str, report: Report) -> Result:
    first = next((claim.text for claim in report.claims if claim.facts), "")
    summary, file = shorten(one_line(first), SUMMARY_CHARACTERS), next(iter(report.files), None)
    return Result(topic, "cut short" if report.cut_short else "done", summary, file, report.usage.cost)


def recorded_cost(folder: Path) -> float | None:
    return recorded_usage(recorded_in(folder, f"{REPLIES}-*")).cost


def worst_cost_of(cost: float | None, folder: Path | None) -> float:
    """The cost of a run's replies, and the most that its calls without a reply can have cost."""
    return (cost or 0.0) + (unanswered_cost(recorded_in(folder, f"{UNANSWERED}-*")) if folder else 0.0)


def recorded_worst_cost(folder: Path) -> float | None:
    cost = recorded_cost(folder)
    return None if cost is None else worst_cost_of(cost, folder)


def _put_files_in_place(saved: state.SavedRun, report: Report, folder: Path, settings: Settings) -> str:
    """Write a finished report again if it is gone, and in the formats that it lacks."""
    path = folder.parent.parent / Path(report.files[0]).name
    if not path.exists():
        save_report(report, path.parent)
        write_atomically(folder / STATE, adapter(state.SavedRun).dump_json(saved))
        path = Path(report.files[0])
    if missing := [format for format in settings.format if not path.with_suffix(f".{format}").exists()]:
        export(load_report(path), path, missing)
    return str(path)
