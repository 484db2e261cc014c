"""HTML as the blocks that a person sees, and those blocks as sentences. For any format that holds HTML."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from footnoted.language.sentences import split_sentences
from footnoted.readers import document as whole
from footnoted.readers.characters import clean
from footnoted.readers.document import Document
from footnoted.readers.html.appearance import as_seen
from footnoted.readers.html.blocks import walk
from footnoted.readers.html.tables import SCALE, TableReader
from footnoted.readers.html.tree import HEADINGS, UNKNOWN, Block, Element, Row, parse
from footnoted.text import shorten

__all__ = ["blocks_of", "parse", "take_down"]

_NOTE = re.compile(r"(?i)(?:\(|all |note|figures|amounts|values|in ).{0,120}")
UNREAD_PICTURES = "passages that rest on a formula or an icon that is only drawn"


def blocks_of(root: Element, divided: dict[object, TableReader] | None = None) -> list[Block]:
    """What a browser would show. The rest is cut out of the tree."""
    as_seen(root)
    return list(walk(root, {} if divided is None else divided))


def take_down(blocks: Iterable[Block], document: Document, base: str) -> None:
    caption, lent_header = "", list[str]()
    for before, block, after in _with_neighbours(blocks):
        if block.rows is not None:
            if not block.goes_on:
                document.paragraph(_without_unknown(block.text, document))
                caption, lent_header = _caption(block, before, after), _header_above(block.rows, before)
            _take_down_rows(block.rows, caption, lent_header, document, block.goes_on)
        elif block.element.tag in HEADINGS:
            document.heading(_without_unknown(block.text, document))
        elif block.depth and block.text:
            document.item(_without_unknown(block.text, document), block.depth)
        else:
            document.paragraph(_without_unknown(block.text, document))
        for target, text in block.links:
            document.link(base, target, text.replace(UNKNOWN, ""))


def _without_unknown(text: str, document: Document) -> str:
    if UNKNOWN not in text:
        return text
    document.leave_out(UNREAD_PICTURES)
    return " ".join(sentence for sentence in split_sentences(text) if UNKNOWN not in sentence)


def _with_neighbours(blocks: Iterable[Block]) -> Iterator[tuple[list[Block], Block, list[Block]]]:
    """Each block between the three before it and the two after it. No others are held."""
    rest = iter(blocks)
    before, ahead = list[Block](), list(islice(rest, 3))
    while ahead:
        yield before, ahead[0], ahead[1:]
        before, ahead = [*before[-2:], ahead[0]], [*ahead[1:], *islice(rest, 1)]


def _take_down_rows(
    rows: list[Row], caption: str, lent_header: list[str], document: Document, goes_on: bool
) -> None:
    for row in rows:
        cells = [cell.replace(UNKNOWN, "[picture]") for cell in row.cells]
        names = [name.replace(UNKNOWN, "[picture]") for name in row.header] or lent_header
        if any("[picture]" in cell for cell in cells):
            document.leave_out("pictures in table cells")
        table = document.blocks[-1] if goes_on else None
        if not isinstance(table, whole.Table) or table.names != names:
            table = document.start_table(caption.replace(UNKNOWN, ""), names)
        goes_on = True
        document.add_row(table, whole.Row(cells, row.kind, row.groups))


def _caption(table: Block, before: list[Block], after: list[Block]) -> str:
    """The table's own caption or else the line above it, and its scale wherever near it that is given."""
    above = list(takewhile(lambda block: block.rows is None, reversed(before)))
    lines_above = [line for block in above for line in reversed(split_sentences(block.text[-600:]))]
    caption = clean(table.text)
    figure = table.element.getparent()
    in_figure = [each for each in (*above[:1], *after[:1]) if each.element.tag == "figcaption"]
    if not caption and in_figure and in_figure[0].element.getparent() in (figure, figure.getparent()):
        caption = clean(in_figure[0].text)
    elif not caption and above and above[0].element.tag not in HEADINGS:
        caption = clean("".join(lines_above[:1]))
    parts = [shorten(caption, 250)]

    if not SCALE.search(parts[0]):
        notes = [
            row.cells[0] for row in table.rows or () if not any(row.cells[1:]) or len(set(row.cells)) == 1
        ]
        notes += [line for line in (caption, *lines_above[:4]) if len(line) < 200]
        # A line below may as well introduce the next table.
        if after and not any(block.rows for block in after) and _NOTE.fullmatch(after[0].text):
            notes.append(after[0].text)
        parts += [clean(note) for note in notes if SCALE.search(note)][:1]
    return " — ".join(filter(None, parts))


def _header_above(rows: list[Row], before: list[Block]) -> list[str]:
    """A header that stays in view while the rows scroll is a table of its own, just above them."""
    above = before[-1].rows if before else None
    if above and len(above) == 1 and rows and len(above[0].cells) == len(rows[0].cells):
        return above[0].cells
    return []
