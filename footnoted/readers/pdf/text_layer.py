"""The words of a PDF page with their places, as pdfium gives them."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module
from itertools import groupby
from typing import Any, NamedTuple

from footnoted.readers.characters import SYMBOL, UNKNOWN, as_shown, codes_of
from footnoted.readers.colours import BAR
from footnoted.readers.pdf.shapes import STEEPEST, STRUCK, Box, Rule, Word

LINE_HEIGHT = 1.15  # Times the size of the type.

_WORD = re.compile("[^ \t\r\n\xa0\ufffe]+\ufffe?")
_UNMAPPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_UNSEEN = re.compile(f"[{BAR}{STRUCK}]+")
_HALVES = re.compile("[\ud800-\udfff]+")
_NEEDS_A_CLOSE_LOOK = re.compile("[\\d\uf020-\uf0ff]")
_BOLD = re.compile(r"(?i)bold|black|heavy|demi|-medi\b|cmbx|sfbx")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT_RUN = re.compile(r"[A-Za-z]+(?:[ .,-]+[A-Za-z\d]+)*|\d+(?:[.,:/٫٬]\d+)*")
_SYMBOL_SIGNS = "".join(SYMBOL.values()) + "-*·~"

_Edges = tuple[float, float, float, float]  # Left, right, bottom and top. Quicker to make than a Box.


class _Look(NamedTuple):
    baseline: float
    height: float
    font: str
    is_bold: bool = False
    is_symbolic: bool = False
    is_small_digit: bool = False
    slope: float = 0

    def goes_on_as(self, other: "_Look", distance: float) -> bool:
        """Whether a character this far along the line is set alike."""
        if not self.slope or abs(other.baseline - self.baseline - self.slope * distance) > 0.2:
            return other == self
        return other._replace(baseline=self.baseline) == self


class TextLayer:
    """One page's characters. pdfium keeps them in the order written, which is nearly always reading order."""

    def __init__(self, textpage: Any) -> None:
        raw: Any = import_module("pypdfium2.raw")
        self._raw = raw
        self.textpage = textpage
        self._handle = textpage.raw
        self._rectangle = raw.FS_RECTF()
        self._pointer = ctypes.pointer(self._rectangle)
        self._origin = ctypes.c_double(), ctypes.c_double()
        self._matrix = raw.FS_MATRIX()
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

        # Where the last word stood, and its look, which the next one mostly shares.
        self._level = (0.0, 0.0)
        self._right = 0.0
        self._look = _Look(0, 0, "")

    def is_invisible(self) -> bool:
        """As is the text that a scanner's own OCR lays over its picture of a page."""
        objects = (self._raw.FPDFText_GetTextObject(self._handle, at) for at in self._probes)
        modes = [self._raw.FPDFTextObj_GetTextRenderMode(each) for each in objects]
        return modes.count(self._raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes) / 2

    def replace(self, marks: dict[int, str]) -> None:
        """Put each mark in the place of the character at its position."""
        self.text = "".join(marks.get(at, character) for at, character in enumerate(self.text))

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

    def _parts(self, start: int, end: int, opens_line: bool, cuts: list[Rule]) -> list[Word]:
        """Most words are set alike from end to end. In the others, each character is looked at."""
        first = self._edges(start)
        last = self._edges(end - 1) if end - start > 1 else first
        whole = first[0], last[1], first[2], first[3]
        cut_at = _ends_inside(cuts, whole) if cuts else []
        if first[2:] == last[2:] and not cut_at and not _NEEDS_A_CLOSE_LOOK.search(self.text, start, end):
            follows_closely = not opens_line and first[0] - self._right < 0.5 * (first[3] - first[2])
            if not follows_closely or first[2:] != self._level:
                self._level, self._look = first[2:], self._look_at(start, first)
            self._right = last[1]
            return [self._word(start, end, first[0], last[1], self._look, opens_line)]

        parts: list[Word] = []
        part_start, left, is_glued = start, first[0], False
        look, before = self._look_at(start, first), first
        for at in range(start + 1, end):
            edges = self._edges(at) if at < end - 1 else last
            may_be_small = look.is_small_digit or self._is_narrow_digit(at, edges, look)
            is_alike = edges[2:] == before[2:] and not may_be_small
            new_look = look if is_alike else self._look_at(at, edges)
            is_apart = edges[0] - before[1] > 0.3 * look.height or before[0] - edges[0] > 0.6 * look.height
            is_cut = cut_at and any(before[0] + before[1] < 2 * x <= edges[0] + edges[1] for x in cut_at)
            if is_apart or is_cut or not look.goes_on_as(new_look, edges[0] - left):
                parts.append(
                    self._word(part_start, at, left, before[1], look, opens_line and not parts, is_glued)
                )
                part_start, left, is_glued, look = at, edges[0], not is_apart, new_look
            before = edges
        self._level = (0.0, 0.0)
        return [*parts, self._word(part_start, end, left, last[1], look, opens_line and not parts, is_glued)]

    def _look_at(self, position: int, edges: _Edges) -> _Look:
        raw, handle = self._raw, self._handle
        x, y = self._origin
        raw.FPDFText_GetCharOrigin(handle, position, x, y)
        baseline = (y.value, x.value, -y.value, -x.value)[self.quarter_turns]

        # A character's box follows its font's tallest sign or its own ink, so the size of the type is surer.
        raw.FPDFText_GetMatrix(handle, position, self._matrix)
        size = abs(raw.FPDFText_GetFontSize(handle, position)) * math.hypot(self._matrix.c, self._matrix.d)
        boxed = edges[3] - edges[2]
        height = LINE_HEIGHT * size if 0.25 * boxed < size < 2.5 * boxed else boxed

        length = raw.FPDFText_GetFontInfo(handle, position, self._font_name, 200, None)
        font = self._font_name.value.decode("latin-1") if 0 < length <= 200 else ""
        look = _Look(round(baseline, 1), round(height, 1), font, _is_bold(font), codes_of(font) is not None)
        tilt = math.remainder(math.atan2(self._matrix.b, self._matrix.a), math.pi / 2)
        if 0.001 < abs(tilt) < STEEPEST:
            look = look._replace(slope=round(math.tan(tilt), 4))
        return self._by_its_ink(position, look) if self._is_narrow_digit(position, edges, look) else look

    def _is_narrow_digit(self, position: int, edges: _Edges, look: _Look) -> bool:
        return edges[1] - edges[0] < 0.37 * look.height and self.text[position] in "0123456789"

    def _by_its_ink(self, position: int, look: _Look) -> _Look:
        """Some fonts have raised and lowered digits of their own, which a PDF names as plain digits."""
        sides = [ctypes.c_double() for _ in range(4)]
        self._raw.FPDFText_GetCharBox(self._handle, position, *sides)
        ink = Box(*(side.value for side in sides)).turned(self.quarter_turns)
        small = look._replace(height=0.7 * look.height, is_small_digit=True)
        if ink.bottom > look.baseline + 0.15 * look.height:
            return small._replace(baseline=look.baseline + 0.3 * look.height)
        if ink.bottom < look.baseline - 0.03 * look.height and ink.top < look.baseline + 0.32 * look.height:
            return small._replace(baseline=look.baseline - 0.12 * look.height)
        return look

    def _word(
        self,
        start: int,
        end: int,
        left: float,
        right: float,
        look: _Look,
        opens_line: bool,
        is_glued: bool = False,
    ) -> Word:
        text = self.text[start:end]
        if BAR in text or STRUCK in text:
            text = _UNSEEN.sub(_one_mark, text)
        if look.is_symbolic:
            # Where the PDF maps such a font to Unicode, its signs have come out right already.
            text = as_shown(text, look.font, keep=_SYMBOL_SIGNS if "symbol" in look.font.lower() else "")
        elif (self._is_mapped or text[0] > "\xff") and text not in (BAR, STRUCK) and self._is_unmapped(start):
            text = UNKNOWN * len(text)
        if not text.isprintable():
            text = _UNMAPPED.sub(UNKNOWN, _HALVES.sub(_whole_character, text))
        if opens_line and text in (UNKNOWN, "·") and self.text[end : end + 1].isspace():
            text = "•"  # One unknown glyph at the start of a line is a bullet.
        return Word(
            text,
            left,
            right,
            look.baseline,
            look.height,
            opens_line,
            is_glued,
            look.is_bold,
            slope=look.slope,
        )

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
            look = self._look_at(positions[0], (left, right, bottom, top))
            glyphs.append(Word(text, -right, -left, look.baseline, look.height))

        cells: list[Word] = []
        for glyph in sorted(glyphs, key=lambda glyph: glyph.left):
            if cells and (gap := glyph.left - cells[-1].right) < cells[-1].height:
                cells[-1].text += f" {glyph.text}" if gap > 0.12 * cells[-1].height else glyph.text
                cells[-1].right = max(cells[-1].right, glyph.right)
            else:
                cells.append(glyph)
        for cell in cells:
            cell.text = _LEFT_TO_RIGHT_RUN.sub(lambda run: run[0][::-1], _UNSEEN.sub(_one_mark, cell.text))
            if re.match(r"[^(]*\).*\(", cell.text[:300]):  # Some writers store brackets as they look.
                cell.text = cell.text.translate(str.maketrans("()", ")("))
            cell.opens_line = cell is cells[0]
            yield cell


@lru_cache(maxsize=256)
def _is_bold(font: str) -> bool:
    return bool(_BOLD.search(font))


def _one_mark(marks: re.Match[str]) -> str:
    """A gap amid digits still parts them."""
    around = marks.string[: marks.start()][-1:] + marks.string[marks.end() :][:1]
    return BAR if BAR in marks[0] else " " if len(around) == 2 and around.isdigit() else STRUCK


def _whole_character(halves: re.Match[str]) -> str:
    """pdfium gives rarer characters in two halves. A formula's italic "x" is one, and becomes a plain "x"."""
    text = halves[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFKC", text)


def _ends_inside(rules: list[Rule], word: _Edges) -> list[float]:
    left, right, bottom, top = word
    level = (rule for rule in rules if bottom < rule.level < top)
    return [end for rule in level for end in (rule.left, rule.right) if left < end < right]
