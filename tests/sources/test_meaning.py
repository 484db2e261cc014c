"""tiny-model is a table of eight words, in which synonyms share a vector. It shows mechanics, never quality."""

import os
from importlib.util import find_spec
from pathlib import Path

import pytest

import footnoted
from footnoted.errors import UsageError
from footnoted.events import Indexing, Notice
from footnoted.sources.documents import Documents
from footnoted.sources.index import meaning

pytestmark = pytest.mark.skipif(not find_spec("tokenizers"), reason="It needs the semantic extra.")

MODEL = str(Path(__file__).with_name("tiny-model"))
ANSWER = "The physician earns 90,000 euros."


@pytest.fixture(autouse=True)
def documents():
    Path("d").mkdir()
    filler = "".join(f"Matter {n} was put off until the spring.\n\n" for n in range(400))
    Path("d/staff.txt").write_text(f"{filler}{ANSWER}\n\n{filler}")
    Path("d/fleet.txt").write_text("The automobile is blue.")
    Path("d/codes.txt").write_text("Part ZX81 is sold out.")


def names(library, query):
    return [one.page.title for one in library.search(query, 5)]


def test_meaning_finds_a_sentence_that_shares_no_word_with_the_query():
    assert Documents(["d"]).search("doctor salary", 5) == []
    [found] = Documents(["d"], embedding_model=MODEL).search("doctor salary", 5)
    assert found.page.sentences[found.leads[0]].text == ANSWER
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_brief_without_a_model_quotes_what_only_meaning_finds():
    report = footnoted.research("doctor salary", docs=["d"], embedding_model=MODEL, model="none")
    assert ANSWER in report.claims[0].text


def test_keywords_still_count():
    library = Documents(["d"], embedding_model=MODEL)
    assert names(library, "ZX81") == ["codes.txt"]
    assert sorted(names(library, "ZX81 car")) == ["codes.txt", "fleet.txt"]
    assert names(library, "zebra") == []


def test_vectors_are_kept_and_follow_their_files():
    Documents(["d"], keep=True, embedding_model=MODEL)
    Path("d/fleet.txt").write_text("The bicycle is blue.")
    events = []
    library = Documents(["d"], keep=True, embedding_model=MODEL, emit=events.append)
    assert {event.total for event in events if isinstance(event, Indexing)} == {1}
    assert (names(library, "car"), names(library, "doctor")) == ([], ["staff.txt"])


def test_progress_moves_within_a_long_document(monkeypatch):
    monkeypatch.setattr(meaning, "SAVE_SECONDS", -1)
    events = []
    Documents(["d/staff.txt"], embedding_model=MODEL, emit=events.append)
    steps = [event for event in events if event.activity == meaning.ACTIVITY]
    assert len(steps) > 20 and [step.done for step in steps] == list(range(steps[0].total + 1))


def test_the_picker_is_shown_what_only_meaning_found(world):
    world.script["plan"] = {"queries": ["doctor salary"]}
    footnoted.research("doctor salary", docs=["d"], embedding_model=MODEL, loops=0)
    assert ANSWER in world.prompts("facts")[0]


def test_a_model_that_does_not_load(monkeypatch):
    with pytest.raises(UsageError, match="Cannot load the embedding model d"):
        Documents(["d"], embedding_model="d")
    monkeypatch.setattr(meaning, "DEFAULT_MODEL", "d")
    events = []
    assert names(Documents(["d"], embedding_model=None, emit=events.append), "blue") == ["fleet.txt"]
    assert "keywords alone" in next(event.text for event in events if isinstance(event, Notice))
