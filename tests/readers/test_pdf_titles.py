import pytest
from pdf_files import at, pdf
from read_pages import read_in_worker

PROSE = "The barrage across the estuary has made electricity from the tides for over fifty years."
NAME = "ACME_2018.pdf"


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        ([("UNITED STATES", 16), ("FORM 10-K", 16), ("ACME COMPANY", 16)], NAME),
        ([("UNITED STATES", 22), ("SECURITIES AND EXCHANGE COMMISSION", 16), ("Annual report", 14)], NAME),
        ([("Companies House", 16), ("Form 20-F", 22)], NAME),
        ([("UNITED STATES", 16), ("FORM 10-K", 18), ("Acme Company", 24)], "Acme Company"),
        ([("Tidal power", 22), ("Ann Lee", 14), ("Abstract", 16)], "Tidal power"),
        ([("TIDAL POWER", 22), ("Abstract", 16)], "TIDAL POWER"),
        ([("Tidal power", 16), (PROSE, 10), ("Its costs", 16)], "Tidal power"),
        ([("Budget 2024", 16)], "Budget 2024"),
    ],
)
def test_a_title_stands_out_on_its_cover_or_is_the_files_name(lines, title):
    lines = [*lines, *[(PROSE, 10)] * 4]
    cover = "".join(at(50, 760 - 60 * n, text, size=size) for n, (text, size) in enumerate(lines))
    assert read_in_worker(pdf(cover), f"file:///{NAME}").title == title
