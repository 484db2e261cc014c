"""The inside of a worker process: jobs in, answers out, and what a slow reader can tell its parent."""

import faulthandler
import gc
import os
import pickle
import queue
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

IDLE_SECONDS = 120
# The parent holds a job to its processor time. This many times as long on the clock, the worker ends itself.
PATIENCE = 10

_parent: IO[bytes] | None = None
_job_seconds = 0.0


@dataclass
class Started:
    pid: int


@dataclass
class Progress:
    done: int
    total: int
    activity: str
    seconds: float = 0  # What the next step may take, where that is more than the job's limit.


@dataclass
class MoreMemory:
    size: int


@dataclass
class Answer:
    value: object = None
    error: Exception | None = None


def report_progress(done: int, total: int, activity: str, seconds: float = 0) -> None:
    """For slow work such as OCR. The user sees it, and the job's time limit starts again."""
    global _job_seconds
    if _parent:
        _job_seconds = max(_job_seconds, seconds)
        _start_clock()
        _send(Progress(done, total, activity, seconds))


def ask_for_memory(size: int) -> None:
    """Raise this job's memory limit by so many bytes, before loading something large such as a model."""
    _send(MoreMemory(size))


def serve() -> None:
    global _parent, _job_seconds
    # Ctrl-C reaches the parent too, which stops us. Dying of it here would look like a broken file.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(20_000)  # A page's tree is many objects that live until it is read.
    # What a library prints must not land among the answers.
    _parent = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    jobs: queue.SimpleQueue[tuple[Callable[[], object], float]] = queue.SimpleQueue()
    source = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def receive() -> None:
        """The pipe closes however the parent ends, and then we end too, even in the middle of a job."""
        try:
            while True:
                jobs.put(pickle.load(source))
        finally:
            os._exit(0)

    threading.Thread(target=receive, daemon=True).start()
    _send(Started(os.getpid()))
    with suppress(queue.Empty):
        while True:
            job, _job_seconds = jobs.get(timeout=IDLE_SECONDS)
            _start_clock()
            _send(_answer(job))
            faulthandler.cancel_dump_traceback_later()
    os._exit(0)


def _answer(job: Callable[[], object]) -> Answer:
    try:
        return Answer(job())
    except Exception as error:  # It is raised again in the parent.
        return Answer(error=error)


def _start_clock() -> None:
    """This timer works even while a library holds the interpreter."""
    faulthandler.dump_traceback_later(PATIENCE * _job_seconds, exit=True)


def _send(message: object) -> None:
    if _parent:
        pickle.dump(message, _parent)
        _parent.flush()
