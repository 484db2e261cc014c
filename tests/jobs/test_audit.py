"""`footnoted audit`, after sources and reports have changed."""

import json
from pathlib import Path

import pytest
from loopback import Response
from standin import article

import footnoted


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
    ],
)
def test_an_edit_that_the_quotes_do_not_cover_fails(report, command, old, new):
    edit(report, old, new)
    status, out, _ = command("audit", report)
    assert status == 1 and "edited, no longer covered" in out


@pytest.mark.parametrize(
    ("old", "new"), [("The Rance tidal plant", "Rance"), ("1966", "**1966**"), ("Executive ", "")]
)
def test_a_harmless_edit_passes(report, command, old, new):
    edit(report, old, new)
    assert command("audit", report)[0] == 0


def test_a_brief_of_documents_can_be_audited(command):
    Path("notes.txt").write_text("The tidal plant [old] opened in 1966. Its *tidal* gates cost $5 <each>.")
    assert command("tidal", "--docs", "notes.txt")[0] == 0
    (path,) = Path("Results").glob("*.md")
    status, out, _ = command("audit", path)
    assert status == 0 and "opened in 1966.” (notes.txt)" in out
    Path("notes.txt").write_text("The tidal plant is shut.")
    assert [result.quote for result in footnoted.audit(path)] == ["gone", "gone"]


def test_a_missing_or_newer_evidence_file_is_named(report, command):
    edit(report.with_suffix(".json"), '"format": 1', '"format": 2')
    assert "newer footnoted" in command("audit", report)[2]
    report.with_suffix(".json").unlink()
    assert "evidence file is missing" in command("audit", report)[2]
