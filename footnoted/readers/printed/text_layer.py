"""The words of a PDF page with their places, as pdfium gives them."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from importlib import import_module
from itertools import groupby
from typing import Any

from footnoted.readers.printed.shapes import Box, Rule, Word
from footnoted.readers.symbols import SYMBOL, UNKNOWN, as_shown, codes_of

_WORD = re.compile("[^ \t\r\n\xa0\ufffe]+\ufffe?")
_UNMAPPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_NEEDS_A_CLOSE_LOOK = re.compile("[\\d\uf020-\uf0ff]")
_BOLD = re.compile(r"(?i)bold|black|heavy|demi|-medi\b|cmbx|sfbx")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT_RUN = re.compile(r"[A-Za-z]+(?:[ .,-]+[A-Za-z\d]+)*|\d+(?:[.,:/٫٬]\d+)*")
_SYMBOL_SIGNS = "".join(SYMBOL.values()) + "-*·~"

_Edges = tuple[float, float, float, float]  # Left, right, bottom and top. Quicker to make than a Box.


class TextLayer:
    """One page's characters. pdfium keeps them in the order written, which is nearly always reading order."""

    def __init__(self, textpage: Any) -> None:
        raw: Any = import_module("pypdfium2.raw")
        self._raw = raw
        self._textpage = textpage  # Keeps the handle alive.
        self._handle = textpage.raw
        self._rectangle = raw.FS_RECTF()
        self._pointer = ctypes.pointer(self._rectangle)
        self._origin = ctypes.c_double(), ctypes.c_double()
        self._font_name = ctypes.create_string_buffer(200)
        count = textpage.count_chars()
        self.text: str = textpage.get_text_range()
        if len(self.text) != count:  # Something was left out, so positions would be off.
            codes = (min(raw.FPDFText_GetUnicode(self._handle, at), 0x10FFFF) for at in range(count))
            self.text = "".join(map(chr, codes)).replace("\x02", "\ufffe")

        self._probes = [found.start() for found in _WORD.finditer(self.text)][::7]
        angles = sorted(
            round(raw.FPDFText_GetCharAngle(self._handle, at) / (math.pi / 2)) % 4 for at in self._probes
        )
        self.quarter_turns = angles[len(angles) // 2] if angles else 0
        # A font with no map to Unicode gives its glyph numbers. In old TeX fonts they happen to be right.
        unmapped = sum(map(self._is_unmapped, self._probes))
        self._is_mapped = unmapped <= len(self._probes) / 2
        if not self._is_mapped and len(re.findall("[aeiou]", self.text)) < 0.15 * count:
            self.text = re.sub(r"\S", UNKNOWN, self.text)

        # Where the last word stood, and its baseline, font and weight, which the next one mostly shares.
        self._level = (0.0, 0.0)
        self._right = 0.0
        self._look = (0.0, "", False)

    def is_invisible(self) -> bool:
        """As is the text that a scanner's own OCR lays over its picture of a page."""
        objects = (self._raw.FPDFText_GetTextObject(self._handle, at) for at in self._probes)
        modes = [self._raw.FPDFTextObj_GetTextRenderMode(each) for each in objects]
        return modes.count(self._raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes) / 2

    def words(self, cuts: list[Rule]) -> Iterator[Word]:
        """A word is also parted where one of `cuts` starts or ends inside it."""
        for start, end in self._lines():
            line = self.text[start:end]
            if _RIGHT_TO_LEFT.search(line) and len(_RIGHT_TO_LEFT.findall(line)) > len(
                re.findall("[A-Za-z]", line)
            ):
                yield from self._right_to_left(start, end)
                continue
            for at, found in enumerate(_WORD.finditer(self.text, start, end)):
                yield from self._parts(found.start(), found.end(), not at, cuts)

    def _parts(self, start: int, end: int, opens_line: bool, cuts: list[Rule]) -> Iterator[Word]:
        """Most words are set alike from end to end. In the others, each character is looked at."""
        first = self._edges(start)
        last = self._edges(end - 1) if end - start > 1 else first
        left, right, bottom, top = first[0], last[1], first[2], first[3]
        cut_at = _ends_inside(cuts, (left, right, bottom, top)) if cuts else []
        is_uneven = abs(last[2] - bottom) + abs(last[3] - top) > 0.05
        if not (cut_at or is_uneven or _NEEDS_A_CLOSE_LOOK.search(self.text, start, end)):
            yield self._word(start, end, (left, right, bottom, top), opens_line, is_plain=not opens_line)
            return

        part_start, before, is_glued = start, first, False
        for at in range(start + 1, end):
            edges = self._edges(at) if at < end - 1 else last
            is_apart = edges[0] - before[1] > 0.3 * (top - bottom)
            if (
                is_apart
                or abs(edges[2] - before[2]) + abs(edges[3] - before[3]) > 0.05
                or (cut_at and any(before[0] + before[1] < 2 * x <= edges[0] + edges[1] for x in cut_at))
            ):
                part = (first[0], before[1], first[2], first[3])
                yield self._word(part_start, at, part, opens_line and part_start == start, is_glued=is_glued)
                part_start, first, is_glued = at, edges, not is_apart
            before = edges
        part = (first[0], last[1], first[2], first[3])
        yield self._word(part_start, end, part, opens_line and part_start == start, is_glued=is_glued)

    def _word(
        self,
        start: int,
        end: int,
        edges: _Edges,
        opens_line: bool,
        is_glued: bool = False,
        is_plain: bool = False,
    ) -> Word:
        left, right, bottom, top = edges
        follows_closely, self._right = left - self._right < 0.5 * (top - bottom), right
        if not (is_plain and follows_closely and (bottom, top) == self._level):
            font = self._font(start)
            self._level, self._look = (bottom, top), (self._baseline(start), font, bool(_BOLD.search(font)))
        baseline, font, is_bold = self._look

        text = self.text[start:end]
        if (codes := codes_of(font)) is not None:
            # Where the PDF maps such a font to Unicode, its signs have come out right already.
            text = as_shown(text, font, keep=_SYMBOL_SIGNS if codes is SYMBOL else "")
        elif (self._is_mapped or text[0] > "\xff") and self._is_unmapped(start):
            text = "\x00" * len(text)
        text = _UNMAPPED.sub(UNKNOWN, text)
        if opens_line and text in (UNKNOWN, "·") and self.text[end : end + 1].isspace():
            text = "•"  # One unknown glyph at the start of a line is a bullet.
        return Word(text, left, right, baseline, top - bottom, opens_line, is_glued, is_bold)

    def _lines(self) -> list[tuple[int, int]]:
        """Where each line starts and ends. pdfium breaks a right-to-left line where its direction changes."""
        mixed = _RIGHT_TO_LEFT.search(self.text)
        spans: list[tuple[int, int]] = []
        for found in re.finditer("[^ \r\n\ufffe][^\r\n\ufffe]*\ufffe?", self.text):
            start = found.start()
            if mixed and spans and abs(self._edges(start)[2] - self._edges(spans[-1][0])[2]) < 4:
                start = spans.pop()[0]
            spans.append((start, found.end()))
        return spans

    def _is_unmapped(self, position: int) -> bool:
        return bool(self._raw.FPDFText_HasUnicodeMapError(self._handle, position) == 1)

    def _font(self, position: int) -> str:
        size = self._raw.FPDFText_GetFontInfo(self._handle, position, self._font_name, 200, None)
        return self._font_name.value.decode("latin-1") if 0 < size <= 200 else ""

    def _baseline(self, position: int) -> float:
        x, y = self._origin
        self._raw.FPDFText_GetCharOrigin(self._handle, position, x, y)
        return (y.value, x.value, -y.value, -x.value)[self.quarter_turns]

    def _edges(self, position: int) -> _Edges:
        self._raw.FPDFText_GetLooseCharBox(self._handle, position, self._pointer)
        box = self._rectangle
        if not self.quarter_turns:
            return box.left, box.right, box.bottom, box.top
        box = Box(box.left, box.right, box.bottom, box.top).turned(self.quarter_turns)
        return box.left, box.right, box.bottom, box.top

    def _right_to_left(self, start: int, end: int) -> Iterator[Word]:
        """An Arabic or Hebrew line, ordered by position: pdfium swaps its runs and reverses ligatures."""
        glyphs = []
        inked = (at for at in range(start, end) if not self.text[at].isspace())
        for (left, right, bottom, top), group in groupby(inked, self._edges):
            positions = list(group)
            text = "".join(UNKNOWN if self._is_unmapped(at) else self.text[at] for at in positions)[::-1]
            if unicodedata.combining(text[0]):
                left = right = (left + right) / 2  # A vowel mark follows the letter that it sits on.
            # Mirrored, so that the rules of layout hold as they do for other lines.
            glyphs.append(Word(text, -right, -left, self._baseline(positions[0]), top - bottom))

        cells: list[Word] = []
        for glyph in sorted(glyphs, key=lambda glyph: glyph.left):
            if cells and (gap := glyph.left - cells[-1].right) < cells[-1].height:
                cells[-1].text += " " * (gap > 0.12 * cells[-1].height) + glyph.text
                cells[-1].right = max(cells[-1].right, glyph.right)
            else:
                cells.append(glyph)
        for cell in cells:
            cell.text = _LEFT_TO_RIGHT_RUN.sub(lambda run: run[0][::-1], cell.text)
            if re.match(r"[^(]*\).*\(", cell.text[:300]):  # Some writers store brackets as they look.
                cell.text = cell.text.translate(str.maketrans("()", ")("))
            cell.opens_line = cell is cells[0]
            yield cell


def _ends_inside(rules: list[Rule], word: _Edges) -> list[float]:
    left, right, bottom, top = word
    level = (rule for rule in rules if bottom < rule.level < top)
    return [end for rule in level for end in (rule.left, rule.right) if left < end < right]
