"""Work that goes on while a server answers other calls. All its runs share one cost cap."""

import asyncio
import queue
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from footnoted.config import with_options
from footnoted.errors import LimitError, SaveError, StoppedError, UsageError
from footnoted.events import Event, Listener
from footnoted.evidence.dossier import Plan
from footnoted.evidence.records import Report
from footnoted.flow import create_deep_research_flow
from footnoted.jobs.batch.limits import Limits, Meter
from footnoted.jobs.filling.saving import load_table
from footnoted.jobs.notices import reason_of
from footnoted.jobs.verification.saving import load_verification
from footnoted.listeners.narrator import Narrator
from footnoted.runs import state
from footnoted.runs.jobs import load_job
from footnoted.runs.store import RUNS, STATE, new_id
from footnoted.settings import Settings
from footnoted.text import one_line
from footnoted.threads import POLL_SECONDS, start

RUNS_AT_ONCE = 4

Status = Literal["running", "waiting", "done", "stopped", "failed"]
# Only the built-in ones, since any other name would be a path.
OutlineName = Literal["auto", "report", "answer", "comparison", "steps", "requested", "brief"]


@dataclass
class Job:
    id: str
    status: Status = "running"
    narrator: Narrator = field(default_factory=Narrator)
    news: list[str] = field(default_factory=list)  # A line for each step so far.
    result: Any = None  # What its work returned: for research, the Report.
    cause: str = ""  # Why it ended without a result.
    advice: str = ""  # How to go on from a terminal.
    plan: Plan | None = None  # While it is waiting for an answer.
    plans: int = 0  # How many it has shown.
    cancel: threading.Event = field(default_factory=threading.Event)
    _answers: queue.SimpleQueue[str] = field(default_factory=queue.SimpleQueue)

    @property
    def error(self) -> str:
        return f"{self.cause} {self.advice}".strip()

    @property
    def has_ended(self) -> bool:
        return self.status not in ("running", "waiting")

    def approve(self, plan: Plan) -> str | bool:
        """For the run's own thread: wait for `answer`."""
        self.plans += 1
        self.plan, self.status = plan, "waiting"
        while not self.cancel.is_set():
            with suppress(queue.Empty):
                return self._answers.get(timeout=POLL_SECONDS)
        return False

    def answer(self, change: str) -> None:
        """Say what to change in the plan that is waiting. Nothing accepts it."""
        self.plan, self.status = None, "running"
        self._answers.put(change)


Work = Callable[[Job, Settings, Listener], Any]


class Jobs:
    """For the use of one event loop."""

    def __init__(self, settings: Settings, out: Path) -> None:
        self._settings, self._out = with_options(settings, out=out), out
        # Reading the documents here would keep the server's first client waiting.
        self._limits = Limits(replace(self._settings, docs=()), RUNS_AT_ONCE)
        self._at_once = self._limits.at_once
        self._jobs: dict[str, Job] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def begin(self, topic: str, **wishes: object) -> Job:
        """Start researching a topic."""
        return self.start(partial(research, state.checked_topic(topic), None, False), "", **wishes)

    def start(self, work: Work, id: str = "", /, **wishes: object) -> Job:
        """Start a run, or queue it. `wishes` are options, which can lower the limits but not raise them."""
        own, wished = self._settings, with_options(self._settings, **wishes)
        settings = replace(
            wished,
            loops=min(wished.loops, own.loops),
            max_tokens=min(filter(None, (wished.max_tokens, own.max_tokens)), default=None),
            max_time=min(filter(None, (wished.max_time, own.max_time)), default=None),
            max_requests=self._limits.requests_each,
        )
        job = Job(id or new_id())
        self._jobs[job.id] = job
        task = asyncio.create_task(self._see_through(job, work, settings))
        self._tasks.add(task)  # The loop itself keeps no task alive.
        task.add_done_callback(self._tasks.discard)
        return job

    def forget(self, id: str) -> None:
        """Let go of a run that has ended."""
        self._jobs.pop(id, None)

    def find(self, id: str) -> Job:
        """A run of this server, or one that an earlier server left in the output folder."""
        if id in self._jobs:
            return self._jobs[id]
        folder = self._out / RUNS / id
        if not re.fullmatch(r"[\w-]{1,64}", id) or not (folder / STATE).is_file():
            raise UsageError("There is no such run. Pass the id that was given when it started.")
        if other := load_job(folder):
            if not other.files:
                return Job(id, "stopped", cause="It has not finished.", advice=self._how_to_go_on(id))
            path = self._out / Path(other.files[0]).with_suffix(".json").name
            return Job(id, "done", result=(load_table if other.job == "table" else load_verification)(path))
        saved = state.load(folder)
        if saved.next_step is not None:
            return Job(id, "stopped", cause="It has not finished.", advice=self._how_to_go_on(id))
        if report := saved.state.full_report:
            return Job(id, "done", result=report)
        return Job(id, "failed", cause="It found no evidence.")

    async def _see_through(self, job: Job, work: Work, settings: Settings) -> None:
        try:
            allowance = await self._allowance(job)
            if settings.max_cost:
                settings = replace(settings, max_cost=min(settings.max_cost, allowance))
            job.narrator.step = "Starting"
            meter = Meter()
            try:
                job.result = await asyncio.wrap_future(
                    start(lambda: work(job, settings, _listener(job, settings, meter)))
                )
            finally:
                # Not before: a cancelled run keeps its allowance until it has really stopped.
                self._limits.settle(allowance, meter.worst_cost)
            job.status = "done"
        except StoppedError:
            job.status, job.cause, job.advice = "stopped", "It was stopped.", self._how_to_go_on(job.id)
        except Exception as error:  # Whatever goes wrong with one run, its client hears of it.
            job.advice = settings.redact(" ".join(getattr(error, "__notes__", ())))
            job.status, job.cause = "failed", reason_of(error, settings)
        finally:
            job.cancel.set()  # If the server is going, so does the run.

    async def _allowance(self, job: Job) -> float:
        while not job.cancel.is_set():
            # A plan that nobody answers must not keep other runs from starting.
            self._limits.at_once = self._at_once + sum(one.status == "waiting" for one in self._jobs.values())
            if allowance := self._limits.take():
                return allowance
            if not self._limits.running:
                raise LimitError(
                    f"The server's cost limit of ${self._limits.cap:g} leaves no room for another run. "
                    "Its owner can restart it, or raise --max-cost."
                )
            job.narrator.step = "Waiting for other runs to end"
            await asyncio.sleep(POLL_SECONDS)
        raise StoppedError

    def _how_to_go_on(self, id: str) -> str:
        folder = self._out / RUNS / id
        return f"To go on: {state.resume_command(folder)}" if (folder / STATE).exists() else ""


def research(
    topic: str, previous: Report | None, is_reviewed: bool, job: Job, settings: Settings, listen: Listener
) -> Report:
    """The work of a research run or, with a `previous` report, of a follow-up."""
    approve = job.approve if is_reviewed else None
    flow = create_deep_research_flow(settings=settings, on_event=listen, cancel=job.cancel, approve=approve)
    try:
        report = flow.begin({"topic": topic}, previous, Path(str(settings.out), RUNS, job.id))
    except SaveError as error:
        if not error.report:
            raise
        report = error.report
        report.notices.append(str(error))
    # The server keeps each report, and the pages' whole text is most of its size.
    return replace(report, texts={})


def _listener(job: Job, settings: Settings, meter: Meter) -> Listener:
    def listen(event: Event) -> None:
        meter(event)
        if lines := job.narrator.tell(event):
            job.news.append(one_line(settings.redact(" ".join(text for _, text in lines))))

    return listen
