"""A tilted line, as in a scan's text layer, reads as the same line does when it is level."""

from math import cos, radians, sin

import pytest
from pdf_files import WHOLE_PAGE_PICTURE, at, pdf
from read_pages import read_file, texts

SENTENCES = [
    "In 2019 the plant made 48,500 tonnes in 12 of its halls, up from 310 in 1998.",
    "Subcontractors: 12",
]
ROWS = [
    ["Town", "2022", "2023"],
    ["Northby", "410", "275"],
    ["Southam", "88", "936"],
    ["Westcott", "31", "44"],
]

tilts = pytest.mark.parametrize("degrees", [0.5, -1, 2, 3, -3])


def read(page):
    return texts(read_file(pdf(page), "a.pdf"))


def turned(degrees, drawing):
    across, up = cos(radians(degrees)), sin(radians(degrees))
    return f"q {across:f} {up:f} {-up:f} {across:f} 0 0 cm {drawing} Q\n"


def in_steps(degrees, y, text):
    """Each word is level, and stands a little higher or lower than the last."""
    x, drawn = 50, ""
    for word in text.split():
        drawn += at(x, round(y + x * sin(radians(degrees)), 2), word + " ", font="C")
        x += 6 * len(word) + 6
    return drawn


@tilts
@pytest.mark.parametrize("sentence", SENTENCES)
@pytest.mark.parametrize("scan", ["", f"{WHOLE_PAGE_PICTURE} 3 Tr "], ids=["text", "scan"])
def test_a_tilted_line_has_no_exponents(degrees, sentence, scan):
    assert read(scan + turned(degrees, at(50, 700, sentence))) == [sentence]


@tilts
def test_nor_has_a_line_of_level_words_that_climbs(degrees):
    assert read(in_steps(degrees, 700, SENTENCES[0])) == [SENTENCES[0]]


@tilts
def test_each_line_may_have_its_own_tilt(degrees):
    line = SENTENCES[0]
    level = "".join(at(50, 300 - 40 * down, line) for down in range(3))
    page = turned(degrees, at(50, 700, line)) + in_steps(-degrees, 500, line) + level
    assert read(page) == [line] * 5


@tilts
def test_a_level_line_on_a_tilted_page_stays_level(degrees):
    assert read(turned(degrees, at(50, 700, SENTENCES[0])) + at(50, 500, SENTENCES[1])) == SENTENCES


@tilts
def test_a_true_exponent_stays_one(degrees):
    line = (
        "BT /F 10 Tf 50 700 Td (It holds 48) Tj /F 7 Tf 4 Ts (2) Tj /F 10 Tf 0 Ts ( cells in 12 rows.) Tj ET"
    )
    assert read(turned(degrees, line)) == ["It holds 48² cells in 12 rows."]


@tilts
def test_a_tilted_table_keeps_its_rows(degrees):
    cells = [at(60 + 200 * x, 700 - 14 * y, cell) for y, row in enumerate(ROWS) for x, cell in enumerate(row)]
    assert read(turned(degrees, "".join(cells))) == [" | ".join(row) for row in ROWS]
