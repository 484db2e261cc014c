"""BibTeX and RIS files, as real parsers read them back."""

import re
import shutil
from pathlib import Path

import pytest
import rispy
from hypothesis import example, given
from hypothesis import strategies as st
from pybtex.database import parse_string

from footnoted.evidence.records import Fact, Report, Source
from footnoted.report.formats.rendering import render
from footnoted.text import one_line

STORED = Path(__file__).parents[1] / "stored" / "format-1" / "report"


def report_of(*sources, cited=None):
    facts = [Fact(f"F{source.id}", "", "A quote.", source.id) for source in sources]
    marks = "".join(f"[[{id}]](#q{id})" for id in cited or [source.id for source in sources])
    return Report("Topic", f"A claim {marks}.\n", "2026-03-04", facts=facts, sources=list(sources))


def read_back(report):
    entries = parse_string(render(report, "bib").decode(), "bibtex").entries
    return entries, rispy.loads(render(report, "ris").decode())


def test_a_cited_source_keeps_its_details_and_an_uncited_one_is_left_out():
    url = "https://a.example/~x/a_b%20c?d=1&e=2#f"
    source = Source(
        1,
        url,
        "The R&D Boom: 5% of $3",
        date="2024-05-06",
        publisher="Söhne_1",
        retrieved="2026-01-02T10:00:00Z",
    )

    entries, [record] = read_back(report_of(source, Source(2, "https://b.example", "Other"), cited=[1]))

    [entry] = entries.values()
    assert entry.fields["title"] == r"{The R\&D Boom: 5\% of \$3}"
    assert entry.fields["howpublished"] == r"Söhne\_1"
    assert [entry.fields[name] for name in ("url", "year", "month", "urldate")] == [
        url,
        "2024",
        "May",
        "2026-01-02",
    ]
    assert (record["title"], record["urls"], record["id"]) == (source.title, [url], entry.key)
    assert (record["date"], record["access_date"]) == ("2024/05/06/", "2026/01/02")


def test_keys_are_unique_and_the_same_in_another_report():
    twins = [Source(n, f"https://a.example/{n}", "热泵") for n in (1, 2)]

    keys = list(read_back(report_of(*twins))[0])

    assert len(set(keys)) == 2
    assert list(read_back(report_of(Source(1, twins[1].url, "热泵")))[0]) == keys[1:]


@pytest.mark.parametrize(
    ("url", "doi"),
    [
        ("https://doi.org/10.1000/a_b.1", "10.1000/a_b.1"),
        ("https://press.example/doi/full/10.1002%2Fxy.12?via=feed", "10.1002/xy.12"),
        ("https://doi.org/10.1000/a%7D%5Cinput", None),
        ("https://shop.example/10.2024/sale", None),
    ],
)
def test_a_doi_comes_from_the_address(url, doi):
    entries, [record] = read_back(report_of(Source(1, url, "Paper")))

    assert next(iter(entries.values())).fields.get("doi") == record.get("doi") == doi


@given(st.text(max_size=60))
@example("}}, note = {\\input{secret}} @misc{x, ^^5cinput %")
@example("a\r\nER  - \nTY  - BOOK\u2028AU  - Nobody\x85N1  - x")
def test_no_text_can_add_a_field_an_entry_or_a_command(text):
    source = Source(1, f"https://a.example/{text}", f"T {text}", publisher=f"P {text}", date=text)

    entries, [record] = read_back(report_of(source))

    [entry] = entries.values()
    assert set(entry.fields) <= {"title", "key", "howpublished", "url", "urldate", "year", "month", "date"}
    plain = re.sub(
        r"\\text[a-z]+\{\}|\\[#$%&_]", "", entry.fields["title"][1:-1] + entry.fields["howpublished"]
    )
    assert not set(plain) & set("\\{}#$%&_^~") and not set(entry.fields["url"]) & set("\\{}^ ")
    assert record["title"] == one_line(source.title) and "authors" not in record and len(record["urls"]) == 1


def test_a_documents_path_stays_private():
    report = report_of(Source(1, "file:///home/someone/plan.pdf", "Plan", publisher="plan.pdf", private=True))

    assert b"someone" not in render(report, "bib") + render(report, "ris")


def test_a_saved_report_is_exported(command):
    path = next(Path(shutil.copytree(STORED, "report")).glob("*.md"))
    listed = re.findall(r"(?m)^\d+\. \[", path.read_text("utf-8"))

    assert command("export", path, "--format", "bib,ris")[0] == 0

    assert len(parse_string(path.with_suffix(".bib").read_text("utf-8"), "bibtex").entries) == len(listed) > 0
    assert len(rispy.loads(path.with_suffix(".ris").read_text("utf-8"))) == len(listed)
