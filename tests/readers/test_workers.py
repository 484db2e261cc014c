import os
import signal
import subprocess
import sys
import time
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

import footnoted
from footnoted.errors import StoppedError, UnreadableError
from footnoted.readers import worker_process, workers
from footnoted.readers.reading import read_bytes
from footnoted.readers.workers import Limits, Watcher
from footnoted.system import threads

LIMITS = Limits(20, 200_000_000)
ENDLESS = partial(sum, range(10**15))
ENVIRONMENT = {"PYTHONPATH": str(Path(footnoted.__file__).parents[1])}


def pdf(*objects):
    """One page, which draws object 5 and has object 4 as its content."""
    start = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 600 800]>>",
        b"<</Type/Page/Parent 2 0 R/Resources<</XObject<</X 5 0 R>>>>/Contents 4 0 R>>",
    ]
    numbered = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate([*start, *objects], 1))
    return b"%PDF-1.4\n" + numbered + b"trailer<</Root 1 0 R>>\n%%EOF"


def stream(content, head=b""):
    return b"<<%s/Length %d>>stream\n%s\nendstream" % (head, len(content), content)


def forms_that_draw_each_other():
    head = b"/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>"
    return pdf(stream(b"/X Do"), *(stream(b"/X Do " * 10, head % (n + 1)) for n in range(5, 15)))


def bomb_that_cannot_be_measured():
    """Like an encrypted stream, one in hexadecimal shows its size only once the library unpacks it."""
    packer = zlib.compressobj(1)
    packed = packer.compress(b" " * 1_000_000) + packer.flush(zlib.Z_FULL_FLUSH)
    more = packer.compress(b" " * 1_000_000) + packer.flush(zlib.Z_FULL_FLUSH)
    content = zlib.compress(packed + more * 1000).hex().encode()
    return pdf(stream(content, b"/Filter[/AHx/Fl/Fl]"))


@pytest.mark.parametrize("make", [forms_that_draw_each_other, bomb_that_cannot_be_measured])
def test_a_hostile_pdf_costs_only_itself(make):
    with pytest.raises(UnreadableError, match=r"too (large|slow)"):
        read_bytes(make(), "https://example.org/a.pdf")
    assert read_bytes(b"The tide.", "file:///a.txt").text == "The tide."


def test_a_job_is_held_to_its_time():
    with pytest.raises(UnreadableError, match="too slow"):
        workers.run(ENDLESS, Limits(0.2, LIMITS.memory))


def test_a_crash_is_a_reason():
    with pytest.raises(UnreadableError, match="crashed"):
        workers.run(partial(os._exit, 1), LIMITS)


def test_a_worker_that_ended_while_idle_is_replaced():
    os.kill(pid := workers.run(os.getpid, LIMITS), signal.SIGTERM)
    assert workers.run(os.getpid, LIMITS) != pid


def test_a_job_outlasts_any_number_of_workers_that_ended_while_idle():
    workers.rest()
    threads.parallel(lambda _: workers.run(partial(time.sleep, 0.3), LIMITS, at_once=3), range(3))
    idle = [
        child for child in psutil.Process().children() if "footnoted.readers" in " ".join(child.cmdline())
    ]
    assert len(idle) >= 2
    for worker in idle:
        worker.terminate()
    psutil.wait_procs(idle, timeout=5)
    assert workers.run(partial(abs, -1), LIMITS, at_once=3) == 1


def test_a_worker_is_used_again_and_sees_no_keys(monkeypatch):
    workers.rest()
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    assert workers.run(partial(os.getenv, "OPENAI_API_KEY"), LIMITS) is None
    assert workers.run(partial(print, "Noise."), LIMITS) is None
    assert len({workers.run(os.getpid, LIMITS) for _ in range(5)}) == 1


def test_a_slow_reader_can_tell_its_progress():
    told = []
    workers.run(
        partial(worker_process.report_progress, 1, 2, "Scanning"), LIMITS, Watcher(progress=told.append)
    )
    assert told == [worker_process.Progress(1, 2, "Scanning")]


def test_a_stuck_job_holds_up_no_other_and_can_be_stopped():
    workers.rest()
    pid, others = workers.run(os.getpid, LIMITS), []

    def check():
        if others:
            raise StoppedError

    stuck = threads.start(lambda: workers.run(partial(time.sleep, 100), LIMITS, Watcher(check)))
    time.sleep(0.2)
    others.append(workers.run(os.getpid, LIMITS))
    with pytest.raises(StoppedError):
        threads.finish(stuck)
    assert psutil.pid_exists(pid) == (others == [pid])


@pytest.mark.skipif(os.name == "nt", reason="It needs POSIX signals.")
@pytest.mark.parametrize("way", ["SIGINT", "SIGKILL"])
def test_a_busy_worker_ends_with_a_script_that_has_no_main_guard(way):
    Path("script.py").write_text("""
import functools, os, time
from footnoted.readers import workers
limits = workers.Limits(100, 200_000_000)
pid = workers.run(os.getpid, limits)
calls = []
def check():
    calls.append(1)
    if len(calls) == 5:
        print(pid, flush=True)
workers.run(functools.partial(time.sleep, 30), limits, workers.Watcher(check))
""")
    with subprocess.Popen(
        [sys.executable, "script.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | ENVIRONMENT,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as script:
        worker = psutil.Process(int(script.stdout.readline()))
        script.send_signal(getattr(signal, way))
    deadline = time.monotonic() + 20
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)


def test_a_very_long_search_result_keeps_what_bears_on_the_question(world):
    filler = "".join(f"Matter {n} was put off until the spring.\n\n" for n in range(6000))
    world.pages = {"/manual.txt": f"{filler}{filler}The tidal turbine makes 240 MW of power.\n\n"}
    report = footnoted.research("tidal turbine power", model="none", loops=0)
    assert report.facts[0].quote == "The tidal turbine makes 240 MW of power."
    assert "furthest from the question" in report.sources[0].omissions[0]
