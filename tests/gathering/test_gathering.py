"""The gathering engine as a plain function: no node, flow or folder."""

from contextlib import closing

import pytest
from standin import article, lines

import footnoted
from footnoted.errors import SearchError, UnreadableError
from footnoted.evidence.dossier import Task
from footnoted.evidence.records import Hit, Page, Sentence
from footnoted.gathering.engine import gather
from footnoted.gathering.keyword_picker import KeywordPicker
from footnoted.gathering.planning import with_parts
from footnoted.gathering.records import Background, Effort
from footnoted.runs.run import Run

TOPIC = Background("tidal power in France")
TEXTS = {
    "rance": "Tidal power in France began at Rance in 1966.",
    "weather": "The hills were wet that spring.",
    "football": "The match ended in a draw.",
    "german": "Das Gezeitenkraftwerk wurde im Jahr 1966 mit der Hilfe von Ingenieuren gebaut.",
    "cost": "Tidal power in France costs 12 cents a unit.",
}


class Shelf:
    """Sources held in memory. `results` gives the names that each query finds."""

    uses_web = True

    def __init__(self, results, private=()):
        self.results, self.private, self.queries = results, private, []

    def searches(self, query, limit, quick):
        def search():
            self.queries.append(query)
            if query not in self.results:
                raise SearchError("blocked")
            return [
                Hit(f"https://{name}.example/", private=name in self.private) for name in self.results[query]
            ]

        return [search]

    def read(self, hit):
        name = hit.url[8:].partition(".")[0]
        if name not in TEXTS:
            raise UnreadableError("HTTP 404")
        return Page(hit.url, name, [Sentence(TEXTS[name])], private=hit.private)

    def is_indexed(self, url):
        return False

    def snippet(self, hit):
        raise UnreadableError("empty")


@pytest.fixture
def picker(world):
    with closing(Run(footnoted.load_settings())) as run:
        yield run.picker


def shown(world):
    return [[text for _, text in lines(prompt)] for prompt in world.prompts("facts")]


def test_it_gives_facts_and_what_could_not_be_read():
    shelf = Shelf({"tides": ["lost", "weather", "rance"]})
    found = gather(Task("tides"), shelf, KeywordPicker(), TOPIC, Effort(pages=2))
    assert [fact.quote for fact in found.facts] == [TEXTS["rance"]]
    assert [(failure.subject, failure.reason) for failure in found.failures] == [
        ("https://lost.example/", "HTTP 404")
    ]
    assert gather(Task("other"), shelf, KeywordPicker(), TOPIC, Effort()).error == "blocked"


def test_pages_share_a_call_and_one_without_promise_gets_none(world, picker):
    found = gather(Task("tidal power"), Shelf({"tidal power": list(TEXTS)}), picker, TOPIC, Effort())
    assert shown(world) == [[TEXTS[name] for name in ("rance", "weather", "german", "cost")]]
    assert "football" not in [reading.page.title for reading in found.readings]


def test_private_and_web_pages_never_share_a_call_or_a_fact(world, picker):
    world.script["facts"] = {"facts": [{"sentences": [1, 2]}]}
    shelf = Shelf({"tidal power": ["rance", "weather", "cost"]}, private=["weather"])
    found = gather(Task("tidal power"), shelf, picker, TOPIC, Effort())
    assert sorted(shown(world)) == [[TEXTS["weather"]], [TEXTS["rance"], TEXTS["cost"]]]
    assert [fact.quote for fact in found.facts] == [TEXTS["rance"], TEXTS["cost"], TEXTS["weather"]]


def test_a_pick_across_sections_becomes_a_fact_for_each(world):
    sections = {"Rance": "The tidal plant opened in 1966.", "Sihwa": "The tidal plant opened in 2011."}
    world.pages = {
        "/a": article("Plants", *(f"</p><h2>{name}</h2><p>{text}" for name, text in sections.items()))
    }
    world.script["facts"] = {"facts": [{"sentences": [1, 2]}]}
    assert {fact.heading: fact.quote for fact in footnoted.research("tidal plant").facts} == sections


def test_a_runaway_part_number_costs_no_picks(world, picker):
    world.script["facts"] = {"facts": [{"sentences": [1]}], "established": [-(10**20)]}
    found = gather(
        Task("tidal power", parts=("age",)), Shelf({"tidal power": ["rance"]}), picker, TOPIC, Effort()
    )
    assert (len(found.facts), found.open_parts, len(shown(world))) == (1, ["age"], 1)


def test_a_task_searches_again_only_for_its_open_parts(world, picker):
    world.script |= {
        "facts": lambda prompt: world.facts(prompt) | {"established": [1]},
        "step": {"action": "search", "query": "tidal cost"},
    }
    shelf = Shelf({"tidal power": ["rance"], "tidal cost": ["rance", "cost"]})
    found = gather(Task("tidal power", parts=("start", "cost")), shelf, picker, TOPIC, Effort(steps=3))
    (step,) = world.prompts("step")
    assert "Still open:\n- cost\n" in step and shelf.queries == ["tidal power", "tidal cost"]
    assert [fact.quote for fact in found.facts] == [TEXTS["rance"], TEXTS["cost"]] and not found.open_parts

    gather(Task("tidal power"), shelf, picker, TOPIC, Effort(steps=3))
    assert len(world.prompts("step")) == 1


def test_each_part_has_one_owner():
    tasks = with_parts(
        [Task("SQLite limits"), Task("DuckDB limits")], ["DuckDB backup", "SQLite backup", "price"]
    )
    assert [task.parts for task in tasks] == [("SQLite backup", "price"), ("DuckDB backup",)]


def test_two_tasks_that_find_one_long_page_are_each_shown_their_own_part_of_it(world):
    filler = [f"Paragraph {n} is about the weather in the hills." for n in range(400)]
    world.pages = {
        "/a": article("Report", "Net sales came to 900 euros.", *filler, "Capital spending came to 70 euros.")
    }
    world.script["plan"] = {"queries": ["net sales", "capital spending", "dividends"]}
    footnoted.research("What share was spent?", loops=0)
    assert sorted("Net sales came to 900 euros." in texts for texts in shown(world)) == [False, True]
    assert any("Capital spending came to 70 euros." in texts for texts in shown(world)) and world.fetched == [
        "/a"
    ]
