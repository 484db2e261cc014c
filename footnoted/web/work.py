"""From an order to a call of the library, with settings that stay within the server's."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from footnoted import api
from footnoted.config import with_options
from footnoted.errors import UsageError
from footnoted.events import Listener
from footnoted.evidence.records import Report
from footnoted.jobs import background
from footnoted.jobs.background import Job, Work
from footnoted.jobs.filling.job import table
from footnoted.jobs.verification.job import verify
from footnoted.model.budget import DEFAULT_MAX_COST
from footnoted.runs import state
from footnoted.runs.saved_settings import reopened_settings
from footnoted.runs.store import STATE
from footnoted.settings import NO_MODEL, Settings
from footnoted.sources.web import default_provider
from footnoted.text import one_line, shorten
from footnoted.web.history import Entry, History
from footnoted.web.orders import Fill, Order, Research, Verify
from footnoted.web.refusals import WrongStateError
from footnoted.web.results import load_saved_report
from footnoted.web.uploads import Uploads

# Where a run looks. It keeps these when it goes on, and hands them to its follow-ups.
SOURCE_OPTIONS = ("docs", "search", "site", "exclude_site", "since")


@dataclass(frozen=True)
class Prepared:
    job: str
    title: str
    work: Work
    options: dict[str, Any]
    order: Order | None = None  # What to save, if that is more than was asked.


class Preparer:
    """Whatever is wrong with an order is found here, before a run exists. It reads the disk."""

    def __init__(self, settings: Settings, history: History, uploads: Uploads) -> None:
        self._settings, self._history, self._uploads = settings, history, uploads
        for path in settings.docs:
            if not Path(path).exists():
                raise UsageError(f"--docs: cannot find {path}. Name a file or folder that exists.")
        self.most_cost = settings.max_cost or DEFAULT_MAX_COST
        self.providers = settings.providers or (default_provider(settings),)

    def start(self, order: Order) -> Prepared:
        options = self._limits(max_cost=order.max_cost, max_time=order.max_time) | self._sources(order)
        if isinstance(order, Verify):
            prepared = self._verify(order, options)
        elif isinstance(order, Fill):
            prepared = self._table(order, options)
        else:
            assert isinstance(order, Research)
            prepared = self._research(order, options)
        with_options(self._settings, **prepared.options)
        return prepared

    def resume(self, entry: Entry, max_cost: float | None) -> Prepared:
        if not entry.has_state and entry.order:
            return self.start(entry.order.model_copy(update={"max_cost": max_cost} if max_cost else {}))
        options = self._limits(max_cost=max_cost or entry.max_cost)
        is_reviewed = isinstance(entry.order, Research) and entry.order.approve
        return Prepared(entry.job, entry.title, partial(_resume, is_reviewed), options)

    def _research(self, order: Research, options: dict[str, Any]) -> Prepared:
        topic, previous = state.checked_topic(order.topic), None
        options |= self._limits(loops=order.loops)
        options |= {"outline": order.outline, "language": one_line(order.language or "") or None}
        if order.follows:
            earlier = self._history.find(order.follows)
            inherited = earlier.order.uploads if earlier.order else []
            if order.sources or order.uploads not in ([], inherited):
                raise UsageError("A follow-up uses the sources of the run that it follows. Name none.")
            order = order.model_copy(update={"uploads": inherited})
            if earlier.job != "research" or earlier.status != "done":
                raise WrongStateError("Only a finished report can be followed up.")
            previous = load_saved_report(earlier, self._history.folder(earlier.id))
            options |= self._sources_of(earlier, previous)
        work = partial(background.research, topic, previous, order.approve)
        return Prepared("research", topic, work, options, order)

    def _verify(self, order: Verify, options: dict[str, Any]) -> Prepared:
        if bool(order.text.strip()) == bool(order.document):
            raise UsageError("Give either the text or a document to verify.")
        document = self._uploads.path(order.document) if order.document else None
        name = document.name if document else "pasted text"

        def work(job: Job, settings: Settings, listen: Listener) -> object:
            # As bytes, so that the document's links cannot name the files around it.
            data = document.read_bytes() if document else order.text.encode(errors="replace")
            return verify(
                data, name=name, settings=settings, on_event=listen, cancel=job.cancel, run_id=job.id
            )

        title = (
            name
            if document
            else shorten(one_line(order.text[:1000].strip().partition("\n")[0].lstrip("#")), 80)
        )
        return Prepared("verify", title or name, work, options | {"format": ()})

    def _table(self, order: Fill, options: dict[str, Any]) -> Prepared:
        if (self._settings.model or "").lower() == NO_MODEL:
            raise UsageError("A table needs a model. Set OPENAI_API_KEY in .env, and start the server again.")
        if order.sheet and order.rows:
            raise UsageError("Give either a sheet or the rows' names, and not both.")
        if not (order.sheet or order.rows or options.get("docs", self._settings.docs)):
            raise UsageError("There are no rows. Give a sheet, some names, or files to make a row of each.")
        if not (order.sheet or order.columns):
            raise UsageError("There are no columns. Give at least one question to answer for each row.")
        sheet = self._uploads.path(order.sheet) if order.sheet else None
        name = sheet.name if sheet else "table"

        def work(job: Job, settings: Settings, listen: Listener) -> object:
            rows = sheet.read_bytes() if sheet else order.rows or None
            return table(
                rows,
                order.columns,
                name=name,
                settings=settings,
                on_event=listen,
                cancel=job.cancel,
                run_id=job.id,
            )

        names = shorten(one_line(", ".join(order.rows[:40])), 60) or "Each file"
        title = name if sheet else shorten(one_line(f"{names}: {order.columns[0]}"), 140)
        return Prepared("table", title, work, options | {"format": ()})

    def _limits(self, **wished: float | None) -> dict[str, Any]:
        own = {"max_cost": self.most_cost, "max_time": self._settings.max_time, "loops": self._settings.loops}
        for name, value in wished.items():
            if value is not None and (most := own[name]) is not None and value > most:
                raise UsageError(
                    f"{name} is {value:,}, and this server allows {most:g} at most. "
                    f"To raise that, start it with --{name.replace('_', '-')}."
                )
        return dict(wished)

    def _sources(self, order: Order) -> dict[str, Any]:
        """Uploads replace the server's documents. With files, the web is off unless it is asked for."""
        uploaded = [str(self._uploads.path(id)) for id in order.uploads]
        if order.sources == "web":
            if uploaded:
                raise UsageError(
                    'With sources "web" the uploads would not be read. Choose "files" or "both".'
                )
            return {"docs": ()}
        if not (order.sources or uploaded):
            return {}
        if not (docs := uploaded or self._settings.docs):
            raise UsageError("There are no files to read. Add some, or start the server with --docs.")
        return {"docs": docs, "search": self.providers if order.sources == "both" else ()}

    def _sources_of(self, earlier: Entry, report: Report) -> dict[str, Any]:
        folder = self._history.folder(earlier.id)
        if earlier.has_state and not (saved := state.load(folder)).own_sources:
            own = reopened_settings(saved, folder / STATE, _without_source_options(self._settings))
            return {name: getattr(own, name) for name in SOURCE_OPTIONS}
        if not any(source.private for source in report.sources):
            return {"docs": ()}
        if not self._settings.docs:
            raise UsageError(
                "This report rests on private sources that the server does not have. "
                "To follow it up, start the server with --docs."
            )
        return {"search": ()}


def _resume(is_reviewed: bool, job: Job, settings: Settings, listen: Listener) -> object:
    settings = _without_source_options(settings)
    limits = {"max_requests", *(name for name in ("max_cost", "max_time") if getattr(settings, name))}
    settings = replace(settings, given=settings.given - {"loops", "format"} | limits)
    review = {"approve": job.approve} if is_reviewed else {}
    out = Path(str(settings.out))
    return api.resume(job.id, out=out, settings=settings, on_event=listen, cancel=job.cancel, **review)


def _without_source_options(settings: Settings) -> Settings:
    """Only options that count as given override those of a saved run."""
    return replace(settings, given=settings.given.difference(SOURCE_OPTIONS))
