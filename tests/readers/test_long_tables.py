"""Code finds a long table's size and extremes over all its rows, and claims about all rows rest on that."""

import json
import random

import pytest
from read_pages import read_file
from standin import fact_id, lines

import footnoted


def findings(*rows, filler="{}"):
    """By kind, for fifty ordinary rows, from 101 to 150, with these in the middle or, if last, at the end."""
    ordinary = [f"Site {n};{filler.format(n)}" for n in range(101, 151)]
    text = "\n".join(["Site;Output", *ordinary[:25], *rows[:-1], *ordinary[25:], *rows[-1:]])
    page = read_file(text.encode(), "file:///a.csv")
    return {s.finding: s for s in page.sentences if s.finding}


@pytest.mark.parametrize(
    ("filler", "high", "low"),
    [
        ("{}", "1,200", "-3"),
        ("{}", "1.200", "9"),
        ("{},5", "1.200,5", "99,75"),
        ("{},5 €", "1 200,5 €", "−2,5 €"),
        ("${}.00", "$1,200.00", "($900.00)"),
        ("{}", "$1,200", "$(900)"),
        ("{}%", "900.5%", "12%"),
        ("{}", "1.2E+05", "5*"),
        ("{}", "12,34,567", "900-"),
    ],
)
def test_extremes_are_found_however_numbers_are_written(filler, high, low):
    found = findings(f"Top;{high}", "Gap;", "Shut;n/a", f"Bottom;{low}", filler=filler)
    assert found["highest"].text.endswith(f"in the row: Top | {high}") and found["highest"].place == "Row 27"
    assert found["lowest"].text.endswith(f"in the row: Bottom | {low}")
    assert "54 rows" in found["size"].text and "2 rows without" in found["highest"].text


def test_a_note_under_the_table_is_no_row():
    assert findings("Source: the harbour board")["size"].table_rows == 50


def test_ties_are_all_named():
    assert findings("A;900", "B;900.0")["highest"].text.endswith("2 rows: A | 900 ; B | 900.0")


@pytest.mark.parametrize(
    "rows", [["Total;9999"], ["Everywhere;6275"], [";6275"], ["North total;2825", "Summe;6275"]]
)
def test_a_row_of_totals_is_not_the_highest(rows):
    found = findings(*rows)
    assert found["highest"].holder == "Site 150" and found["highest"].table_rows == 50
    assert found.keys() == {"size", "highest", "lowest"}


def findings_of(rows):
    text = "\n".join(["Area;Voters", *(f"{name};{value}" for name, value in rows)])
    return {s.finding: s for s in read_file(text.encode(), "file:///a.csv").sentences if s.finding}


def county(sizes, above=True, whole_above=True, shown=str):
    """Villages of which the last is the largest, under districts and a county that no label gives away."""
    chance, rows, whole = random.Random(1), [], 0
    for district, size in enumerate(sizes):
        villages = [(f"Village {district}-{n}", chance.randrange(15_000, 40_000)) for n in range(size)]
        if district == len(sizes) - 1:
            villages[-1] = ("Largest", 41_234)
        own = [(f"District {district}", sum(value for _, value in villages))]
        rows += own + villages if above else villages + own
        whole += own[0][1]
    rows = [("County", whole), *rows] if whole_above else [*rows, ("County", whole)]
    return [(name, shown(value)) for name, value in rows]


@pytest.mark.parametrize("shown", [str, lambda value: f"{value / 1000:.1f}", lambda value: f"${value:,}"])
@pytest.mark.parametrize("sizes", [[12] * 4, [9, 1, 20, 2, 14], [3] * 15])
@pytest.mark.parametrize("whole_above", [True, False])
@pytest.mark.parametrize("above", [True, False])
def test_subtotals_without_a_label_are_told_by_their_arithmetic(sizes, above, whole_above, shown):
    found = findings_of(county(sizes, above, whole_above, shown))
    assert (found["highest"].holder, found["highest"].table_rows) == ("Largest", sum(sizes))


def test_the_whole_is_not_the_highest_wherever_it_is_sorted_to():
    assert findings("World;6275", "Last;0")["highest"].holder == "Site 150"


def test_a_subtotal_that_does_not_add_up_gives_no_highest():
    rows = [(name, "withheld" if name == "Village 1-3" else value) for name, value in county([12] * 5)]
    found = findings_of(rows)
    assert "highest" not in found and "subtotals" in found["no order"].text
    assert found["lowest"].holder.startswith("Village")


@pytest.mark.parametrize(
    "draw",
    [
        lambda chance: chance.randrange(4),
        lambda chance: chance.randrange(-50, 100),
        lambda chance: int(chance.paretovariate(1)),
        lambda chance: int(chance.lognormvariate(6, 2)),
        lambda chance: chance.choice([500, 999, 1000, 1500, 1998, 2000, 2500]),
    ],
)
def test_rows_that_add_up_by_chance_are_no_totals(draw):
    chance = random.Random(2)
    for size in [45, 60, 300] * 5:
        assert findings_of((f"Site {n}", draw(chance)) for n in range(size))["highest"].table_rows == size


@pytest.mark.parametrize("name", ["Total Wine", "Total", "Max"])
def test_a_name_that_sounds_like_a_total_is_a_row(name):
    assert findings(f"{name};900", "Last;7")["highest"].holder == name


@pytest.mark.parametrize("odd", ["2 t", "1,5"])
def test_cells_that_cannot_be_compared_give_no_extreme(odd):
    found = findings(f"Odd;{odd}", filler="{}.5")
    assert "no order" in found and "highest" not in found


def test_tables_of_other_formats_have_findings_too():
    records = [{"site": f"Site {n}", "output": n * 37 % 101} for n in range(100)]
    html = "".join(f"<tr><td>{one['site']}<td>{one['output']}" for one in records)
    for name, text in {
        "a.json": json.dumps(records),
        "a.html": f"<html><table><tr><th>site<th>output{html}",
    }.items():
        page = read_file(text.encode(), f"file:///{name}")
        assert [(s.holder, s.extreme) for s in page.sentences if s.finding == "highest"] == [
            ("Site 30", "100")
        ]


@pytest.fixture
def plants(tmp_path):
    rows = [f"Plant {n},{2000 + n * 7 % 900},{n % 50 + 3}" for n in range(1000)]
    rows[777] = "Zephyr,9870,12"
    (path := tmp_path / "plants.csv").write_text("\n".join(["Plant,Output,Staff", *rows]))
    return path


QUESTION = "Which plant has the highest output?"


def test_the_highest_row_is_found_without_a_model_and_audited(world, plants, tmp_path):
    report = footnoted.research(QUESTION, docs=[str(plants)], model="none", out=str(tmp_path / "out"))
    first = next(fact for fact in report.facts if fact.id == report.claims[0].facts[0])
    assert first.by_code and first.quote.endswith("Zephyr | 9870 | 12") and first.place == "Row 779"
    assert f"“{first.quote}" not in report.markdown_report.replace("\\", "")
    assert len(report.claims) == 1
    assert all(result.ok for result in footnoted.audit(report.files[0]))

    plants.write_text(plants.read_text().replace("Plant 5,2035", "Plant 5,9999"))
    assert footnoted.audit(report.files[0])[0].quote == "gone"


@pytest.fixture
def judged(world, plants, monkeypatch):
    """The claims that are delivered, with a judge that passes anything."""

    monkeypatch.setattr("footnoted.evidence.dossier.KEPT_SENTENCES", 500)  # As with a far longer table.

    def facts(prompt):
        picked = [
            n
            for n, text in lines(prompt)
            if "Highest Output" in text or text.startswith(("Plant 1 |", "Zephyr"))
        ]
        return {"facts": [{"sentences": [number]} for number in reversed(picked)]}

    def judged(draft):
        def write(prompt):
            top = next(f"F{n}" for n, text in lines(prompt, "F") if text.startswith("Zephyr"))
            return draft.format(
                code=fact_id(prompt, "Highest Output"), row=fact_id(prompt, "Plant 1 |"), top=top
            )

        world.script |= {
            "facts": facts,
            "write": write,
            "rewrite": "",
            "plan": {"queries": ["zephyr or plant 1 output"]},
        }
        report = footnoted.research(QUESTION, docs=[str(plants)], loops=0)
        return [claim.text for claim in report.claims if claim.status == "checked"]

    return judged


def test_claims_about_all_rows_stand_only_on_what_code_found(judged, world):
    standing = [
        "Zephyr has the highest output, 9870 [{code}].",
        "The highest output is that of Zephyr [{top}].",
        "Zephyr is the largest, with a staff of 12 [{code}].",
        "Plant 1 has an output of 2007 [{row}].",
        "Zephyr has the highest output, far above the 2007 of Plant 1 [{code}][{row}].",
    ]
    failing = [
        "Plant 1 has the highest output, 2007 [{row}].",
        "Plant 1 is the largest, at 2007 [{row}][{code}].",
        "Zephyr has the lowest output, 9870 [{top}].",
        "Zephyr has the highest staff, 12 [{top}].",
        "No plant exceeds an output of 2007 [{row}].",
    ]
    assert judged("\n\n".join([*standing, *failing])) == [text.partition(" [")[0] + "." for text in standing]
    assert "1,000" in world.prompts("facts")[0] and "Lowest Staff" in world.prompts("facts")[0]
    assert "one row of 1,000" in world.prompts("check")[0]
