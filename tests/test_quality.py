"""The quality benchmarks, and the research that needs no model."""

import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import Response
from read_pages import read_markdown
from standin import fact_id, name_of

import footnoted
from benchmarks import deepresearch_bench, quality
from footnoted.evidence.dossier import Dossier
from footnoted.evidence.leads import leads, open_gaps
from footnoted.evidence.quoting import quote_fact
from footnoted.evidence.relevance import rank_facts
from footnoted.language.keywords import keyword_queries
from footnoted.language.words import words

GOLD = Path(quality.__file__).parent / "gold"
QUESTION = "In what year was the operator of the Varnholt Ferry founded?"
FERRY = {"Varnholt Ferry": "The Varnholt Ferry is operated by Kestrin Marine."}


def totals(capsys, *arguments):
    quality.main([*map(str, arguments), "--out", "out"])
    summary = capsys.readouterr().out.partition("\n\n")[2]
    return dict(line.rpartition(": ")[::2] for line in summary.splitlines())


def test_one_run_shows_the_verifier_on_and_off_and_the_judge_is_labelled(world, capsys):
    def write(prompt):
        id = fact_id(prompt, "operated by Kestrin")
        return f"The Varnholt Ferry is operated by Kestrin Marine {id}. Kestrin Marine has 977 ferries {id}."

    world.script.update(
        plan={"queries": ["Varnholt Ferry"]},
        write=write,
        plain=lambda prompt: "No." if "Claim: Kestrin" in prompt else "Yes.",
    )
    found = totals(capsys, "--model", "scripted", "--limit", 1, "--judge", "another")

    assert found["Verifier off: claims that fail the code checks"] == "1 of 2 (50%)"
    assert found["Verifier on: claims that fail the code checks"] == "0 of 1 (0%)"
    assert found["Verifier off: claims supported (model-judged)"] == "1 of 2 (50%)"
    assert found["Verifier on: claims supported (model-judged)"] == "1 of 1 (100%)"
    assert found["Verifier on: answer present (yes/no questions left out)"] == "0 of 1 (0%)"
    assert len(world.prompts("write")) == 1
    claims = [json.loads(line) for line in next(Path("out").glob("*/claims.jsonl")).read_text().splitlines()]
    assert [claim["verifier"] for claim in claims] == ["on", "off", "off"]
    assert claims[0]["quotes"] == ["Varnholt Ferry: It is operated by Kestrin Marine."]


def dossier_of(topic, texts):
    dossier = Dossier(topic, "2026-01-01")
    for title, text in texts.items():
        page = read_markdown(text, f"doc:{title}", title)
        dossier.add(page, [quote_fact(page.sentences, [at]) for at in range(len(page.sentences))])
    return dossier


def test_the_gold_set_runs_without_a_model_and_a_removed_hop_is_not_found(capsys):
    found = totals(capsys, "--offset", 5, "--limit", 2, "--drop-last-hop")

    assert found["All supporting paragraphs in the first 10 sources"] == "2 of 2 (100%)"
    assert found["Quotes verbatim"].endswith("(100%)")
    assert found["Citations resolved"].endswith("(100%)")
    dropped = json.loads(next(Path("out").glob("*/q06/dropped/result.jsonl")).read_text("utf-8"))
    assert not dropped["support"]
    assert not dropped["on"]["answer"]


def test_the_rule_checks_can_fail():
    assert not quality.is_verbatim("It opened in 1932.", "It opened in 1931.")
    markdown = 'A [[1]](#q1) B [[2]](#q1) C [[1]](#q3)\n\n1. Title\n   - <a id="q1"></a>“Quote”\n'
    assert quality.citations_resolved(markdown) == [True, False, False]
    assert not quality.has_answer(footnoted.Report("", "It is high [[35]](#q35)."), ["35"])


def test_an_interrupted_question_goes_on_and_a_finished_one_is_kept(world, capsys):
    world.fault = lambda kind, request: name_of(request) == "check" and Response(status=401)
    with pytest.raises(SystemExit, match="refused the key"):
        totals(capsys, "--model", "scripted", "--limit", 1)
    world.fault = lambda kind, request: None

    first = totals(capsys, "--model", "scripted", "--limit", 1)
    calls = len(world.prompts())

    assert len(world.prompts("plan")) == len(world.prompts("write")) == 1
    assert totals(capsys, "--model", "scripted", "--limit", 1) == first
    assert len(world.prompts()) == calls


def test_deepresearch_bench_gets_numbered_citations_with_plain_addresses(world):
    task = {"id": 7, "language": "zh", "prompt": "热泵 市场"}
    Path("prompts.jsonl").write_text(json.dumps(task) + "\n")
    arguments = ["prompts.jsonl", "--model", "scripted", "--out", "out"]

    deepresearch_bench.main(arguments)
    calls = len(world.prompts())
    deepresearch_bench.main(arguments)

    row = json.loads(Path("out/footnoted.jsonl").read_text("utf-8"))
    assert (row["id"], row["prompt"]) == (7, "热泵 市场")
    listed = set(re.findall(r"(?m)^\[(\d+)\] http://127", row["article"]))
    assert listed == set(re.findall(r"(?<=.)\[(\d+)\]", row["article"])) != set()
    assert "#q" not in row["article"]
    assert len(world.prompts()) == calls


@pytest.mark.parametrize("kind", ["heading", "first line", "name"])
def test_a_folder_gives_both_steps_of_an_answer_first_wherever_its_titles_are(kind):
    Path("docs").mkdir()
    for one in quality.read_lines(GOLD / "corpus.jsonl", ()):
        name, opening = {
            "heading": (f"{one['id']}.md", f"# {one['title']}\n\n"),
            "first line": (f"{one['id']}.txt", f"{one['title']}\n\n"),
            "name": (f"{one['title'].replace(' ', '_')}.txt", ""),
        }[kind]
        Path("docs", name).write_text(opening + one["text"])

    question = "On what material is the oldest map of the Fenwright Library drawn?"
    report = footnoted.research(question, docs="docs", model="none")

    assert "Its oldest is the Saltmarsh Chart" in " ".join(
        sentence.text for sentence in report.texts[report.sources[0].url]
    )
    assert "goatskin" in " ".join(sentence.text for sentence in report.texts[report.sources[1].url])


@pytest.mark.parametrize(
    ("topic", "query"),
    [
        (
            "Please write a detailed report on heat pumps in Norway, see https://x.example/a?b=1",
            "heat pumps Norway",
        ),
        ("Tell me about the census report", "census report"),
        ("Research funding in the US", "Research funding US"),
        ("请帮我整理下目前热泵的市场规模", "热泵 市场规模"),
        ("भारत में सौर ऊर्जा", "भारत में सौर ऊर्जा"),
        ("C++ or C#?", "C++ C#"),
    ],
)
def test_a_query_holds_the_subject_without_the_request(topic, query):
    assert keyword_queries(topic, [])[0] == query


@given(st.text(max_size=300))
def test_any_topic_gives_twelve_different_short_queries(topic):
    queries = keyword_queries(topic, [])

    assert len({tuple(sorted(words(query))) for query in queries}) >= 12
    assert all(len(query.split()) <= 16 for query in queries)


def test_leads_ask_for_what_is_open_and_owe_nothing_to_other_facts():
    alone = dossier_of(QUESTION, FERRY)
    mixed = dossier_of(QUESTION, FERRY | {"Memo": "Project Heron founded the Varnholt Ferry that year."})

    assert leads(alone, list(alone.facts.values())) == ["Kestrin Marine year founded"]
    assert leads(mixed, [mixed.facts["F1"]]) == ["Kestrin Marine year founded"]


def test_ranking_keeps_every_fact_spreads_over_sources_and_puts_repeats_last():
    repeated = "Heat pumps warm most houses in the far north."
    long = " ".join(f"Heat pumps were sold in {n} shops last winter." for n in range(20, 40))
    texts = {"A": long, "B": repeated, "C": f"{repeated} Boilers are rarer there than in any other region."}
    dossier = dossier_of("heat pumps", texts)
    facts = random.Random(1).sample(list(dossier.facts.values()), len(dossier.facts))

    ranked = rank_facts(dossier, facts)

    assert sorted(fact.id for fact in ranked) == sorted(dossier.facts)
    assert repeated in [fact.quote for fact in ranked[:3]]
    assert [fact.quote for fact in ranked[:-1]].count(repeated) == 1


def test_a_gap_is_named_only_while_a_step_is_missing():
    unrelated = {"Parish": "The parish was founded in the year 1711."}
    second = {"Kestrin Marine": "Kestrin Marine, a ferry operator, was founded in 1962."}

    assert "year, founded" in str(open_gaps(dossier_of(QUESTION, FERRY | unrelated))[0])
    assert open_gaps(dossier_of(QUESTION, FERRY | second)) == []
    assert list(map(str, open_gaps(dossier_of(QUESTION, second)))) == ["No quote mentions Varnholt Ferry."]


def test_a_page_that_was_off_topic_is_read_again_when_a_name_leads_to_it(capsys):
    found = totals(capsys, "--limit", 1)

    assert found["All supporting paragraphs in the first 10 sources"] == "1 of 1 (100%)"
