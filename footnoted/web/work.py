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
from footnoted.runs import state
from footnoted.runs.jobs import load_job
from footnoted.runs.saved_settings import reopened_settings
from footnoted.runs.store import STATE
from footnoted.settings import NO_MODEL, Settings
from footnoted.text import one_line, shorten
from footnoted.web.history import Entry, History
from footnoted.web.limits import checked_limits, highest_caps
from footnoted.web.orders import Fill, Order, Research, Verify
from footnoted.web.refusals import NotFoundError, WrongStateError
from footnoted.web.results import load_saved_report
from footnoted.web.sources import choice_of, chosen_sources, offered, source_options, without_source_options
from footnoted.web.uploads import Uploads


@dataclass(frozen=True)
class Prepared:
    job: str
    title: str
    work: Work
    options: dict[str, Any]
    order: Order | None = None  # What to save, if that is more than was asked.


class Preparer:
    """Whatever is wrong with an order is found here, before a run exists. It reads the disk."""

    def __init__(
        self, settings: Settings, providers: tuple[str, ...], history: History, uploads: Uploads
    ) -> None:
        """`providers` search the web for a run that asks for it, although --docs keeps them off."""
        self._settings, self._history, self._uploads = settings, history, uploads
        for path in settings.docs:
            if not Path(path).exists():
                raise UsageError(f"--docs: cannot find {path}. Name a file or folder that exists.")
        self.with_web = replace(settings, search=settings.search or providers)

    def start(self, order: Order) -> Prepared:
        options = self._limits(**order.caps, max_time=order.max_time)
        if not (isinstance(order, Research) and order.follows):
            usual, offer = self._sources_for(order)
            choice = order.sources or ("files" if order.uploads else choice_of(usual))
            options |= chosen_sources(offer, choice, [str(self._uploads.path(id)) for id in order.uploads])
            # Saved, so that a run that is still queued keeps it under a server with other settings.
            order = order.model_copy(update={"sources": choice})
        if isinstance(order, Verify):
            prepared = self._verify(order, options)
        elif isinstance(order, Fill):
            prepared = self._table(order, options)
        else:
            assert isinstance(order, Research)
            prepared = self._research(order, options)
        with_options(self._settings, **prepared.options)
        return replace(prepared, order=prepared.order or order)

    def resume(self, entry: Entry, caps: dict[str, Any]) -> Prepared:
        if not entry.has_state and entry.order:
            # It has yet to start, and will have today's model, which may have no price.
            void = {} if self.caps_of(entry)["max_cost"] else {"max_cost": None}
            return self.start(entry.order.model_copy(update=void | caps))
        options = checked_limits(self._settings, self._settings_of(entry), **entry.caps | caps)
        is_reviewed = isinstance(entry.order, Research) and entry.order.approve
        return Prepared(entry.job, entry.title, partial(_resume, is_reviewed), options)

    def caps_of(self, entry: Entry) -> dict[str, Any]:
        """The most that it may go on with. A saved run keeps its own model."""
        return highest_caps(self._settings, self._settings_of(entry))

    def asking_again(self, entry: Entry) -> dict[str, Any]:
        """The `fields` of a request with this run's sources and limits, and the names of those sources."""
        if entry.job != "research" or entry.follows:
            raise WrongStateError("Only a question that stands alone can be asked again.")
        order = entry.order if isinstance(entry.order, Research) else self._as_order(entry)
        choice = order.sources or ("files" if order.uploads else choice_of(self._settings_of(entry)))
        return {
            "fields": order.model_dump(exclude_none=True, exclude={"approve"}) | {"sources": choice},
            "files": [{"id": id, "name": self._uploads.path(id).name} for id in order.uploads],
            **offered(self._sources_for(order)[1]),
        }

    def _as_order(self, entry: Entry) -> Research:
        """For a run that the command or the library started."""
        own = self._settings_of(entry)
        times = filter(None, (own.max_time, self._settings.max_time))
        return Research(
            topic=entry.title,
            rewords=entry.id,
            loops=own.loops,
            max_cost=own.max_cost,
            max_tokens=own.max_tokens,
            max_time=min(times, default=None),
            language=own.language and own.language[:40],
        )

    def _research(self, order: Research, options: dict[str, Any]) -> Prepared:
        topic, previous = state.checked_topic(order.topic), None
        options |= self._limits(loops=order.loops)
        options |= {"outline": order.outline, "language": one_line(order.language or "") or None}
        if order.follows:
            earlier = self._history.find(order.follows)
            inherited = earlier.order.uploads if earlier.order else []
            if order.sources or order.rewords or order.uploads not in ([], inherited):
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
        return checked_limits(self._settings, self._settings, **wished)

    def _settings_of(self, entry: Entry) -> Settings:
        """Those that it would go on with."""
        if not entry.has_state:
            return self._settings
        folder = self._history.folder(entry.id)
        saved = load_job(folder) or state.load(folder)
        return reopened_settings(saved, folder / STATE, without_source_options(self._settings))

    def _has_saved_sources(self, entry: Entry) -> bool:
        """A source function of the user's is not saved."""
        is_research = entry.job == "research" and entry.has_state
        return is_research and not state.load(self._history.folder(entry.id)).own_sources

    def _sources_for(self, order: Order) -> tuple[Settings, Settings]:
        """Where it looks if it makes no choice, and all that it may choose from."""
        if not (isinstance(order, Research) and order.rewords):
            return self._settings, self.with_web
        try:
            earlier = self._history.find(order.rewords)
        except NotFoundError:
            raise NotFoundError("The run whose sources this question uses is gone. Start afresh.") from None
        if not self._has_saved_sources(earlier):
            raise UsageError("The server does not have that run's sources. Ask where you started it.")
        own = self._settings_of(earlier)
        return own, replace(own, search=own.search or self.with_web.search)

    def _sources_of(self, earlier: Entry, report: Report) -> dict[str, Any]:
        if self._has_saved_sources(earlier):
            return source_options(self._settings_of(earlier))
        if not any(source.private for source in report.sources):
            return chosen_sources(self.with_web, "web", [])
        if not self._settings.docs:
            raise UsageError(
                "This report rests on private sources that the server does not have. "
                "To follow it up, start the server with --docs."
            )
        return {"search": ()}


def _resume(is_reviewed: bool, job: Job, settings: Settings, listen: Listener) -> object:
    settings = without_source_options(settings)
    caps = ("max_cost", "max_tokens", "max_time")
    limits = {"max_requests", *(name for name in caps if getattr(settings, name))}
    settings = replace(settings, given=settings.given - {"loops", "format"} | limits)
    review = {"approve": job.approve} if is_reviewed else {}
    out = Path(str(settings.out))
    return api.resume(job.id, out=out, settings=settings, on_event=listen, cancel=job.cancel, **review)
