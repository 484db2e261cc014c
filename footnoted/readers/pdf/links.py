"""A PDF's links. They lie over the page and belong to no word, so they are found again in its text."""

import ctypes
import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple

from footnoted.readers.document import Document, Marked, Span, Table, spans_of

TELLING = 8  # So many characters of a link's own are enough to find it by.

# Words are taken along the middle of their line, which misses what is low or high.
_SOLID = re.compile(r"[^\s\x02\ufffe.,…_'‘’\"“”*-]")


class _Link(NamedTuple):
    before: str  # This tells "[3]" here from "[3]" in another paragraph.
    words: str
    target: str


def mark_links(pdf: Any, document: Document) -> None:
    waiting = {number: list(_links(pdf, page)) for number, page in enumerate(pdf, 1)}
    for _ in range(2):
        for block in document.blocks:
            if isinstance(block, Table):
                for row in block.rows:
                    row.cells = [_with_links(cell, waiting, row.where.page or 0) for cell in row.cells]
            else:
                block.text = _with_links(block.text, waiting, block.where.page or 0)
        # What stands before the others may be in the column beside them, or on another line.
        waiting = {
            page: [link._replace(before="") for link in links if len(link.words) >= TELLING]
            for page, links in waiting.items()
        }


def _with_links(text: str, waiting: dict[int, list[_Link]], page: int) -> str:
    """The links that it finds wait no longer."""
    places = [found.start() for found in _SOLID.finditer(text)]
    solid, spans, end = _solid(text), list(spans_of(text)), 0
    for own in (page, page + 1):  # Its last sentence may run over.
        for link in list(waiting.get(own, ())):
            found = solid.find(link.before + link.words, max(0, end - len(link.before)))
            if found >= 0 and (link.before or own == page):
                start = found + len(link.before)
            elif own == page and not end and solid.lstrip("([").startswith(link.words):
                start = solid.index(link.words)
            else:
                continue
            end = start + len(link.words)
            spans.append(Span("link", places[start], places[end - 1] + 1, link.target))
            waiting[own].remove(link)
    return Marked(text, spans) if spans else text


def _solid(text: str) -> str:
    return "".join(_SOLID.findall(text))


def _links(pdf: Any, page: Any) -> Iterator[_Link]:
    """Those that lead to the web."""
    raw: Any = import_module("pypdfium2.raw")
    position, annotation, text = ctypes.c_int(0), raw.FPDF_LINK(), page.get_textpage()
    while raw.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(annotation)):
        action, box = raw.FPDFLink_GetAction(annotation), raw.FS_RECTF()
        size = raw.FPDFAction_GetURIPath(pdf, action, None, 0) if action else 0
        if size > 1 and raw.FPDFLink_GetAnnotRect(annotation, ctypes.byref(box)):
            address = ctypes.create_string_buffer(size)
            raw.FPDFAction_GetURIPath(pdf, action, address, size)
            middle = (box.bottom + box.top) / 2
            band = {"bottom": middle - 1, "top": middle + 1}
            before = text.get_text_bounded(max(0, box.left - 60), right=box.left - 0.5, **band)
            if words := _solid(text.get_text_bounded(box.left + 0.5, right=box.right - 0.5, **band)):
                yield _Link(_solid(before.strip()[-6:]), words, address.value.decode(errors="replace"))
