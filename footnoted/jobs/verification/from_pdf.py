"""The passages of a PDF: its text as the reader gives it, with the links that lie over the words."""

import ctypes
import re
from collections.abc import Iterator
from importlib import import_module
from itertools import groupby
from typing import Any

from footnoted.evidence.records import Page
from footnoted.jobs.verification.marks import link, literal
from footnoted.jobs.verification.records import Passage
from footnoted.language.sentences import is_row


def of_pdf(page: Page, data: bytes) -> Iterator[Passage]:
    links = list(_links(data))
    header, table, row = "", 0, 0
    for _, group in groupby(page.sentences, lambda sentence: sentence.paragraph):
        sentences = list(group)
        first, text = sentences[0], literal(" ".join(sentence.text for sentence in sentences))
        text = _with_links(text, links, first.page or 0, sentences[-1].page or 0)
        if is_row(first.text):
            rows = [text.split(" | ")]
            if first.lead_in != header or not row:
                header, table, row = first.lead_in, table + 1, 0
                rows.insert(0, literal(header).split(" | ")[-len(rows[0]) :])
            for cells in rows:
                yield from (Passage("cell", cell, cell=(table, row, at)) for at, cell in enumerate(cells))
                row += 1
        else:
            row = 0
            yield Passage("heading", text, 2) if page.is_heading(first) else Passage("text", text)


def _with_links(text: str, links: list[tuple[int, str, str, str]], first_page: int, last_page: int) -> str:
    """Put in, and take off the list, the links of these pages whose words stand in the text."""
    done = ""
    for entry in [entry for entry in links if first_page <= entry[0] <= last_page]:
        _, before, words, target = entry
        loosely = [
            r"[\s\\-]*".join(map(re.escape, re.sub(r"[\s\x02-]", "", part))) for part in (before, words)
        ]
        # The words before it tell "[3]" here from "[3]" in another paragraph, unless it opens this one.
        found = re.search(rf"(?:^\W{{0,2}}?|{loosely[0]}[\s\\]*?)(\\?{loosely[1]})", text)
        if found and words.strip():
            links.remove(entry)
            done, text = done + text[: found.start(1)] + link(found[1], target), text[found.end(1) :]
    return done + text


def _links(data: bytes) -> Iterator[tuple[int, str, str, str]]:
    """For each link to the web: its page, the words before it, its own words and its address."""
    pdfium: Any = import_module("pypdfium2")
    raw = pdfium.raw
    document = pdfium.PdfDocument(data)
    for number, page in enumerate(document, 1):
        position, annotation, text = ctypes.c_int(0), raw.FPDF_LINK(), page.get_textpage()
        while raw.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(annotation)):
            action, box = raw.FPDFLink_GetAction(annotation), raw.FS_RECTF()
            size = raw.FPDFAction_GetURIPath(document, action, None, 0) if action else 0
            if size > 1 and raw.FPDFLink_GetAnnotRect(annotation, ctypes.byref(box)):
                address = ctypes.create_string_buffer(size)
                raw.FPDFAction_GetURIPath(document, action, address, size)
                bottom, top = sorted((box.bottom, box.top))
                middle = (bottom + top) / 2
                band = {"bottom": middle - 1, "top": middle + 1}
                words = text.get_text_bounded(box.left + 0.5, right=box.right - 0.5, **band)
                before = text.get_text_bounded(max(0, box.left - 60), right=box.left - 0.5, **band)
                yield number, before.strip()[-6:], words, address.value.decode(errors="replace")
