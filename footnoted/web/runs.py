"""The server's runs: those at work in this process, together with those in the output folder."""

import asyncio
import datetime
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from footnoted.errors import UsageError
from footnoted.events import Event, Listener
from footnoted.jobs.background import Job, Jobs
from footnoted.results import Result, as_result
from footnoted.runs.store import new_id
from footnoted.settings import DEFAULT_OUT, NO_MODEL, Settings
from footnoted.threads import POLL_SECONDS
from footnoted.web import results
from footnoted.web.history import Entry, History
from footnoted.web.orders import Order, Verify
from footnoted.web.refusals import WrongStateError
from footnoted.web.uploads import Uploads
from footnoted.web.work import Prepared, Preparer

Json = dict[str, Any]

MOST_UNFINISHED = 100
SECONDS_TO_STOP = 10


@dataclass
class Live:
    job: Job
    entry: Entry
    events: list[Json] = field(default_factory=list)


class Runs:
    """For the use of one event loop. Whatever reads the disk does so in a thread."""

    def __init__(self, settings: Settings, providers: tuple[str, ...]) -> None:
        out = Path(settings.out or DEFAULT_OUT).resolve()
        # Not as a given option, or a run that began with a model would go on without one.
        self.settings = settings if settings.model_is_set else replace(settings, model=NO_MODEL)
        self.history, self.uploads = History(out), Uploads(out)
        self.preparer = Preparer(self.settings, providers, self.history, self.uploads)
        self._jobs = Jobs(self.settings, out)
        self._live: dict[str, Live] = {}
        self._changing = asyncio.Lock()  # So that no run is resumed twice, or started while its files go.

    async def start(self, order: Order) -> Json:
        async with self._changing:
            if sum(not live.job.has_ended for live in self._live.values()) >= MOST_UNFINISHED:
                raise WrongStateError(f"{MOST_UNFINISHED} runs are under way. Wait for some, or stop them.")
            prepared, id = await asyncio.to_thread(self.preparer.start, order), new_id()
            order = prepared.order or order
            entry = Entry(id, prepared.job, prepared.title, time.time(), order=order)
            await asyncio.to_thread(self.history.save_order, id, entry.job, entry.title, order)
            return self._launch(entry, prepared)

    async def resume(self, id: str, caps: Json) -> Json:
        async with self._changing:
            entry = await self.entry(id)
            if not entry.can_resume:
                raise WrongStateError("Only a run that was stopped or cut short can go on.")
            prepared = await asyncio.to_thread(self.preparer.resume, entry, caps)
            await asyncio.to_thread(self.history.remember_files, entry)
            return self._launch(entry, prepared)

    async def answer(self, id: str, change: str, plan: int | None) -> Json:
        await self.entry(id)
        if id not in self._live or self._live[id].job.status != "waiting":
            raise WrongStateError("This run is not waiting for an answer to its plan.")
        if plan not in (None, self._live[id].job.plans):
            raise WrongStateError("The plan has changed since you read it. Answer the new one.")
        self._live[id].job.answer(change)
        return self._summary(await self.entry(id))

    async def stop(self, id: str) -> Json:
        if (live := self._live.get(id)) and not live.job.has_ended:
            live.job.cancel.set()
            deadline = time.monotonic() + SECONDS_TO_STOP
            while not live.job.has_ended and time.monotonic() < deadline:
                await asyncio.sleep(POLL_SECONDS / 2)
        elif (await self.entry(id)).status == "running":
            raise WrongStateError("Another process is at work on this run. Stop it there.")
        return self._summary(await self.entry(id))

    async def delete(self, id: str) -> None:
        await self.stop(id)
        async with self._changing:
            entry = await self.entry(id)
            if entry.status in ("running", "waiting"):
                raise WrongStateError("This run is still at work. Try again when it has stopped.")
            await asyncio.to_thread(self._delete, entry)
            self._live.pop(id, None)
            self._jobs.forget(id)

    async def discard_upload(self, id: str) -> None:
        """Unless a run has it."""
        async with self._changing:
            await asyncio.to_thread(lambda: self.uploads.delete({id} - self._used_uploads()))

    def delete_unused_uploads(self) -> None:
        self.uploads.delete_unused(self._used_uploads())

    def _used_uploads(self) -> set[str]:
        return {id for entry in self.history.entries() for id in _uploads(entry)}

    async def listing(self, query: str) -> list[Json]:
        def matching() -> list[Entry]:
            wanted = query.casefold().split()
            return [
                self._now(entry)
                for entry in self.history.entries()
                if all(word in entry.title.casefold() or word in entry.words for word in wanted)
            ]

        while True:
            at_work = [live.job for live in self._live.values() if not live.job.has_ended]
            entries = await asyncio.to_thread(matching)
            # A run that ended meanwhile was read half saved, and its report may be listed apart.
            if not any(job.has_ended for job in at_work):
                return [self._summary(entry) for entry in entries]

    async def entry(self, id: str) -> Entry:
        if (live := self._live.get(id)) and not live.job.has_ended:
            return self._now(live.entry)
        return await asyncio.to_thread(lambda: self._now(self.history.find(id)))

    async def describe(self, id: str) -> Json:
        entry = await self.entry(id)
        return self._summary(entry) | (
            await asyncio.to_thread(self._outcome, entry) if entry.status == "done" else {}
        )

    def result(self, entry: Entry) -> Result:
        if entry.status != "done":
            raise WrongStateError("This run has no result yet.")
        if not entry.files and (live := self._live.get(entry.id)) and live.job.result:
            return as_result(live.job.result)
        return results.load_result(entry, self.history.folder(entry.id), self.original(entry))

    def original(self, entry: Entry) -> Path | None:
        """The upload that a verification checked."""
        with suppress(UsageError):
            if isinstance(entry.order, Verify) and entry.order.document:
                return self.uploads.path(entry.order.document)
        return None

    async def events(self, id: str, is_closing: Callable[[], bool]) -> AsyncIterator[Json]:
        """From the first. A Status comes whenever the run's status changes, and is the last of all."""
        sent, status = 0, None
        live = self._live.get(id)
        events = live.events if live else await asyncio.to_thread(self.history.events, id)
        while not is_closing():
            # The status first, so that no event comes after the one that says that the run has ended.
            now = {"type": "Status", "run": id, **self._summary(await self.entry(id))}
            for event in events[sent:]:
                sent += 1
                yield event
            if now != status:
                yield (status := now)
            if now["status"] not in ("running", "waiting"):
                return
            await asyncio.sleep(POLL_SECONDS if live else 1)

    def _launch(self, entry: Entry, prepared: Prepared) -> Json:
        events: list[Json] = []
        job = self._jobs.start(partial(self._work, prepared, events), entry.id, **prepared.options)
        self._live[job.id] = Live(job, entry, events)
        return self._summary(self._now(entry))

    def _work(
        self, prepared: Prepared, events: list[Json], job: Job, settings: Settings, listen: Listener
    ) -> object:
        def record(event: Event) -> None:
            listen(event)
            events.append(_public(event, settings) | {"run": job.id, "time": time.time()})

        try:
            return prepared.work(job, settings, record)
        finally:
            self.history.save_events(job.id, events)

    def _now(self, entry: Entry) -> Entry:
        """An entry tells what is saved. This adds what is going on, here or in another process."""
        job = live.job if (live := self._live.get(entry.id)) else None
        if job and not job.has_ended:
            return replace(entry, status=job.status, error="", can_resume=False)
        if entry.can_resume and self.history.is_open(entry.id):
            return replace(entry, status="running", error="", can_resume=False)
        if job and entry.status != "done":
            return replace(entry, status=job.status, error=job.cause)
        return entry

    def _summary(self, entry: Entry) -> Json:
        began = datetime.datetime.fromtimestamp(entry.began, datetime.UTC)
        job = live.job if (live := self._live.get(entry.id)) and not live.job.has_ended else None
        plan = job.plan if job and entry.status == "waiting" else None
        return {
            "id": entry.id,
            "job": entry.job,
            "topic": entry.title,
            "began": began.isoformat(timespec="seconds"),
            "status": entry.status,
            "step": job.narrator.step if job else "",
            "plan": asdict(plan) | {"number": job.plans} if job and plan else None,
            "error": self.settings.redact(entry.error),
            "can_stop": job is not None,
            "can_resume": entry.can_resume,
            "follows": entry.follows,
        }

    def _outcome(self, entry: Entry) -> Json:
        result = self.result(entry)
        return {
            "report" if entry.job == "research" else "result": result.to_json(),
            "formats": [*result.formats, "json"],
        }

    def _delete(self, entry: Entry) -> None:
        """Uploads stay for as long as another run, such as a follow-up, reads them."""
        others = [other for other in self.history.entries() if other.id != entry.id]
        self.history.delete(entry, others)
        if entry.order and not any(
            other.order and set(other.order.uploads) == set(entry.order.uploads) for other in others
        ):
            self.uploads.erase_index(entry.order.uploads)
        self.uploads.delete(set(_uploads(entry)).difference(*map(_uploads, others)))


def _uploads(entry: Entry) -> list[str]:
    return entry.order.all_uploads if entry.order else []


def _public(event: Event, settings: Settings) -> Json:
    """Without secrets, and without prompts and replies, which the run's transcript has."""

    def redacted(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: redacted(item) for name, item in value.items()}
        if isinstance(value, list):
            return [redacted(item) for item in value]
        return settings.redact(value) if isinstance(value, str) else value

    return {
        name: value if name == "report" else redacted(value)
        for name, value in event.to_json().items()
        if name not in ("prompt", "reply")
    }
