"""Waits and the reading of documents, as progress shows them."""

import io
import subprocess
import sys
from pathlib import Path

import pytest
from rich.console import Console
from terminal import ROOT

from footnoted.cli.chat_screen import Screen, TodoList
from footnoted.cli.progress import Progress
from footnoted.cli.status import StatusLine
from footnoted.events import Indexing, Waiting
from footnoted.listeners.narrator import Narrator
from footnoted.settings import Settings


@pytest.mark.parametrize("listener", [lambda: Progress(Settings()), lambda: TodoList(Screen(), Settings())])
def test_a_log_gets_few_lines_for_many_waits_and_documents(capsys, listener):
    with listener() as listen:
        for done in range(1001):
            listen(Indexing(done, 1000))
            listen(Waiting(11.2, "the model's rate limit"))
    shown = "".join(capsys.readouterr())

    assert shown.count("Waiting 12 s: the model's rate limit") == 1
    assert "Reading documents: 1,000 of 1,000" in shown and len(shown.splitlines()) == 6


def test_a_log_still_hears_of_slow_documents(monkeypatch):
    narrator, lines = Narrator(), []
    for done in range(11):
        monkeypatch.setattr("time.monotonic", lambda seconds=6 * done: seconds)
        lines += [text.split()[2] for _, text in narrator.tell(Indexing(done, 11))]
    assert lines == ["0", "2", "4", "6", "8", "10"]


def test_a_terminal_gets_a_bar_and_a_countdown():
    console, narrator = Console(file=io.StringIO(), width=60, no_color=True), Narrator()
    for event in (Indexing(5, 10), Indexing(10, 10), Waiting(600, "[b]limit")):
        narrator.tell(event)
        console.print(StatusLine(narrator, Settings(), console))
    bar, after, wait = console.file.getvalue().splitlines()

    assert bar.strip() == "Reading documents: 5 of 10 " + "━" * 15
    assert "Starting" in after and "s: [b]limit" in wait


@pytest.mark.parametrize(
    ("words", "heading"),
    [
        ("tides", "Researching: tides"),
        ("verify a.md", "Verifying: a.md"),
        ("table a.csv", "Filling: a.csv"),
        ("resume", "Resuming: the latest unfinished run"),
        ("batch a.txt", "Researching: the topics in a.txt"),
        ("chat", "footnoted chat"),
        ("audit a.md", "Auditing: a.md"),
        ("check", "Checking: your set-up"),
    ],
)
def test_the_first_line_shows_before_the_heavy_imports(world, words, heading):
    arguments = [sys.executable, "-X", "importtime", ROOT / "main.py", *words.split()]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(arguments, **streams, encoding="utf-8") as run:
        log = ""
        while heading not in log and (line := run.stdout.readline()):
            log += line
        run.kill()

    assert heading in log
    assert not any(f" {name}\n" in log for name in ("pydantic", "rich", "pocketflow", "httpx2"))


def test_a_tables_first_line_shows_once(world, command):
    Path("a.csv").write_text("Port,Cases counted?\nLeith,\n")
    assert command("table", "a.csv")[2].count("Filling") == 1
