"""A model that we do not know by name, which may be too weak to judge."""

import threading

import pytest
from standin import article

import footnoted

COPIED = "The Rance tidal plant opened in 1966 [F1]."
TURNED = "Its turbines fail to deliver 240 MW at peak [F2]."
REWORDED = "Commercial generation commenced during 1966 [F1]."


@pytest.fixture(autouse=True)
def one_page(world):
    sentences = "The Rance tidal plant opened in 1966.", "Its turbines deliver 240 MW at peak."
    world.pages = {"/rance": article("Rance", *sentences)}
    world.script["plan"] = {"queries": ["rance tidal plant"], "narrow": True}


@pytest.fixture
def passes_anything(world):
    world.script["vetting"] = world.check


def delivered(world, *claims, model="tiny", **options):
    world.script["write"] = f"<markdown>\n{' '.join(claims)}\n</markdown>"
    report = footnoted.research("When was the Rance tidal plant closed?", model=model, loops=0, **options)
    return report, [claim.text for claim in report.claims if claim.status != "quote"]


def verdicts(world):
    link = f"([source]({world.url('/rance')}))"
    text = (
        f"The Rance tidal plant opened in 1966 {link}.\n\nIts turbines never deliver 240 MW at peak {link}."
    )
    return [claim.verdict for claim in footnoted.verify(text.encode(), name="note.md", model="tiny").claims]


@pytest.mark.parametrize("context", [4096, 128_000])
def test_a_judge_that_passes_anything_leaves_only_the_sources_own_sentences(world, passes_anything, context):
    report, claims = delivered(world, "The plant closed in 1966 [F1].", COPIED, TURNED, context=context)
    assert claims == ["The Rance tidal plant opened in 1966."] and len(report.removed) == 2
    assert "passed a test claim that was false" in report.markdown_report
    assert "No answer is established" in report.markdown_report and not world.prompts("rewrite")


def test_a_capable_judge_is_tested_once_beside_its_first_check_and_keeps_its_rewordings(world):
    together = threading.Barrier(2, timeout=10)

    def meeting(reply):
        def answer(prompt):
            if not world.prompts("rewrite"):
                together.wait()
            return reply(prompt)

        return answer

    world.script |= {"check": meeting(world.check), "vetting": meeting(world.vetting)}
    world.script["rewrite"] = "[C1] At peak, the turbines deliver 240 MW [F2]."
    report, claims = delivered(world, COPIED, REWORDED, "Rance has 99 turbines [F2].")
    assert "Commercial generation commenced during 1966." in claims and not report.notices
    assert len(world.prompts("check")) > 1 and len(world.prompts("vetting")) == 1


@pytest.mark.parametrize(
    ("models", "is_tested"),
    [
        ({"model": "gpt-6-luna", "context": 4096}, False),
        ({"model": "anthropic/claude-sonnet-4.5"}, False),
        ({"model": "us.anthropic.claude-sonnet-4-5-v1:0"}, False),
        ({"model": "models/gemini-2.5-flash"}, False),
        ({"model": "tiny", "writer_model": "gpt-4.1"}, False),
        ({"model": "gpt-6-luna", "writer_model": "tiny"}, True),
        ({"model": "openai/gpt-oss", "context": 128_000}, True),
        ({"model": "EleutherAI/gpt-neo-125m"}, True),
        ({"model": "claude-distilled:1.5b"}, True),
    ],
)
def test_every_judge_is_tested_but_a_closed_model_that_we_know_by_name(world, models, is_tested):
    assert len(delivered(world, COPIED, **models)[1]) == 1
    assert len(world.prompts("vetting")) == is_tested


def test_verify_neither_supports_nor_accuses_on_such_a_judges_word(world, passes_anything):
    assert verdicts(world) == ["supported", "unsure"]


def test_a_judge_that_gives_no_answer_to_the_test_has_not_passed_it(world):
    world.script["vetting"] = "I like museums."
    assert verdicts(world) == ["unsure", "unsure"]


def test_a_cell_does_not_stand_on_such_a_judges_word(world, passes_anything):
    world.script["cells"] = {"cells": [{"question": 1, "value": "Yes", "facts": [1]}]}
    cell = footnoted.table(["Rance"], ["Tidal plant?"], model="tiny").rows[0].cells["Tidal plant?"]
    assert cell.status == "not established" and "test claim" in cell.detail


@pytest.mark.parametrize("requests", [1, 32])
def test_one_test_serves_all_the_rows_of_a_table(world, requests):
    world.script["cells"] = {"cells": [{"question": 1, "value": "tidal", "facts": [1]}]}
    rows = ["Rance", "Tidal plant", "Plant of 1966"]
    table = footnoted.table(rows, ["Tidal plant?"], model="tiny", max_requests=requests)
    assert [row.cells["Tidal plant?"].status for row in table.rows] == ["checked"] * 3
    assert len(world.prompts("vetting")) == 1
