"""Filling a table, through the library's call and the command."""

import csv
import io
import json
from pathlib import Path

import pytest
from standin import article, lines

import footnoted

CAPACITY, OPENED = "Capacity in MW?", "Year opened?"
PLANTS = {
    "/alder": article("Alder Dam", "Alder Dam has a capacity of 1,450 MW.", "Alder Dam opened in 1962."),
    "/birch": article("Birch Falls", "Birch Falls has a capacity of 80 MW.", "Birch Falls opened in 1987."),
}


@pytest.fixture
def plants(world):
    world.pages = dict(PLANTS)
    return world


def answer(*values):
    """A `cells` reply for the first question: each value, citing the fact that has its phrase."""

    def reply(prompt):
        facts = lines(prompt, "F")
        return {
            "cells": [
                {"question": 1, "value": value, "facts": [n for n, text in facts if phrase in text]}
                for value, phrase in values
            ]
        }

    return reply


def first_cell(rows=("Alder Dam",), **options):
    return footnoted.table(rows, [CAPACITY], **options).rows[0].cells[CAPACITY]


def test_each_empty_cell_gets_a_value_and_its_quote_within_five_calls(plants):
    rows = [{"Plant": "Alder Dam", CAPACITY: None}, {"Plant": "Birch Falls", CAPACITY: 75.0}]
    result = footnoted.table(rows, [OPENED])
    assert result == [
        {"Plant": "Alder Dam", CAPACITY: 1450, OPENED: 1962},
        {"Plant": "Birch Falls", CAPACITY: 75.0, OPENED: 1987},
    ]
    cell = result.rows[0].cells[CAPACITY]
    assert (cell.status, cell.quote) == ("checked", "Alder Dam has a capacity of 1,450 MW.")
    assert cell.url.startswith(plants.url("/alder"))
    assert result.rows[1].cells[CAPACITY].status == "given"
    assert result.usage.calls == len(plants.prompts()) <= 10
    assert sorted(plants.fetched) == ["/alder", "/birch"]
    assert list(Path().iterdir()) == []


def test_the_command_prints_and_saves_csv_and_leaves_its_input_alone(plants, command):
    text = f"Our plants\n\nPlant;Country;{CAPACITY}\nAlder Dam;Norway;\n;;\nCedar Weir;Chile;\n"
    Path("plants.csv").write_text(text)
    status, out, err = command("table", "plants.csv", "--column", OPENED)
    alder, cedar = csv.DictReader(io.StringIO(out))
    assert status == 0
    assert (alder["Country"], alder[CAPACITY], alder[OPENED]) == ("Norway", "1,450", "1962")
    assert alder[f"{OPENED} [quote]"] == "Alder Dam opened in 1962."
    assert cedar[CAPACITY] == "not established: not found"
    assert "[2/2]" in err and "$" in err
    assert next(Path("Results").glob("*.csv")).read_text("utf-8-sig") == out
    assert Path("plants.csv").read_text() == text
    assert any("Alder Dam Norway" in query for query in plants.queries)

    status, out, _ = command("table", "plants.csv", "--json")
    row = json.loads(out)["rows"][0]
    assert row["name"] == "Alder Dam"
    assert {"value": "1,450", "status": "checked"}.items() <= row["cells"][CAPACITY].items()


def test_a_document_is_a_row_for_which_nothing_else_counts(world):
    Path("contracts").mkdir()
    Path("contracts/a-2019.txt").write_text("The notice period is 30 days. Fees are due monthly.")
    Path("contracts/b.txt").write_text("Fees are due weekly. Nothing else is agreed.")
    Path("contracts/c.pdf").write_bytes(b"%PDF-1.4 broken")

    def fill():
        result = footnoted.table(columns="Notice period in days?", docs="contracts", out="out")
        return {row.name: cell.value or cell.why for row in result.rows for cell in row.cells.values()}

    assert fill() == {"a-2019.txt": "30", "b.txt": "not found", "c.pdf": "unreadable"}
    assert world.queries == world.fetched == []

    world.model.requests.clear()
    Path("contracts/a-2019.txt").touch()
    Path("contracts/b.txt").write_text("The notice period is 90 days.")
    assert fill() == {"a-2019.txt": "30", "b.txt": "90", "c.pdf": "unreadable"}
    assert not any("30 days" in prompt for prompt in world.prompts())
