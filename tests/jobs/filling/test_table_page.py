"""A filled table's page in real Chromium."""

import pytest
from browsers import needs_chromium

from footnoted.evidence.records import Usage
from footnoted.jobs.filling.records import Cell, Quote, Row, Sheet, Table

pytestmark = needs_chromium


@pytest.fixture
def visit(tab, tmp_path):
    def open_page(sizes, device="desktop"):
        rows = [Row(f"Plant {at}", {"Size?": cell(size)}) for at, size in enumerate(sizes, 1)]
        table = Table(Sheet("plants.csv", "Plant", ["Size?"], rows), "2026-01-02", "a model", Usage())
        (file := tmp_path / "table.html").write_bytes(table.render("html"))
        page = tab(device)
        page.emulate_media(media="screen")
        page.goto(file.as_uri())
        return page

    def cell(size):
        quote = Quote(size, f"It has {size} turbines.", "https://a.example/p", "A page")
        return Cell(size, "checked", (quote,)) if size else Cell.open("not found")

    return open_page


def test_it_sorts_by_size_with_empty_cells_last_and_a_cell_opens_its_quote(visit):
    page = visit(["1,450", "", "80"])
    for order in (["Plant 3", "Plant 1", "Plant 2"], ["Plant 1", "Plant 3", "Plant 2"]):
        page.get_by_role("button", name="Size?").click()
        assert page.locator("tbody th").all_inner_texts() == order

    page.click(".cell:text('80')")
    assert page.inner_text(".card mark") == "It has 80 turbines."
    assert page.get_attribute(".card a", "href") == "https://a.example/p"


def test_without_scripts_the_quote_unfolds_in_its_cell(visit):
    page = visit(["80"], "no scripts")
    assert not page.is_visible("td mark")
    page.click(".cell")
    assert page.is_visible("td mark")


def test_a_long_table_shows_its_last_rows_when_asked(visit):
    page = visit(["7"] * 501)
    assert not page.is_visible("tbody tr:last-child")
    page.click("text=Show all 501 rows")
    assert page.is_visible("tbody tr:last-child")
