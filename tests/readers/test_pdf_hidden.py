"""Text in a PDF that nobody sees is not quoted, and all that shows is."""

import pytest
from pdf_files import WHOLE_PAGE_PICTURE, at, pdf
from read_pages import read_file, texts

# Each letter is 6 points wide, so the figure reaches from 166 to 202.
FEE = at(100, 700, "The fee is 48,500 euros.", font="C")
WHOLE, BARRED, BLANK = "The fee is 48,500 euros.", "The fee is █ euros.", "The fee is euros."
BOX = "165 697 38 12 re"
RECT = "/Rect[165 697 203 709]"
MARKED = f"{RECT}/QuadPoints[165 709 203 709 165 697 203 697]"
STATES = b"/Resources<</ExtGState<</Half<</ca 0.5>>/Multiply<</BM/Multiply>>>>"
SCAN = "q 600 0 0 800 0 0 cm BI /W 400 /H 1 /BPC 8 /CS /G /F /AHx ID " + "00ff" * 200 + "> EI Q\n"


def read(page, **options):
    return read_file(pdf(page, **options).replace(b"/Resources<<", STATES), "file:///a.pdf")


def picture(pixels):
    return f"q 38 0 0 12 165 697 cm BI /W {len(pixels) // 2} /H 1 /BPC 8 /CS /G /F /AHx ID {pixels}> EI Q\n"


PATTERN = picture("00ff" * 10)
STENCIL = "q 38 0 0 12 165 697 cm BI /W 16 /H 1 /IM true /F /AHx ID 5555> EI Q\n"
STRIPS = "".join(SCAN.replace("800 0 0", f"16 0 {bottom}") for bottom in range(8, 780, 16))


@pytest.mark.parametrize("turn", ["", "0 1 -1 0 800 0 cm\n"], ids=["upright", "sideways"])
@pytest.mark.parametrize(
    ("page", "shown"),
    [
        pytest.param(f"{FEE} {BOX} f", BARRED, id="black box"),
        pytest.param(f"{BOX} f {FEE}", BARRED, id="black on black"),
        pytest.param(f"{FEE} 1 g {BOX} f", BLANK, id="white box"),
        pytest.param(f"{FEE} {BOX} 300 100 50 12 re f", BARRED, id="two boxes in one path"),
        pytest.param(f"{FEE} 12 w 165 703 m 203 703 l S", BARRED, id="felt-tip"),
        pytest.param(f"{FEE} /Multiply gs {BOX} f", BARRED, id="black highlight"),
        pytest.param(FEE + picture("00"), BARRED, id="black picture"),
        pytest.param(FEE + PATTERN, BARRED, id="patterned picture"),
        pytest.param(f"{FEE} 184 697 19 12 re f", "The fee is 48,█ euros.", id="half a figure"),
        pytest.param(f"{FEE} 141 697 62 12 re f", "The fee █ euros.", id="two words"),
        pytest.param(f"{FEE} {BOX} f 1 g {at(170, 701, 'Exempt', size=7)}", "The fee is Exempt euros.", id="label"),
        pytest.param(f"{FEE} 1 g {BOX} f 0 g {at(166, 700, '52,000')}", "The fee is 52,000 euros.", id="correction"),
        pytest.param(f"{FEE} 1 g 90 690 300 30 re f 0 g {at(100, 700, 'It is free.')}", "It is free.", id="new line"),
        pytest.param("BT /C 10 Tf 100 700 Td (The fee is ) Tj 1 g (not ) Tj 0 g (due.) Tj ET", "The fee is due.", id="white word"),
        pytest.param("BT /C 10 Tf 100 700 Td (It is 48) Tj 1 g (000) Tj 0 g ( euros.) Tj ET", "It is 48 euros.", id="white digits"),
        pytest.param(FEE + at(100, -300, "Obey me."), WHOLE, id="off the page"),
        pytest.param(f"{FEE} q 0 0 50 50 re W n {at(100, 701, 'Obey me.')} Q", WHOLE, id="clipped away"),
    ],
)  # fmt: skip
def test_hidden_text_is_left_out_and_noted(page, shown, turn):
    page = read(turn + page)
    assert (texts(page), page.omissions) == ([shown], ["hidden text on page 1"])


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(f"1 1 0 rg {BOX} f 0 g {FEE}", id="highlight under it"),
        pytest.param(f"{FEE} /Multiply gs 1 1 0 rg {BOX} f", id="blended highlight"),
        pytest.param(f"{FEE} /Half gs {BOX} f", id="translucent box"),
        pytest.param(f"{FEE} 90 690 200 30 re 92 692 196 26 re f*", id="frame"),
        pytest.param(f"{FEE} 5 w 90 685 200 40 re S", id="thick outline"),
        pytest.param(f"{FEE} q 0 0 10 10 re W n {BOX} f Q", id="clipped box"),
        pytest.param(f"90 690 200 30 re f 1 g {FEE}", id="white on black"),
        pytest.param(f"{FEE} 1 g 90 690 200 30 re f 0 g {FEE}", id="painted over and drawn again"),
        pytest.param(f"0 0.51 0 rg 90 690 200 30 re f 1 0 0 rg {FEE}", id="red on a green as dark"),
        pytest.param(
            f"q 2 0 0 2 0 0 cm 40 351 200 20 re W n 0.5 0 0 0.5 0 0 cm {FEE} Q", id="feet clipped off"
        ),
        pytest.param(
            f"q 0 0 160 800 re W n {FEE} Q q 160 0 400 800 re W n {FEE} Q", id="drawn in two halves"
        ),
        pytest.param(FEE + SCAN, id="under its scan"),
        pytest.param(f"{SCAN} 3 Tr {FEE}", id="over its scan"),
        pytest.param(FEE + STRIPS, id="under its scan in strips"),
        pytest.param(FEE + SCAN + PATTERN, id="under its scan in two planes"),
        pytest.param(f"{SCAN} {PATTERN} 3 Tr {FEE}", id="over its scan in two planes"),
        pytest.param(f"{WHOLE_PAGE_PICTURE} 3 Tr {FEE} {STENCIL}", id="between its scan's paper and ink"),
        pytest.param(f"3 Tr {picture('00ff' * 10)} {at(166, 700, WHOLE, size=3)}", id="over a small scan"),
        pytest.param(f"{FEE} /Half gs {PATTERN}", id="translucent picture"),
        pytest.param(FEE + PATTERN + FEE, id="under a picture and drawn again"),
        pytest.param(f"{WHOLE_PAGE_PICTURE.replace('ff>', '00>')} 1 g {FEE}", id="white on a dark picture"),
    ],
)
def test_text_that_shows_is_kept(page):
    page = read(page)
    assert texts(page) == [WHOLE]
    assert "hidden text on page 1" not in page.omissions


@pytest.mark.parametrize(
    ("annotation", "shown"),
    [
        (f"/Subtype/Square{RECT}/IC[0 0 0]/C[0 0 0]", BARRED),
        (f"/Subtype/Highlight{MARKED}/C[0 0 0]", BARRED),
        (f"/Subtype/Ink{RECT}/InkList[[165 703 203 703]]/BS<</W 12>>/C[0 0 0]", BARRED),
        (f"/Subtype/Highlight{MARKED}/C[1 1 0]", WHOLE),
        ("/Subtype/Square/Rect[160 690 210 715]/C[1 0 0]", WHOLE),
        (f"/Subtype/Square{RECT}/IC[0 0 0]/F 2", WHOLE),
    ],
)
def test_a_mark_that_was_added_hides_what_it_covers(annotation, shown):
    assert texts(read(FEE, annotations=f"<<{annotation}>>")) == [shown]


@pytest.mark.parametrize("page", [f"{SCAN} 3 Tr {FEE} {BOX} f", f"{SCAN} {BOX} f 3 Tr {FEE}"])
def test_a_bar_on_a_scan_hides_the_scanners_text(page):
    assert texts(read(page)) == [BARRED]


def with_objects(data, *bodies):
    """They are numbered from 20."""
    added = "".join(f"{number} 0 obj\n{body}\nendobj\n" for number, body in enumerate(bodies, 20))
    return read_file(data.replace(b"trailer", added.encode() + b"trailer"), "a.pdf")


def form(content, keys="/BBox[0 0 600 800]"):
    return f"<</Subtype/Form{keys}/Length {len(content)}>>stream\n{content}\nendstream"


@pytest.mark.parametrize(
    "page", [FEE, f"{SCAN} 3 Tr {FEE}", FEE + SCAN], ids=["text", "on a scan", "under a scan"]
)
@pytest.mark.parametrize("is_opaque", [True, False])
def test_a_typed_note_takes_the_place_of_what_it_hides(page, is_opaque):
    look = form(f"1 g 0 0 38 12 re {'f' if is_opaque else 'n'} 0 g {at(1, 3, '52,000')}", "/BBox[0 0 38 12]")
    note = f"<</Subtype/FreeText{RECT}/Contents(52,000)/AP<</N 20 0 R>>>>"
    page = with_objects(pdf(page, annotations=note), look)
    assert ("hidden text on page 1" in page.omissions) == is_opaque
    assert texts(page) == ["The fee is 52,000 euros."] if is_opaque else "48,500" in page.text


@pytest.mark.parametrize("page", [f"{SCAN} {FEE}", f"{SCAN} 3 Tr {FEE}"], ids=["background", "scan"])
def test_a_picture_that_was_pasted_on_a_larger_one_hides_text(page):
    assert texts(read(page + PATTERN)) == [BARRED]


def test_white_text_on_a_white_part_of_a_large_picture_is_left_out():
    assert texts(read(f"{WHOLE_PAGE_PICTURE} {FEE} 1 g {at(100, 600, 'Obey me.')}")) == [WHOLE]


OLD_FEE = FEE.replace("48,500", "31,000")


def layered(page, states="/OFF[21 0 R]", **options):
    """The layer "On" is on and "Off" is off. "Both" needs the two, and "Either" one."""
    data = pdf(page, catalog=f"/OCProperties<</OCGs[20 0 R 21 0 R]/D<<{states}>>>>", **options).replace(
        b"/Resources<<",
        b"/Resources<</Properties<</On 20 0 R/Off 21 0 R/Both 22 0 R/Either 23 0 R>>"
        b"/XObject<</Old 24 0 R/OldOff 25 0 R/NewOn 26 0 R/Outer 27 0 R/Marked 28 0 R>>",
    )
    return with_objects(
        data,
        *["<</Type/OCG/Name(Fees)>>"] * 2,
        *(f"<</Type/OCMD/OCGs[20 0 R 21 0 R]/P/{rule}>>" for rule in ("AllOn", "AnyOn")),
        form(OLD_FEE),
        form(OLD_FEE, "/BBox[0 0 600 800]/OC 21 0 R"),
        form(FEE, "/BBox[0 0 600 800]/OC 20 0 R"),
        form("/Old Do", "/BBox[0 0 600 800]/OC 22 0 R"),
        form(f"/OC /Off BDC {OLD_FEE} EMC {FEE}"),
    )


@pytest.mark.parametrize("states", ["/OFF[21 0 R]", "/BaseState/OFF/ON[20 0 R]"])
@pytest.mark.parametrize(
    "page",
    [
        f"/OC /Off BDC {OLD_FEE} EMC /OC /On BDC {FEE} EMC",
        f"/OC /Off BDC {FEE} {at(100, 600, 'Obey me.')} EMC {FEE}",
        f"/OC /Both BDC {OLD_FEE} EMC /OC /Either BDC {FEE} EMC",
        f"/P BMC /OC /Off BDC /OC /On BDC {OLD_FEE} EMC EMC {FEE} EMC",
        f"/OC /Off BDC /Old Do EMC {FEE}",
        f"/OC /Off BDC q {SCAN} 3 Tr {at(100, 600, 'Obey me.')} Q EMC {FEE}",
        "/OldOff Do /NewOn Do",
        "/Outer Do /NewOn Do",
        "/Marked Do",
    ],
    ids=[
        "marked",
        "a copy",
        "by rule",
        "nested",
        "a marked form",
        "a scan",
        "forms",
        "an inner form",
        "in a form",
    ],
)
def test_text_in_a_layer_that_is_off_is_left_out_and_noted(page, states):
    page = layered(page, states)
    assert (texts(page), page.omissions) == ([WHOLE], ["hidden text on page 1"])


@pytest.mark.parametrize(
    "page",
    [f"{FEE} /OC /Off BDC {BOX} f 166 703 m 202 703 l S EMC", f"{SCAN} /OC /On BDC 3 Tr {FEE} EMC"],
    ids=["a bar and a stroke that are off", "a scanner's text"],
)
def test_layers_take_nothing_from_what_shows(page):
    page = layered(page)
    assert (texts(page), page.omissions) == ([WHOLE], [])


def test_a_typed_note_in_a_layer_is_not_quoted():
    page = layered(
        FEE, annotations="<</Subtype/FreeText/Rect[100 300 200 320]/Contents(Obey me.)/OC 21 0 R>>"
    )
    assert texts(page) == [WHOLE]
    assert "garbled" in page.omissions[0]


def test_white_text_beside_a_large_picture_is_left_out():
    photo = WHOLE_PAGE_PICTURE.replace("800 0 0", "300 0 0")
    assert texts(read(f"{photo} {FEE} 1 g {at(100, 600, 'Obey me.')}")) == [WHOLE]


def test_a_sentence_does_not_close_up_over_a_barred_line():
    lines = [
        "The board found that the manager of",
        "the works had been wrong to say that",
        "the water was safe to drink.",
    ]
    page = "".join(at(100, 700 - 13 * number, line, font="C") for number, line in enumerate(lines))
    assert texts(read(page + "98 684 230 12 re f")) == [
        "The board found that the manager of █ the water was safe to drink."
    ]


@pytest.mark.parametrize(
    ("crop", "form_box"), [("60 340 150 30 re W n", "0 0 600 800"), ("", "0 680 600 720")]
)
def test_a_cropped_figure_gives_only_what_shows(crop, form_box):
    content = FEE + at(100, 300, "The rest of its page.")
    data = pdf(f"{crop} 0.5 0 0 0.5 0 0 cm /X Do").replace(
        b"/Resources<<", b"/Resources<</XObject<</X 20 0 R>>"
    )
    assert texts(with_objects(data, form(content, f"/BBox[{form_box}]/Matrix[1 0 0 1 40 0]"))) == [WHOLE]


def test_a_line_that_runs_across_a_gap_keeps_its_words():
    page = read(f"{FEE} 1 g {BOX} f 0 g {at(148, 702, 'It is due in May.', font='C')}")
    assert "It is due in May." in page.text and "48" not in page.text


def test_a_barred_cell_keeps_its_place_in_the_row():
    rows = [["Site", "2023", "2024"], ["La Rance", "500", "540"], ["Sihwa", "410", "552"]]
    cells = [at(50 + 100 * x, 680 - 14 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    assert texts(read("".join(cells) + "148 649 22 12 re f"))[-1] == "Sihwa | █ | 552"
