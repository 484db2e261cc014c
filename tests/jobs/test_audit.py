"""`footnoted audit`, after sources and reports have changed."""

import json
from pathlib import Path

import pytest
from loopback import Response
from standin import article

import footnoted
from footnoted.files import FORMAT


@pytest.fixture
def report(world):
    world.pages = {
        "/rance": article("Rance", "The Rance tidal plant opened in 1966. It is older than Sihwa."),
        "/sihwa": article("Sihwa", "The Sihwa station in Korea delivers 254 MW."),
    }
    world.script["write"] = (
        "## Executive Summary\n\nThe Rance tidal plant opened in 1966 [F1]. Rance is older than Sihwa [F2].\n\n"
        "| Plant | Output |\n|---|---|\n| Sihwa | 254 MW [F3] |"
    )
    path = Path(footnoted.research("tidal power", out="Results").files[0])
    world.model.requests.clear()
    return path


def edit(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


def test_an_untouched_report_passes_without_a_model_even_saved_on_windows(report, command, world):
    report.write_bytes(report.read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
    status, out, _ = command("audit", report)
    assert status == 0 and out.count("quote still there") == 3 and not world.prompts()


def test_a_quote_that_has_gone_is_told_from_a_source_that_is_down(report, command, world):
    world.pages["/rance"] = article("Rance", "The Rance tidal plant opened in 1967. It is older than Sihwa.")
    world.pages["/sihwa"] = Response(status=404)
    status, out, _ = command("audit", report, "--json")
    assert status == 1 and [claim["quote"] for claim in json.loads(out)["claims"]] == [
        "gone",
        "present",
        "unreachable",
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("opened in 1966", "opened in 1956"),
        ("opened in 1966", "never opened in 1966"),
        ("opened in 1966", "closed in 1966"),
        ("Rance is older than Sihwa", "Sihwa is older than Rance"),
        ("| 254 MW", "| 354 MW"),
        ("| Sihwa |", "| Rance |"),
        ("(#q1).", "(#q1). Tides are free."),
        ("[[1]](#q1)", "[[2]](#q3)"),
        ("[[1]](#q1)", "[[2]](#q1)"),
        ("“The Sihwa station in Korea delivers 254", "“The Sihwa station in Korea delivers 354"),
        ("/sihwa#", "/elsewhere#"),
        ("/sihwa#", "/rance#"),
        ("The Rance tidal plant", "Rance"),
        ("plant opened", "plant should have opened"),
        ("opened in 1966", "~~opened~~ in 1966"),
        ("Rance is older than Sihwa [[1]](#q2).", ""),
        ("\n---\n", "\n## Finding\n\nTides are free.\n\n---\n"),
        ("(#q2).", "(#q2).\n\nSource: tides are free"),
        ("## Executive Summary", "## Turbines kill salmon"),
        ("0 removed", "9 removed"),
    ],
)
def test_any_other_edit_fails(report, command, old, new):
    edit(report, old, new)
    status, out, _ = command("audit", report)
    assert status == 1 and "edited, no longer covered" in out


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1966", "**1966**"),
        ("## Executive", "### Executive"),
        ("tidal plant", "tidal\nplant"),
        ("(#q1). ", "(#q1).\n\n"),
        ("“The Sihwa", '"The Sihwa'),
    ],
)
def test_a_change_of_formatting_passes(report, command, old, new):
    edit(report, old, new)
    assert command("audit", report)[0] == 0


@pytest.mark.parametrize(
    ("paragraphs", "ok"),
    [
        (["It is false that The Sihwa station in Korea delivers 254 MW."], False),
        (["The Sihwa station in Korea delivers 254 MW. That figure was wrong."], False),
        (["The following is a myth.", "The Sihwa station in Korea delivers 254 MW."], False),
        (
            [
                "This article has been retracted.",
                "Tides rise.",
                "The Sihwa station in Korea delivers 254 MW.",
            ],
            False,
        ),
        (["The Sihwa station in Korea delivers 254 MW.", "Visitors are welcome on Sundays."], True),
    ],
)
def test_a_source_that_takes_its_words_back_fails(report, world, paragraphs, ok):
    world.pages["/sihwa"] = article("Sihwa", *paragraphs)
    assert [result.ok for result in footnoted.audit(report)] == [True, True, ok]


def test_a_brief_of_documents_can_be_audited(command):
    Path("notes.txt").write_text("The tidal plant [old] opened in 1966. Its *tidal* gates cost $5 <each>.")
    assert command("tidal", "--docs", "notes.txt")[0] == 0
    (path,) = Path("Results").glob("*.md")
    status, out, _ = command("audit", path)
    assert status == 0 and "opened in 1966." in out and "” (notes.txt)" in out
    Path("notes.txt").write_text("The tidal plant is shut.")
    assert [result.quote for result in footnoted.audit(path)] == ["gone"]


def test_a_missing_or_newer_evidence_file_is_named(report, command):
    edit(report.with_suffix(".json"), f'"format": {FORMAT}', f'"format": {FORMAT + 1}')
    assert "newer footnoted" in command("audit", report)[2]
    report.with_suffix(".json").unlink()
    assert "evidence file is missing" in command("audit", report)[2]
