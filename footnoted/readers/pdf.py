"""PDF: opening a file within bounds, and the words of each page with their places."""

import ctypes
import math
import re
import threading
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib import import_module
from itertools import groupby
from typing import Any

from footnoted.errors import UnreadableError
from footnoted.readers.body import Body, check_length, garbled, raised
from footnoted.readers.layout import Line, Word, lines_of, take_down

MAX_PDF_PAGES = 2_000
MAX_STREAM_BYTES = 6_000_000

_PDFIUM = threading.Lock()  # The library is not thread-safe.

_STREAM = re.compile(rb">>\s{0,4}stream\r?\n?")
_EMPTY_STREAM = zlib.compress(b" ")
_NOT_PAGE_CONTENT = re.compile(rb"/Subtype\s*/Image|/Type\s*/EmbeddedFile")
_WORD = re.compile("[^ \t\r\n\xa0\ufffe]+\ufffe?")
_UNMAPPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_LAST_DIGITS = re.compile(r"(?<![\d−-])[\d−-]{1,30}(?=[.,;:)]*$)")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT_RUN = re.compile(r"[A-Za-z]+(?:[ .,-]+[A-Za-z\d]+)*|\d+(?:[.,:/٫٬]\d+)*")
_JUNK_TITLE = re.compile(r"(?i)^(?:untitled|microsoft |powerpoint|slide \d|\S*$)|\.\w{3,4}$")


def read_pdf(data: bytes) -> Body:
    pypdfium2: Any = import_module("pypdfium2")
    data = _without_bombs(data)
    with _PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                title = document.get_metadata_value("Title") if len(document) else ""
                pages = list(_pages(document))
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
                raise UnreadableError("locked with a password") from None
            raise
        body = Body()
        take_down(pages, body)
    if not body.sentences and not body.garbled:
        raise UnreadableError("scanned: no text layer")
    if not _JUNK_TITLE.search(title[:300]) and not garbled(title):
        body.title = title
    return body


def _without_bombs(data: bytes) -> bytes:
    """pdfium unpacks a stream whole, whatever its size. A huge drawing is left out, a huge page refused."""
    budget = 50 * len(data) + 10 * MAX_STREAM_BYTES
    pieces, kept_from = [], 0
    for found in _STREAM.finditer(data):
        head = data[max(0, found.start() - 2000) : found.start()].rpartition(b" obj")[2]
        if _NOT_PAGE_CONTENT.search(head):
            continue
        limit = MAX_STREAM_BYTES * (5 if b"/Length1" in head else 1)  # A whole font is large, but inert.
        size = _unpacked_size(memoryview(data)[found.end() :], limit)
        budget -= size
        if size > limit and budget > 0 and re.search(rb"/Subtype\s*/Form", head):
            pieces += [data[kept_from : found.end()], _EMPTY_STREAM]
            kept_from = found.end() + len(_EMPTY_STREAM)
        elif size > limit or budget < 0 or head.count(b"/FlateDecode") > 1:
            raise UnreadableError("too large once unpacked")
    return b"".join([*pieces, data[kept_from:]])


def _unpacked_size(stream: memoryview, limit: int) -> int:
    unpacker, size = zlib.decompressobj(), 0
    with suppress(zlib.error):
        for start in range(0, len(stream), 4096):
            size += len(unpacker.decompress(stream[start : start + 4096]))
            if size > limit or unpacker.eof:
                break
    return size


def _pages(document: Any) -> Iterator[list[Line]]:
    if len(document) > MAX_PDF_PAGES:
        raise UnreadableError(f"too large: over {MAX_PDF_PAGES:,} pages")
    characters = 0
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as text:
            characters += text.count_chars()
            check_length(characters)
            layer = _TextLayer(text)
            # pdfium orders words by where they show, so sideways text is turned upright first.
            if page.get_rotation() != (upright := -90 * layer.quarter_turns % 360):
                page.set_rotation(upright)
                layer = _TextLayer(page.get_textpage())
            yield lines_of(layer.words(), number + 1)


class _TextLayer:
    """One page's characters. pdfium keeps them in the order written, which is nearly always reading order."""

    def __init__(self, textpage: Any) -> None:
        raw: Any = import_module("pypdfium2.raw")
        self._raw = raw
        self._textpage = textpage  # Keeps the handle alive.
        self._handle = textpage.raw
        self._rectangle = raw.FS_RECTF()
        self._pointer = ctypes.pointer(self._rectangle)
        count = textpage.count_chars()
        self._text: str = textpage.get_text_range()
        if len(self._text) != count:  # Something was left out, so positions would be off.
            codes = (min(raw.FPDFText_GetUnicode(self._handle, at), 0x10FFFF) for at in range(count))
            self._text = "".join(map(chr, codes)).replace("\x02", "\ufffe")

        probes = [found.start() for found in _WORD.finditer(self._text)][::7]
        angles = sorted(
            round(raw.FPDFText_GetCharAngle(self._handle, at) / (math.pi / 2)) % 4 for at in probes
        )
        self.quarter_turns = angles[len(angles) // 2] if angles else 0
        # A font with no map to Unicode gives its glyph numbers. In old TeX fonts they happen to be right.
        unmapped = sum(map(self._is_unmapped, probes))
        self._is_mapped = unmapped <= len(probes) / 2
        if not self._is_mapped and len(re.findall("[aeiou]", self._text)) < 0.15 * count:
            self._text = re.sub(r"\S", "\ufffd", self._text)

    def words(self) -> Iterator[Word]:
        for start, end in self._lines():
            line = self._text[start:end]
            if _RIGHT_TO_LEFT.search(line) and len(_RIGHT_TO_LEFT.findall(line)) > len(
                re.findall("[A-Za-z]", line)
            ):
                yield from self._right_to_left(start, end)
                continue
            for at, found in enumerate(_WORD.finditer(self._text, start, end)):
                left, right, bottom, top = self._box(found.start())
                text = found[0]
                if len(text) > 1:
                    right = self._box(found.end() - 1)[1]
                    text = self._with_superscript(found, bottom, top - bottom)
                if (self._is_mapped or text[0] > "\xff") and self._is_unmapped(found.start()):
                    text = "\x00" * len(text)
                # One unknown glyph at the start of a line is a bullet.
                text = _UNMAPPED.sub("•" if not at and len(text) == 1 else "\ufffd", text)
                yield Word(text, left, right, bottom, top - bottom, opens_line=not at)

    def _lines(self) -> list[tuple[int, int]]:
        """Where each line starts and ends. pdfium breaks a right-to-left line where its direction changes."""
        mixed = _RIGHT_TO_LEFT.search(self._text)
        spans: list[tuple[int, int]] = []
        for found in re.finditer("[^ \r\n\ufffe][^\r\n\ufffe]*\ufffe?", self._text):
            start = found.start()
            if mixed and spans and abs(self._box(start)[2] - self._box(spans[-1][0])[2]) < 4:
                start = spans.pop()[0]
            spans.append((start, found.end()))
        return spans

    def _is_unmapped(self, position: int) -> bool:
        return bool(self._raw.FPDFText_HasUnicodeMapError(self._handle, position) == 1)

    def _box(self, position: int) -> tuple[float, float, float, float]:
        """Left, right, bottom and top, with the page turned so that its text is upright."""
        self._raw.FPDFText_GetLooseCharBox(self._handle, position, self._pointer)
        box = self._rectangle
        left, right, bottom, top = box.left, box.right, box.bottom, box.top
        for _ in range(self.quarter_turns):
            left, right, bottom, top = -top, -bottom, left, right
        return left, right, bottom, top

    def _with_superscript(self, word: re.Match[str], bottom: float, height: float) -> str:
        """An exponent or a footnote mark must not become one more digit of a figure."""
        digits = _LAST_DIGITS.search(self._text, word.start(), word.end())
        if not digits:
            return word[0]
        start = end = digits.end()
        while start > digits.start() and self._box(start - 1)[2] > bottom + 0.2 * height:
            start -= 1
        return self._text[word.start() : start] + raised(self._text[start:end]) + self._text[end : word.end()]

    def _right_to_left(self, start: int, end: int) -> Iterator[Word]:
        """An Arabic or Hebrew line, ordered by position: pdfium swaps its runs and reverses ligatures."""
        glyphs = []
        inked = (at for at in range(start, end) if not self._text[at].isspace())
        for (left, right, bottom, top), positions in groupby(inked, self._box):
            text = "".join("\ufffd" if self._is_unmapped(at) else self._text[at] for at in positions)[::-1]
            if unicodedata.combining(text[0]):
                left = right = (left + right) / 2  # A vowel mark follows the letter that it sits on.
            # Mirrored, so that the rules of layout hold as they do for other lines.
            glyphs.append(Word(text, -right, -left, bottom, top - bottom))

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
