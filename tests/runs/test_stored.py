"""What users stored with earlier releases opens whole, and nothing in it is paid for again."""

import json
import shutil
from pathlib import Path

import pytest

import footnoted
from footnoted.events import PageRead, Searched

STORED = Path(__file__).parents[1] / "stored" / "format-1"


@pytest.fixture
def stored(world, monkeypatch):
    """A copy of a stored folder. Its old server is gone, so only today's sites may be fetched from."""
    monkeypatch.setenv("FOOTNOTED_ALLOW_HOST", ",".join(site.url for site in world.sites))
    return lambda name: shutil.copytree(STORED / name, Path(name))


def test_a_report_opens_exports_and_takes_a_follow_up(stored, command, world):
    (path,) = stored("report").glob("*.md")
    saved, report = json.loads(path.with_suffix(".json").read_text("utf-8")), footnoted.load_report(path)
    assert report.markdown_report == saved["report"] and not report.cut_short and not report.is_edited
    for name in ("claims", "facts", "sources"):
        assert all(
            old.items() <= vars(new).items()
            for old, new in zip(saved[name], getattr(report, name), strict=True)
        )
    assert command("export", path, "--format", "html,docx")[0] == 0
    assert footnoted.follow_up(report, "shorter").claims and not world.queries


def test_a_report_passes_its_audit(stored, world):
    (path,) = stored("report").glob("*.md")
    origin = "/".join(footnoted.load_report(path).sources[0].url.split("/")[:3])
    for file in (path, path.with_suffix(".json")):
        file.write_text(file.read_text("utf-8").replace(origin, world.url("")), "utf-8")
    assert [(result.quote, result.ok) for result in footnoted.audit(path)] == [("present", True)] * 6


@pytest.mark.parametrize(
    ("node", "plans", "searches"),
    [("approver", 1, 6), ("planner", 1, 3), ("researcher", 0, 0), ("synthesizer", 1, 3), ("verifier", 0, 0)],
)
def test_a_stopped_run_repeats_no_search_page_or_round(stored, world, node, plans, searches):
    world.script["decision"] = {"action": "research", "gaps": ["Who owns it?"]}
    events = []
    report = footnoted.resume(out=stored(f"stopped-in-{node}"), on_event=events.append, pages=1)

    assert (len(world.prompts("plan")), len(world.queries), len(report.rounds)) == (plans, searches, 2)
    assert sum(isinstance(event, Searched | PageRead) for event in events) == 2 * searches
    assert len(report.sources) == 6 and {claim.status for claim in report.claims} == {"checked"}
    assert json.loads(Path(report.files[1]).read_text("utf-8"))["format"] == 2


def test_a_run_without_an_outline_keeps_the_six_sections(stored, world):
    world.script["plan"] = {"queries": ["a b", "c d", "e f"], "outline": "comparison"}
    answers = iter(["again", ""])
    footnoted.resume(out=stored("stopped-in-approver"), approve=lambda plan: next(answers))
    assert "## Executive Summary" in world.prompts("write")[0]


def test_a_conversation_goes_on_with_its_evidence(stored, command, world, monkeypatch):
    Path("typed").write_text("/cost\nas a table\n\n")
    with Path("typed").open() as typed:
        monkeypatch.setattr("sys.stdin", typed)
        status, shown, _ = command("chat", "--resume", "--out", stored("conversation"))
    assert status == 0 and "2 turns" in shown and "The survey of Tidal power" in shown and not world.queries


@pytest.mark.parametrize("options", [{}, {"outline": "report"}])
def test_a_finished_batch_is_not_paid_for_again(stored, world, options):
    results = footnoted.research_batch(["Tidal power", "Heat pumps"], out=stored("batch"), loops=0, **options)
    assert [result.status for result in results] == ["done", "done"] and not world.prompts()
    assert all(Path(result.file).parent.samefile("batch") for result in results)
