"""The passages of a web page."""

import re
from collections.abc import Iterator
from itertools import count
from urllib.parse import urljoin

from footnoted.jobs.verification.marks import MARKDOWN_LINK, link, literal, plain
from footnoted.jobs.verification.records import Passage
from footnoted.readers.html.appearance import as_seen
from footnoted.readers.html.tree import Element, parse

_BLOCKS = frozenset(
    """p div li ul ol dl dt dd blockquote section article main body header form figure figcaption details
    summary h1 h2 h3 h4 h5 h6 pre table caption center aside footer nav address tr td th""".split()  # noqa: SIM905
)
_NOT_TEXT = "//script | //style | //template | //*[contains(@class, 'mw-editsection')]"
_MENUS_AND_FORMS = (
    "//nav | //*[@role='navigation']"
    " | //form[not(.//h1 | .//main | .//article)]"  # Some sites wrap the whole page in a form.
)


def of_html(text: str, url: str) -> Iterator[Passage]:
    root = parse(text)
    written = [str(one) for one in root.xpath("//body//text()[not(ancestor::script | ancestor::style)]")]
    as_seen(root)
    seen = set(root.text_content().split())
    for element in root.xpath(_NOT_TEXT):
        element.drop_tree()
    yield from _Walker(url, root).blocks(root)
    for words in map(str.split, written):
        if len(words) > 2 and not seen.issuperset(words[1:-1]):  # Its ends may be glued to their neighbours.
            yield Passage("hidden", literal(" ".join(words)))


class _Walker:
    def __init__(self, url: str, root: Element) -> None:
        self._url = url
        self._tables = count(1)
        self._menus = set(root.xpath(_MENUS_AND_FORMS))
        main = root.xpath("//main | //article")
        self._around_main = {outer for one in main for outer in one.iterancestors()} - {
            inner for one in main for inner in one.iter()
        }
        self._main = set(main)

    def blocks(self, element: Element, depth: int = 0, number: int = 0) -> Iterator[Passage]:
        is_beside_main = element.getparent() in self._around_main and not (
            element in self._around_main or element in self._main
        )
        for passage in self._own_blocks(element, depth, number):
            is_margin = element in self._menus or (is_beside_main and _is_only_links(passage))
            yield Passage("margin", passage.text) if is_margin else passage

    def _own_blocks(self, element: Element, depth: int, number: int) -> Iterator[Passage]:
        tag = str(element.tag)
        if tag == "pre":
            yield Passage("code", element.text_content())
        elif tag == "table" and not element.xpath(".//table"):
            yield from self._table(element)
        elif tag != "head":
            depth += tag == "li"
            text, is_first = literal(element.text or ""), True
            items = count(int(start) if (start := element.get("start", "1")).isdecimal() else 1)
            for child in [*element, None]:
                if child is not None and not _holds_a_block(child):
                    text += self._inline(child) + literal(child.tail or "")
                    continue
                if text.strip():
                    yield _passage(tag if is_first else "p", text, element.get("id", ""), depth, number)
                    is_first = False
                if child is not None:
                    own = next(items) if tag == "ol" and child.tag == "li" else 0
                    inner = self.blocks(child, depth, own)
                    if tag == "li" and is_first and (opening := next(inner, None)):  # <li><p>…</p></li>
                        is_prose = opening.kind == "text"
                        yield (
                            _passage(tag, opening.text, element.get("id", ""), depth, number)
                            if is_prose
                            else opening
                        )
                        is_first = False
                    yield from inner
                    text = literal(child.tail or "")

    def _table(self, table: Element) -> Iterator[Passage]:
        yield from (Passage("text", self._inline(caption)) for caption in table.xpath("./caption"))
        number = next(self._tables)
        for row, cells in enumerate(table.xpath(".//tr")):
            column = 0
            for cell in cells.xpath("./td | ./th"):
                yield Passage("cell", self._inline(cell), cell=(number, row, column))
                column += int(span) if re.fullmatch(r"[1-9]\d?", span := cell.get("colspan", "")) else 1

    def _inline(self, element: Element) -> str:
        if not isinstance(element.tag, str):
            return ""
        inside = literal(element.text or "") + "".join(
            self._inline(e) + literal(e.tail or "") for e in element
        )
        if element.tag == "a" and (target := element.get("href", "").strip()):
            return link(inside, target if target.startswith(("#", "/wiki/")) else urljoin(self._url, target))
        if element.tag in ("sup", "code"):
            return f"<sup>{inside}</sup>" if element.tag == "sup" else f"`{element.text_content()}`"
        return f" {inside} " if element.tag in _BLOCKS or element.tag == "br" else inside


def _is_only_links(passage: Passage) -> bool:
    """Notes may stand outside the main text, and are numbered or have an id."""
    is_note = passage.number or passage.text.startswith("<a id")
    is_line = passage.kind in ("text", "item") and not is_note
    return is_line and not re.search(r"\w", plain(MARKDOWN_LINK.sub("", passage.text)))


def _holds_a_block(element: Element) -> bool:
    return any(inner.tag in _BLOCKS for inner in element.iter())


def _passage(tag: str, text: str, id: str, depth: int, number: int) -> Passage:
    text = " ".join(text.split())
    if re.fullmatch(r"h\d", tag):
        return Passage("heading", text, int(tag[1]))
    if tag == "li":
        return Passage("item", f'<a id="{id}"></a>{text}' if id else text, number, depth)
    return Passage("text", text, depth=depth)
