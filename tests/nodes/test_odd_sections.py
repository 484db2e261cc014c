"""Odd layouts and odd replies of a section's writer lose nothing in silence."""

import re

import pytest
from standin import article

import footnoted

OPENED, PEAK = "The Rance tidal plant opened in 1966", "Its turbines deliver 240 MW at peak"


@pytest.fixture
def written(world):
    """The report with these sections. The writer of “Wear” gives the reply."""
    world.pages = {"/rance": article("Rance", f"{OPENED}.", f"{PEAK}.")}

    def written(reply=f"{OPENED} [F1].", titles=("Answer", "Wear", "Money")):
        sections = [{"title": title, "brief": f"Brief {n}.", "words": 400} for n, title in enumerate(titles)]
        world.script |= {
            "decision": {"action": "finalize", "sections": sections},
            "write": lambda prompt: reply if "“Wear”" in prompt else f"{OPENED} [F1].",
        }
        return footnoted.research("Is tidal power worth it?", loops=0)

    return written


@pytest.mark.parametrize("odd", ["wear", "# Wear", "#", ""])
def test_a_repeated_or_empty_title_loses_no_brief(written, world, odd):
    report = written(titles=["Answer", "Wear", odd, "Money"])
    assert re.findall(r"(?m)^## (.*)", report.markdown_report)[:3] == ["Answer", "Wear", "Money"]
    assert any("## Wear\nBrief 1. Brief 2. About 800 words." in prompt for prompt in world.prompts("write"))


@pytest.mark.parametrize(
    "reply",
    [
        f"{OPENED} [F1].\n\n### Money\n\n{PEAK} [F2].",
        f"{PEAK} [F2].\n\n## Wear\n\n{OPENED} [F1].",
        f"{OPENED} [F1].\n\n```sh\n# Money\nls\n```\n\n{PEAK} [F2].",
    ],
)
def test_a_line_that_reads_like_a_title_cuts_nothing_off(written, reply):
    report = written(reply)
    assert f"{PEAK}." in [claim.text for claim in report.claims] and not report.notices


def test_a_section_that_its_writer_left_out_is_noted(written):
    report = written(f"## Answer\n\n{PEAK} [F2].\n\n## Money\n\n{PEAK} [F2].")
    assert report.notices == ["The model left out a section that it was asked to write."]
