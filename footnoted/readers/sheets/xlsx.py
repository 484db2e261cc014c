"""An .xlsx file as grids of displayed text.

It is read as a stream, in one pass. openpyxl needs a whole workbook in memory to tell what is merged or
hidden, and a second load to tell an empty cell from a formula that was never calculated.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from footnoted.readers.office.archive import Archive, Element, link_id, tag_of
from footnoted.readers.office.runs import PLAIN, Look, joined, on_one_line, sign_font
from footnoted.readers.sheets.grid import Merge, Sheet, Workbook
from footnoted.readers.sheets.number_formats import BUILT_IN, displayed, displayed_text

LAST_COLUMN = 16_384

_YES = ("1", "true")
_UNREAD_PARTS = {"comments": "comments on cells", "drawing": "charts, pictures and text boxes"}

_Text = str | list[tuple[str, Look | None]]  # A run with no look of its own has its cell's.


def xlsx_grids(data: bytes) -> Workbook:
    return _Reader(Archive(data)).read()


class _Reader:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._book = Workbook()
        self._main = archive.related_of_kind("", "officeDocument")
        self._root = archive.tree(self._main)
        self._from_1904 = any(part.get("date1904") in _YES for part in self._root.iter("{*}workbookPr"))
        self._awaits_calculation = any(
            part.get("fullCalcOnLoad") in _YES for part in self._root.iter("{*}calcPr")
        )
        self._styles = list(_styles(archive.tree(archive.related_of_kind(self._main, "styles"))))
        strings = archive.related_of_kind(self._main, "sharedStrings")
        self._strings = list(map(_text, archive.stream(strings, "{*}si"))) if strings in archive else []

    def read(self) -> Workbook:
        parts = self._archive.related(self._main)
        for entry in self._root.iterfind("{*}sheets/{*}sheet"):
            if entry.get("state", "visible") != "visible":
                self._book.hidden_sheets += 1
                continue
            part = parts[link_id(entry)][1]
            self._book.add(self._sheet(entry.get("name", ""), part))
            for kind, _ in self._archive.related(part).values():
                if kind in _UNREAD_PARTS:
                    self._book.leave_out(_UNREAD_PARTS[kind])
        return self._book

    def _sheet(self, name: str, part: str) -> Sheet:
        sheet, number = Sheet(name), 0
        for element in self._archive.stream(part, "{*}row", "{*}col", "{*}mergeCell"):
            tag = tag_of(element)
            is_hidden = (
                element.get("hidden") in _YES or float(element.get("ht", element.get("width", 1))) == 0
            )
            if tag == "row":
                number = int(element.get("r", number + 1))
                sheet.add_row(number, *self._row(element))
                if is_hidden:
                    sheet.hidden_rows.add(number)
            elif tag == "mergeCell":
                first, _, last = element.get("ref").partition(":")
                sheet.merges.append(Merge(*_position(first), *_position(last or first)))
            elif is_hidden:
                last_column = min(int(element.get("max")), LAST_COLUMN)
                sheet.hidden_columns.update(range(max(0, int(element.get("min")) - 1), last_column))
        return sheet

    def _row(self, row: Element) -> tuple[list[str], bool]:
        cells: list[str] = []
        column, is_bold = -1, True
        for cell in row:
            reference = cell.get("r")
            column = _column(reference.rstrip("0123456789")) if reference else column + 1
            if not len(cell):
                continue
            style = int(cell.get("s", 0))
            format, look = self._styles[style] if style < len(self._styles) else ("General", PLAIN)
            if text := self._cell(cell, format, look):
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
                is_bold = is_bold and look.is_bold
        return cells, is_bold

    def _cell(self, cell: Element, format: str, look: Look) -> str:
        kind, parts = cell.get("t", "n"), {tag_of(part): part for part in cell}
        value = (parts["v"].text or "") if "v" in parts else ""
        # Programs that write formulas without working them out leave no result, or a zero in its place.
        is_missing = (not value and kind != "str") or (value == "0" and self._awaits_calculation)
        if "f" in parts and is_missing:
            return self._book.uncalculated()

        content: _Text = value
        if "is" in parts:
            content = _text(parts["is"])
        elif not value:
            return ""
        elif kind == "s":
            content = self._strings[int(value)]
        elif kind == "n":
            content = displayed(float(value), format, self._from_1904)
        elif kind == "b":
            content = "TRUE" if value in _YES else "FALSE"

        if isinstance(content, str) and not (look.is_unseen or look.shift or look.font):
            text = on_one_line(content)
        else:
            runs = [(content, None)] if isinstance(content, str) else content
            text = joined(((text, own or look) for text, own in runs), self._book.leave_out)
        return text if kind == "n" else displayed_text(text, format)


def _styles(root: Element) -> Iterator[tuple[str, Look]]:
    own = {int(one.get("numFmtId")): one.get("formatCode") for one in root.iterfind("{*}numFmts/{*}numFmt")}
    formats = BUILT_IN | own
    looks = dict(enumerate(map(_look, root.iterfind("{*}fonts/{*}font"))))
    for style in root.iterfind("{*}cellXfs/{*}xf"):
        format = formats.get(int(style.get("numFmtId", 0)), "General")
        yield format, looks.get(int(style.get("fontId", 0)), PLAIN)


def _look(font: Element) -> Look:
    values = {tag_of(part): part.get("val", "1") for part in font}
    shift = {"superscript": 1, "subscript": -1}.get(values.get("vertAlign", ""), 0)
    name = sign_font(values.get("name") or values.get("rFont", ""))
    return Look(values.get("strike") in _YES, shift, name, values.get("b") in _YES)


def _text(item: Element) -> _Text:
    """Phonetic guides, which lie deeper, are not part of it."""
    runs = item.findall("{*}r")
    if not runs:
        return _unescaped(item.findtext("{*}t", ""))
    fonts = (run.find("{*}rPr") for run in runs)
    return [
        (_unescaped(run.findtext("{*}t", "")), None if font is None else _look(font))
        for run, font in zip(runs, fonts, strict=True)
    ]


def _unescaped(text: str) -> str:
    return re.sub("_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text).replace("\r", "\n")


def _position(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]), _column(letters)


@lru_cache(maxsize=LAST_COLUMN)
def _column(letters: str) -> int:
    number = 0
    for letter in letters.strip("$").upper()[:3]:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
