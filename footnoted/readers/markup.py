"""An HTML tree as the blocks that its readers see: headings, paragraphs, list items and tables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from footnoted.errors import UnreadableError
from footnoted.readers.body import Body, raised

Element = Any  # lxml's stubs do not cover its HTML elements.

MAX_TAGS = 80_000
MAX_ATTRIBUTES = 200_000
MAX_CELLS = 500_000
MAX_COLUMNS = 100

HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
_CONTROLS = bytes([*range(9), 11, *range(14, 32)])
_LISTS = frozenset(["ul", "ol"])
_BLOCKS = {*HEADINGS, *_LISTS} | set(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure
    footer form header hr li main nav p pre section summary table td th tr""".split()  # noqa: SIM905
)
_UNSEEN = frozenset(
    """annotation annotation-xml audio button canvas datalist del dialog iframe noembed noframes noscript
    object rp rt s script select strike style svg template textarea title video""".split()  # noqa: SIM905
)
_HIDING_CLASSES = frozenset([".hidden", ".d-none", ".sr-only", ".visually-hidden", ".screen-reader-text"])
_SHOWN_ON_WIDE_SCREENS = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_HIDING_STYLE = re.compile(
    r";(?:display:none|visibility:(?:hidden|collapse)|opacity:0(?:\.0+)?[;!]|(?:left|top|text-indent):-\d{4}"
    r"|clip:rect\([01](?:px)?,?[01])"
)
_NO_ROOM = re.compile(r";(?:max-)?(?:height|width):[01](?:px)?[;!]")
_INVISIBLE_INK = re.compile(r";(?:font-size:(?:0[a-z%]*|1p[xt])|color:transparent)[;!]")
_CONSENT = re.compile(
    r"(?:cookies?|consent|gdpr)[-_]?(?:banner|bar|box|consent|dialog|law|message|modal|notice|popup|wall)"
    r"|onetrust|cookiebot|didomi|qc-cmp|cc-window|\.cookies?(?!\S)"
)


@dataclass(slots=True)
class Block:
    text: str
    element: Element
    depth: int = 0  # Of list nesting.
    links: list[tuple[str, str]] = field(default_factory=list)
    rows: list[list[str]] | None = None  # A table's; `text` is then its caption.
    header_rows: int = 0


def parse(html: str) -> Element:
    """Parse in pieces, so that a page of endless tags is refused before it fills the memory."""
    from lxml import etree
    from lxml.html import HtmlElement

    library: Any = etree
    parser = library.HTMLPullParser(
        ["start"], encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    parser.set_element_class_lookup(library.ElementDefaultClassLookup(element=HtmlElement))
    html = re.sub(r"</(?i:body|html)\s*>", "", html).strip() or "<p>"
    html = re.sub(r"<[a-zA-Z][^<>]{5000,}+", _without_endless_attributes, html)
    tags = attributes = 0
    for start in range(0, len(html), 65_536):
        parser.feed(html[start : start + 65_536].encode(errors="ignore").translate(None, _CONTROLS))
        for _, element in parser.read_events():
            tags += 1
            attributes += len(element.attrib)
        if tags > MAX_TAGS or attributes > MAX_ATTRIBUTES:
            raise UnreadableError(f"too large: over {MAX_TAGS:,} tags or {MAX_ATTRIBUTES:,} attributes")
    root = parser.close()
    return HtmlElement() if root is None else root


def _without_endless_attributes(tag: re.Match[str]) -> str:
    """The parser's time grows with the square of the number of attributes in one tag."""
    unquoted = re.sub(r""""[^"]*+"?|'[^']*+'?""", "", tag[0])
    return "<span hidden" if len(unquoted.split(maxsplit=1000)) > 1000 else tag[0]


def blocks_of(root: Element) -> list[Block]:
    """What a browser would show. The rest is cut out of the tree."""
    from lxml import etree

    selectors = _hiding_selectors(root)
    for element in root.iterdescendants("*"):
        if _is_unseen(element, selectors):
            element.tag = "unseen"
    etree.strip_elements(root, "unseen", with_tail=False)
    return list(_walk(root))


def take_down(blocks: list[Block], body: Body, base: str) -> None:
    for block in blocks:
        if block.rows is not None:
            body.table(block.rows, block.text, block.header_rows)
        elif block.element.tag in HEADINGS:
            body.heading(block.text)
        elif block.depth and block.text:
            body.item(block.text, block.depth)
        else:
            body.paragraph(block.text)
        for target, text in block.links:
            body.link(base, target, text)


def _hiding_selectors(root: Element) -> set[str]:
    """Plain classes and ids that the page's own style sheets hide on every screen."""
    hiding: set[str] = set()
    showing: set[str] = set()
    for sheet in root.xpath("//style[not(@media='print')][not(ancestor::noscript)]/text()"):
        depth, selectors = 0, ""
        for found in re.finditer(r"([^{}]*+)([{}]|$)", sheet):
            text, brace = found.groups()
            if brace == "{":
                depth, selectors = depth + 1, text.rpartition("*/")[2]
                continue
            if depth == 1 and _hides(text):
                hiding.update(selector.strip() for selector in selectors.split(","))
            elif "display" in text and not _hides(text):
                showing.update(re.findall(r"[.#][\w-]+", selectors))
            depth, selectors = max(0, depth - 1), ""
    return hiding - showing


def _hides(style: str) -> bool:
    style = f";{''.join(style.lower().split())};"
    return bool(
        _HIDING_STYLE.search(style)
        or ("overflow:hidden" in style and "padding" not in style and _NO_ROOM.search(style))
    )


def _has_invisible_ink(style: str) -> bool:
    style = f";{''.join(style.lower().split())};".replace("white;", "#fff;").replace("#ffffff", "#fff")
    colours = re.findall(r";(?:background-color|background|color):([^;]+)", style)
    same = ";color:" in style and len(colours) == 2 and colours[0] == colours[1] != "inherit"
    return same or bool(_INVISIBLE_INK.search(style))


def _is_unseen(element: Element, hiding_selectors: set[str]) -> bool:
    if element.tag in _UNSEEN:
        return True
    attributes = dict(element.items())
    if not attributes or element.tag == "body":
        return False
    if attributes.get("hidden", "until-found") != "until-found":
        return True
    # Children may set an ink of their own, so it only tells about an element that has text itself.
    if (style := attributes.get("style")) and (
        _hides(style) or (_has_invisible_ink(style) and (len(element) < 2 or (element.text or "").strip()))
    ):
        return True

    classes = attributes.get("class", "")
    names = ["#" + attributes.get("id", ""), *("." + name for name in classes.split())]
    hidden = (
        not hiding_selectors.isdisjoint(names)
        or (not _HIDING_CLASSES.isdisjoint(names) and not _SHOWN_ON_WIDE_SCREENS.search(classes))
        or attributes.get("aria-hidden") == "true"
        or attributes.get("role") in ("dialog", "alertdialog")
        or (element.tag in ("div", "section", "aside", "p") and _CONSENT.search(" ".join(names).lower()))
    )
    # A wrapper of the whole page may be marked so until its scripts have run.
    return bool(hidden) and next(element.iter("h1", "main", "article"), None) is None


def _walk(root: Element, tables: bool = True) -> Iterator[Block]:
    from lxml import etree

    walker: Any = etree.iterwalk(root, events=("start", "end"))
    open_blocks = [root]
    pieces: list[str] = []
    links: list[tuple[str, str]] = []
    depth = 0
    target = ""  # Of the link that is open.

    def add(text: str | None) -> None:
        if text:
            pieces.append(text)
            if target and links and links[-1][0] == target:
                links[-1] = (target, links[-1][1][:1000] + text)
            elif target:
                links.append((target, text))

    for event, element in walker:
        tag = element.tag
        if tag == "a":
            target = element.get("href", "") if event == "start" else ""
        blank_line = tag == "br" and event == "start" and not (element.tail or "").strip()
        if tag in _BLOCKS or blank_line or element is root:
            if text := "".join(pieces).strip():
                holder = open_blocks[-1]
                for part in text.split("\n\n") if holder.tag == "pre" else [text]:
                    yield Block(part, holder, depth, links)
            pieces, links = [], []

        if event == "end":
            if tag in _BLOCKS:
                open_blocks.pop()
            depth -= tag in _LISTS
            add(element.tail)
            continue
        if tag in _BLOCKS:
            open_blocks.append(element)
        depth += tag in _LISTS
        if tag == "table" and tables and (table := _table(element)):
            yield table
            walker.skip_subtree()
        elif tag == "sup":
            add(raised(element.text_content()))
            walker.skip_subtree()
        elif tag == "math" and element.get("alttext"):
            add(element.get("alttext"))
            walker.skip_subtree()
        else:
            add(" " if tag == "br" else element.text)


def _table(table: Element) -> Block | None:
    """A table of data, with merged cells spelt out. One that only lays out the page is not."""
    rows = table.xpath("tr | */tr")
    nested = next(table.iterdescendants("table", "h1", "h2"), None) is not None
    if nested or table.get("role") == "presentation" or len(rows) < 2:
        return None

    caption = table.find("caption")
    block = Block("" if caption is None else caption.text_content(), table)
    grid: list[list[str]] = []
    hanging: dict[int, tuple[str, int]] = {}  # By column: a cell from above, and its last row.
    for number, row in enumerate(rows):
        cells = list(row.iterchildren("td", "th"))
        is_header = row.getparent().tag == "thead" or all(
            cell.tag == "th" or not cell.text_content().strip() for cell in cells
        )
        is_header = is_header and block.header_rows == len(grid)
        texts: list[str] = []
        for cell in [*cells, None]:
            while hanging.get(len(texts), ("", -1))[1] >= number:
                texts.append(hanging[len(texts)][0])
            if cell is None or len(texts) >= MAX_COLUMNS:
                break
            parts = list(_walk(cell, tables=False)) if len(cell) else [Block(cell.text or "", cell)]
            text = " ".join(part.text for part in parts)
            if len(text) > 1500:
                return None
            block.links += [link for part in parts for link in part.links]
            for copy in range(1 if len(cells) == 1 else _span(cell, "colspan")):
                shown = text if not copy or len(text) < 60 else ""
                hanging[len(texts)] = (shown[:200], number + _span(cell, "rowspan") - 1)
                texts.append(shown)
        if len(texts) == 1 and not grid and not block.text:
            block.text = texts[0]
        elif any(text.strip() for text in texts):
            block.header_rows += is_header
            grid.append(texts)
        if len(grid) * len(texts) > MAX_CELLS:
            raise UnreadableError(f"too large: a table of over {MAX_CELLS:,} cells")

    if max(map(len, grid), default=0) < 2:
        return None
    # Where each row opens with its own name, the first row is no header.
    named_rows = [cell.tag for cell in rows[0].iterchildren("td", "th")] == ["th", "td"]
    block.header_rows = min(block.header_rows, 4) or int(not named_rows)
    block.rows = grid
    return block


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "")[:4]
    return min(max(int(value), 1), MAX_COLUMNS) if value.isdecimal() else 1
