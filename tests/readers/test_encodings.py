from pathlib import Path

import pytest

from footnoted.language.text import decode
from footnoted.readers.reading import read_bytes, read_text

FAULTS = Path(__file__).parent / "faults"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("undeclared-1250.html", "420 kubičnih metara vode na sat i opskrbljuje veći dio"),
        ("stray-byte.html", "fördert 420 Kubikmeter"),
        ("windows-31j.html", "ポンプ場は毎時420"),
        ("shift-jis.csv", "北町 | 410"),
        ("plus-minus.txt", "(mean±sd) were 12"),
    ],
)
def test_a_file_is_read_as_it_was_written(name, words):
    assert words in read_bytes((FAULTS / name).read_bytes(), f"file:///{name}").text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Item,Price\nTea,£5\nCake,£12\n"),
        ("cp1252", "The tank holds 420 m³ of water and is kept at 20 °C."),
        ("cp1252", "Lead: 10 µg a litre, mean±sd"),
        ("cp1252", "docs: Verträge\nlanguage: Français\n"),
        ("cp1252", "Il contratto è valido fino a lunedì."),
        ("cp1250", "Przepływ wody wyniósł 420 metrów sześciennych."),
        ("cp1250", "Čerpací stanice přečerpá 420 krychlových metrů."),
        ("cp1251", "Город;Вода\nСевер;410\n"),
        ("koi8-r", "Прилив приходит дважды в сутки."),
        ("cp1253", "Η παλίρροια έρχεται δύο φορές."),
        ("cp1254", "Pompa istasyonu günde 420 metreküp su taşır ve değişir."),
        ("cp1255", "הגאות מגיעה פעמיים ביום."),
        ("cp1256", "بلغت تكلفة السد 420 مليون."),
        ("cp1257", "Siurblinė per dieną pakelia 420 kubinių metrų vandens."),
        ("cp874", "สถานีสูบน้ำทำงานทุกวัน"),
        ("cp932", "ポンプ場は①毎日動く。"),
        ("gbk", "城镇,水量\n北镇,410\n"),
        ("big5", "城鎮,水量\n北鎮,410\n"),
        ("cp949", "마을,수량\n북촌,410\n"),
        ("cp1252", "Erreur d'écriture"),
        ("cp850", "Die Pumpe fördert täglich 420 Kubikmeter für die Stadt."),
        ("cp852", "Przepływ wody wyniósł 420 metrów sześciennych."),
        ("cp866", "Прилив приходит дважды в сутки."),
        ("cp1252", "Name;Year founded?\r\nZürich;\r\nLondon;\r\n¥500;"),
        ("utf-8", "+AGE- ~{ab~}"),
    ],
)
def test_undeclared_text_is_read_in_its_code_page(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    text = "Plain words only. " * 30_000 + "The café costs €5."
    assert decode(text.encode(encoding))[-30:] == text[-30:]


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("x-sjis", "cp932", "①のポンプ場。"),
        ("ks_c_5601-1987", "cp949", "똠방각하 펌프장."),
        ("x-cp1250", "cp1250", "Veći dio."),
        ("iso-8859-8-i", "iso8859-8", "הגאות מגיעה."),
        ("utf-16", "utf-8", "The tide is high."),
    ],
)
def test_a_label_means_what_it_means_to_a_browser(label, encoding, text):
    page = f'<html><meta charset="{label}"><p>{text}'.encode(encoding)
    assert read_bytes(page, "https://example.org/").text == text


@pytest.mark.parametrize("code_page", ["cp1250", "cp1251", "cp1256", "koi8-r", "cp852", "cp866"])
@pytest.mark.parametrize(
    "text", ["Die Pumpe fördert 420 m³.", "It’s €12.", "Цена воды выше.", "潮が満ちる。"]
)
def test_utf8_that_was_taken_for_a_code_page_is_not_quoted(text, code_page):
    page = read_text(f"The tide is high.\n\n{text.encode().decode(code_page, 'replace')}", "file:///a.md")
    assert page.text == "The tide is high." and "garbled" in page.omissions[0]


def test_a_damaged_byte_costs_sentences_and_garbles_none():
    page = read_bytes("Tide.\nPump.\nDam.\nDie Größe wächst.\n".encode() + b"It\x92s gone.", "file:///a.txt")
    assert "Gr" not in page.text and "garbled" in page.omissions[0]


def test_only_garbled_sentences_are_left_out_and_they_are_counted():
    good = [
        "It holds 4 m³at most, or mean±sd.",
        "Przepływ był duży.",
        "The price is US£five.",
        "It is 2√π.",
        "ลบ",
    ]
    page = read_text("\n\n".join([*good, "The cafÃ© shut.", "It\ufffds gone."]), "file:///a.md")
    assert (page.text, page.omissions) == (" ".join(good), ["2 garbled sentences"])


@pytest.mark.parametrize(
    ("name", "run"),
    [
        *((name, "\r") for name in ("a.txt", "a.md", "a.csv", "a.html")),
        ("a.txt", "\f"),
        ("a.txt", "\r "),
        ("a.md", " "),
    ],
)
def test_long_runs_of_white_space_take_linear_time(name, run):
    """In quadratic time, each would pass the reader's time limit."""
    opening = "<html><p>" if name == "a.html" else ""
    page = read_bytes(f"{opening}The tide.{run * 200_000}It is high.".encode(), f"file:///{name}")
    assert "It is high." in page.text
