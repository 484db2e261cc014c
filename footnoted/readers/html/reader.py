"""Web pages: what a page says about itself, and its main text as a person would read it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from footnoted.readers.document import Document
from footnoted.readers.html.furniture import cut_menus, label_menus
from footnoted.readers.html.linked_sheets import Sheets, base_of, with_sheets
from footnoted.readers.html.main_text import Genre, genre_of, main_text
from footnoted.readers.html.markup import add_blocks, blocks_of
from footnoted.readers.html.metadata import describe
from footnoted.readers.html.parts import is_divided, parts_of
from footnoted.readers.html.tables import TableReader
from footnoted.readers.html.tree import Block, Element
from footnoted.readers.html.walls import (
    asks_to_pay,
    declares_paywall,
    has_scripts,
    note_shell,
    refuse_stand_in,
)

FEW_CHARACTERS = 1_000
PAYWALL = "any text behind its paywall"


def read_html(text: str, url: str, sheets: Sheets | None = None, whole: bool = False) -> Document:
    parts = parts_of(text)
    first = next(parts)
    document = Document()
    # These come first, since they rest on scripts and tags that nobody sees.
    describe(first, url, document)
    if declares_paywall(first):
        document.leave_out(PAYWALL)
    genre = genre_of(first, url)
    base, given = base_of(first, url), dict(sheets or {})
    styled = (with_sheets(part, base, given) for part in chain([first], parts))
    blocks = _all_blocks if whole else _main_blocks
    add_blocks(blocks(styled, genre, url.startswith("file:"), document), document, base)
    refuse_stand_in(document)
    return document


def _main_blocks(
    parts: Iterable[Element], genre: Genre, is_own_file: bool, document: Document
) -> Iterator[Block]:
    divided: dict[object, TableReader] = {}
    for root in parts:
        all_text, code = root.text_content(), [each.text or "" for each in root.iter("script", "style")]
        may_be_shell = has_scripts(root) and not is_divided(root)
        cut_menus(root)
        blocks = blocks_of(root, divided)
        document.title = document.title or next(
            (block.text for block in blocks if block.element.tag == "h1"), ""
        )
        free = [block for block in blocks if not asks_to_pay(block)]
        if len(free) < len(blocks):
            document.leave_out(PAYWALL)
        main = main_text(root, free, genre, is_own_file)
        if may_be_shell and sum(block.length for block in main.blocks) < FEW_CHARACTERS:
            note_shell(root, free, document)
        if main.has_unread_comments:
            document.leave_out("readers' comments")
        elif _is_mostly_left_out(main.blocks, all_text, code):
            document.leave_out("its lists of links and hidden text")
        for block in main.blocks:
            if block.goes_on:  # Several blocks are held at once, and this one is a whole part.
                block.element.clear()
            yield block


def _all_blocks(
    parts: Iterable[Element], genre: Genre, is_own_file: bool, document: Document
) -> Iterator[Block]:
    """What is not the main text is labelled, and nothing is left out."""
    divided: dict[object, TableReader] = {}
    for root in parts:
        for button in root.find_class("mw-editsection"):
            button.drop_tree()
        written = [
            one.split() for one in root.xpath("//body//text()[not(ancestor::script | ancestor::style)]")
        ]
        blocks = blocks_of(root, divided)
        copies = list(map(replace, blocks))  # `main_text` empties some.
        main = {id(one) for one in main_text(root, copies, genre, is_own_file).blocks if one.length}
        for block, copy in zip(blocks, copies, strict=True):
            block.furniture = "" if id(copy) in main else "aside"
        label_menus(blocks, root)
        yield from blocks
        seen = set(root.text_content().split())
        for words in written:
            if len(words) > 2 and not seen.issuperset(words[1:-1]):  # Its ends may be glued to others.
                yield Block(" ".join(words), root, furniture="hidden")


def _is_mostly_left_out(blocks: list[Block], all_text: str, code: list[str]) -> bool:
    """Of a page of contents only the headings are kept, and that must not pass for all that it says."""
    if (kept := sum(block.length for block in blocks)) > FEW_CHARACTERS:
        return False
    return len("".join(all_text.split())) - len("".join(" ".join(code).split())) > 20 * max(kept, 100)
