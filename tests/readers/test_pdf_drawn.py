"""A PDF reads as it is seen: whatever the order in which its cells were drawn, and with its drawn ticks."""

import random

import pytest
from pdf_files import at, pdf
from read_pages import read_file, texts

ROWS = [
    ["Notice", "Company", "Town", "Jobs"],
    *([f"0{n}/12/2021", f"{name} Works", town, str(7 * n)] for n, (name, town) in enumerate(
        [("Alder", "Northby"), ("Birch", "Southam"), ("Cedar", "Eastwick"), ("Elder", "Orsby"), ("Fir", "Amber")], 1
    )),
]  # fmt: skip
CELLS = [(y, x) for y in range(len(ROWS)) for x in range(4)]
RULING = "".join(f"45 {711 - 14 * y} m 445 {711 - 14 * y} l S\n" for y in range(7)) + "".join(
    f"{45 + 100 * x} 711 m {45 + 100 * x} 627 l S\n" for x in range(5)
)


def read(page):
    return read_file(pdf(page), "a.pdf")


def drawn(cells):
    return "".join(at(50 + 100 * x, 700 - 14 * y, ROWS[y][x]) for y, x in cells)


def assert_is_whole(page):
    header, *rows = map(" | ".join, ROWS)
    assert [(one.text, one.lead_in) for one in page.sentences] == [
        (header, ""),
        *((row, header) for row in rows),
    ]


@pytest.mark.parametrize("colour", ["0 G ", "0.85 G "])
@pytest.mark.parametrize("seed", range(5))
def test_a_ruled_tables_cells_may_be_drawn_in_any_order(seed, colour):
    assert_is_whole(read(colour + RULING + drawn(random.Random(seed).sample(CELLS, len(CELLS)))))


@pytest.mark.parametrize(
    "order",
    [
        pytest.param(lambda y, x: (-y, x), id="from the bottom"),
        pytest.param(lambda y, x: (y == 0, y, x), id="header last"),
        pytest.param(lambda y, x: (y == 3, y, x), id="one row last"),
        pytest.param(
            lambda y, x: (x > 0, y if x == 0 else [4, 5, 2, 3, 1, 0][y], x), id="first column first"
        ),
    ],
)
def test_rows_without_ruling_may_be_drawn_in_any_order(order):
    assert_is_whole(read(drawn(sorted(CELLS, key=lambda cell: order(*cell)))))


@pytest.mark.parametrize("step", [1, -1])
def test_names_over_groups_of_columns_may_be_drawn_last(step):
    rows = [
        ["Port", "In", "Out", "In", "Out"],
        ["Northby", "1", "2", "3", "4"],
        ["Southam", "5", "6", "7", "8"],
    ]
    cells = "".join(
        at(50 + 80 * x, 700 - 14 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)
    )
    upper = [at(165, 714, "Grain"), at(50, 500, "The year was dry."), at(322, 714, "Timber")][::step]
    lead_ins = {one.text: one.lead_in for one in read(cells + "".join(upper)).sentences}
    assert lead_ins["Southam | 5 | 6 | 7 | 8"] == "Port | Grain In | Grain Out | Timber In | Timber Out"


def square(x):
    return f"{x} 699 9 9 re S\n"


def four_lines(x):
    return f"{x} 699 m {x + 9} 699 l S {x} 708 m {x + 9} 708 l S {x} 699 m {x} 708 l S {x + 9} 699 m {x + 9} 708 l S\n"


def circle(x, radius=4.5, paint="S"):
    left, right, low, high, middle = (
        x + 4.5 - radius,
        x + 4.5 + radius,
        703.5 - radius,
        703.5 + radius,
        x + 4.5,
    )
    return (
        f"{left} 703.5 m {left} {high} {left} {high} {middle} {high} c {right} {high} {right} {high} {right} 703.5 c "
        f"{right} {low} {right} {low} {middle} {low} c {left} {low} {left} {low} {left} 703.5 c {paint}\n"
    )


CROSS = "305 699 m 314 708 l 305 708 m 314 699 l S\n"
QUESTION = at(50, 700, "Did it pass?")
CHOICES = QUESTION + at(273, 700, "Yes") + at(318, 700, "No")


@pytest.mark.parametrize(
    ("box", "mark"),
    [
        pytest.param(square, CROSS, id="a cross"),
        pytest.param(square, "306 703 m 309 700 l 316 711 l S\n", id="a tick that juts out"),
        pytest.param(square, "307 701 5 5 re f\n", id="a dot"),
        pytest.param(square, "305 699 9 9 re f\n", id="filled"),
        pytest.param(square, at(306.5, 700.5, "X", 8), id="a typed X"),
        pytest.param(four_lines, CROSS, id="a box of four lines"),
        pytest.param(circle, circle(305, 2.5, "f"), id="round"),
    ],
)
def test_a_drawn_box_shows_whether_it_is_marked(box, mark):
    page = read(CHOICES + box(260) + box(305) + mark)
    assert page.text.replace(" |", "") == "Did it pass? ☐ Yes ☒ No"


def test_a_box_may_follow_its_label():
    page = read(QUESTION + at(238, 700, "Yes") + at(288, 700, "No") + square(260) + square(305) + CROSS)
    assert page.text.replace(" |", "") == "Did it pass? Yes ☐ No ☒"


@pytest.mark.parametrize("bullet", ["50 699 8 8 re f\n", circle(50), circle(50, paint="f")])
def test_a_bullet_or_a_charts_key_is_no_tick(bullet):
    assert texts(read(bullet + at(65, 700, "Sales rose."))) == ["Sales rose."]
