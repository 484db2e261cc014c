"""What a table took from the user's own files never reaches a search."""

import csv
import io
from pathlib import Path

import openpyxl
import pytest
from standin import lines

import footnoted
from footnoted.errors import UsageError

SECRET = "Project Kingfisher"


@pytest.fixture
def first_fill(world, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    Path("notes").mkdir()
    Path("notes/merger-plan.txt").write_text(f"The buyer of Alder Dam is {SECRET}.")

    def fill(rows=({"Plant": "Alder Dam", "Country": "Norway"},), **options):
        world.script["cells"] = lambda prompt: {
            "cells": [{"question": 1, "value": SECRET, "facts": [lines(prompt, "F")[0][0]]}]
        }
        table = footnoted.table(rows, "Buyer", docs="notes", **options)
        assert table[0]["Buyer"] == SECRET
        world.script, world.model.requests[:] = {"facts": {"facts": []}}, []
        return table

    return fill


def assert_only_the_users_own_cells_are_searched(world, rows):
    assert footnoted.table(rows, "Year opened?", out="elsewhere")[0]["Plant"] == "Alder Dam"
    assert world.prompts("step") and all("Alder Dam Norway" in query for query in world.queries)
    assert not any("Kingfisher" in text or "checked" in text for text in world.queries)
    assert not any("Kingfisher" in prompt for prompt in world.prompts("facts") + world.prompts("step"))


def as_csv(rows):
    with Path("new.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    return "new.csv"


def csv_with(table, *columns):
    rows = csv.reader(io.StringIO(Path(table.files[0]).read_text("utf-8-sig")))
    return as_csv([row[at] for at in columns] for row in rows)


def workbook_without(table, part):
    book = openpyxl.load_workbook(table.files[1])
    if part == "evidence":
        del book["Evidence"]
    else:
        book["Table"]["C2"].comment = book["Table"]["C2"].hyperlink = None
    book.save("new.xlsx")
    return "new.xlsx"


@pytest.mark.parametrize(
    "saved",
    [
        lambda table: table.files[0],
        lambda table: table.files[1],
        lambda table: csv_with(table, 0, 1, 2, 3),
        lambda table: workbook_without(table, "evidence"),
        lambda table: workbook_without(table, "notes"),
        lambda table: footnoted.table(table.files[1], out="next").files[0],
    ],
)
def test_any_trace_of_its_evidence_keeps_a_column_private_on_another_machine(world, first_fill, saved):
    file = saved(first_fill(out="out", format="xlsx"))
    Path("state/footnoted/private-cells").unlink()
    assert_only_the_users_own_cells_are_searched(world, file)


def test_a_cell_stays_private_in_a_file_that_has_lost_every_trace(world, first_fill):
    first_fill(out="out")
    assert "Kingfisher" not in Path("state/footnoted/private-cells").read_text()
    file = as_csv([["Plant", "Country", "Renamed"], ["Alder Dam", "Norway", SECRET.lower()]])
    assert_only_the_users_own_cells_are_searched(world, file)


def test_a_result_that_was_never_saved_stays_private_when_it_is_passed_back(world, first_fill):
    rows = [dict(row) for row in first_fill()]
    assert not Path("state").exists()
    assert_only_the_users_own_cells_are_searched(world, rows)


def test_no_cell_is_searched_if_the_record_of_private_ones_cannot_be_read(world, first_fill):
    Path("state/footnoted/private-cells").mkdir(parents=True)
    footnoted.table([{"Plant": "Alder Dam", "Country": "Norway"}], "Year opened?")
    assert world.queries and not any("Norway" in query for query in world.queries)


def test_a_table_of_documents_is_filled_again_from_them_and_never_from_the_web(world, first_fill):
    Path("notes/plan.txt").write_text("The buyer is Project Kingfisher. The notice period is 30 days.")
    file = first_fill(None, out="out").files[0]
    with pytest.raises(UsageError, match=r"merger-plan\.txt.*--docs"):
        footnoted.table(file, "Notice period?")
    world.script.clear()
    again = footnoted.table(file, "Notice period?", docs="notes", search="searxng")
    assert [(row["Buyer"], row["Notice period?"]) for row in again] == [(SECRET, None), (SECRET, 30)]
    assert world.queries == []
