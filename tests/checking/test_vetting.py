"""A model in a small window, which may be too weak to judge."""

import pytest
from standin import article, lines

import footnoted
from footnoted.checking.vetting import TEST_CLAIMS

COPIED = "The Rance tidal plant opened in 1966 [F1]."
TURNED = "Its turbines fail to deliver 240 MW at peak [F2]."
REWORDED = "Commercial generation commenced during 1966 [F1]."
UNLIKELY = [
    "Peak turbines deliver.",
    "The plant closed in 1966 [F1].",
    "The plant is loved by all who visit.",
    "Dolphins avoid the whole estuary [F1].",
    "Its turbines never deliver 240 MW at peak [F2].",
]


@pytest.fixture(autouse=True)
def one_page(world):
    sentences = "The Rance tidal plant opened in 1966.", "Its turbines deliver 240 MW at peak."
    world.pages = {"/rance": article("Rance", *sentences)}
    world.script["plan"] = {"queries": ["rance tidal plant"], "narrow": True}


def delivered(world, *claims, context=4096):
    world.script["write"] = f"<markdown>\n{' '.join(claims)}\n</markdown>"
    report = footnoted.research("When was the Rance tidal plant closed?", context=context, loops=0)
    return report, [claim.text for claim in report.claims if claim.status != "quote"]


def was_tested(world):
    return any(TEST_CLAIMS[0][0] in prompt for prompt in world.prompts("check"))


@pytest.mark.parametrize("unlikely", UNLIKELY)
def test_a_judge_that_passes_anything_leaves_only_the_sources_own_sentences(world, unlikely):
    report, claims = delivered(world, unlikely, COPIED, TURNED)
    assert claims == ["The Rance tidal plant opened in 1966."] and len(report.removed) == 2
    assert "passed a test claim that was false" in report.markdown_report
    assert "No answer is established" in report.markdown_report and not world.prompts("rewrite")


def test_a_judge_that_first_shows_itself_in_the_revision_loses_its_earlier_verdicts(world):
    world.script["rewrite"] = "[C1] Dolphins avoid the whole estuary [F1]."
    _, claims = delivered(world, COPIED, TURNED, "Rance has 99 turbines [F2].")
    assert world.prompts("rewrite") and claims == ["The Rance tidal plant opened in 1966."]


def test_a_capable_judge_in_a_small_window_keeps_its_rewordings(world):
    false = [claim for claim, _, is_true in TEST_CLAIMS if not is_true]
    world.script["check"] = lambda prompt: {
        "verdicts": [{"claim": n, "supported": text not in false} for n, text in lines(prompt, "C")]
    }
    report, claims = delivered(world, COPIED, REWORDED)
    assert (
        was_tested(world) and "Commercial generation commenced during 1966." in claims and not report.notices
    )


@pytest.mark.parametrize(("claim", "context"), [(COPIED, 4096), (REWORDED, 64_000)])
def test_the_test_costs_no_call_without_cause_or_in_a_large_window(world, claim, context):
    assert len(delivered(world, claim, context=context)[1]) == 1 and not was_tested(world)


def test_verify_neither_supports_nor_accuses_on_such_a_judges_word(world):
    link = f"([source]({world.url('/rance')}))"
    text = (
        f"The Rance tidal plant opened in 1966 {link}.\n\nIts turbines never deliver 240 MW at peak {link}."
    )
    result = footnoted.verify(text.encode(), name="note.md", context=4096)
    assert [claim.verdict for claim in result.claims] == ["supported", "unsure"]


def test_verify_takes_back_what_a_judge_passed_before_its_second_look_gave_it_away(world):
    filler = [f"The estuary had dolphins in survey {n}, as the wardens wrote." for n in range(60)]
    world.pages["/rance"] = article("Rance", "Its turbines deliver 240 MW at peak.", *filler)
    looks = []

    def check(prompt):
        looks.append(prompt)
        if len(looks) > 1:
            return world.check(prompt)
        inferred = {"claim": 1, "supported": True, "kind": "inference"}
        return {"verdicts": [inferred, {"claim": 2, "supported": False}]}

    world.script["check"] = check
    link = f"([source]({world.url('/rance')}))"
    text = f"At peak its turbines deliver 240 MW {link}.\n\nDolphins never avoid the estuary {link}."
    result = footnoted.verify(text.encode(), name="note.md", context=4096)
    assert was_tested(world) and [claim.verdict for claim in result.claims] == ["unsure", "unsure"]


@pytest.mark.parametrize(("value", "status"), [("Yes", "not established"), ("tidal", "checked")])
def test_a_cell_in_none_of_its_quotes_words_does_not_stand_on_such_a_judges_word(world, value, status):
    world.script["cells"] = {"cells": [{"question": 1, "value": value, "facts": [1]}]}
    cell = footnoted.table(["Rance"], ["Tidal plant?"], context=4096).rows[0].cells["Tidal plant?"]
    assert cell.status == status and ("test claim" in cell.detail) == (value == "Yes")
