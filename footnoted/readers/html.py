"""Web pages: what a page says about itself, and its main text without menus, comments and advertising."""

import re
from collections import Counter
from contextlib import suppress
from urllib.parse import urljoin

from footnoted.errors import UnreadableError
from footnoted.readers.body import Body, garbled, iso_date
from footnoted.readers.markup import HEADINGS, Block, Element, blocks_of, parse, take_down

_DATE_NAMES = re.compile(
    r"(?:og:|article:)+published(?:_time)?|citation_(?:publication_|online_)?date"
    r"|dc(?:terms)?\.(?:date\.)?issued"
    r"|(?:\w+[.:-])*(?:(?:published|publish|publication|pub)[_-]?(?:date|time|at)|date_?published)"
    r"|(?:dc\.|dcterms\.|sailthru\.)?date"
)
_MARKED_DATES = "//*[self::time or self::abbr][@pubdate or contains(@class, 'publish')]"
_NEEDS_SCRIPTS = re.compile(
    r"(?i)(?:enable|turn on|activate) javascript|javascript is (?:required|disabled)"
    r"|^(?:loading|just a moment)\W*$"
)

_FURNITURE_TAGS = frozenset(["nav", "aside", "footer", "menu"])
_FURNITURE_NAMES = re.compile(
    r"(?<![a-z])(?:nav|navbar|navbox|navigation|menu|breadcrumbs?|footer|sidebar|complementary|contentinfo"
    r"|comments?|commentlist|disqus|related|recommended|trending|popular|share|sharing|social|newsletter"
    r"|subscribe|promo|ads?|advert(?:isement)?|sponsored|outbrain|taboola|editsection)(?![a-z])"
)
_LABEL_LENGTH = 40  # A block no longer than this is a label, not prose.


def read_html(text: str, url: str) -> Body:
    root = parse(text)
    body = Body()
    _describe(root, url, body)
    is_own_file = url.startswith("file:")
    with suppress(ValueError):
        url = urljoin(url, root.xpath("string(head/base/@href)"))

    blocks = blocks_of(root)
    body.title = body.title or next((block.text for block in blocks if block.element.tag == "h1"), "")
    blocks = _without_furniture(root, blocks)
    take_down(blocks if is_own_file else _main_text(root, blocks), body, url)
    if len(body.sentences) < 5 and any(_NEEDS_SCRIPTS.search(each.text) for each in body.sentences):
        raise UnreadableError("no readable text (it may need scripts)")
    return body


def _describe(root: Element, url: str, body: Body) -> None:
    """Title, publisher and date, only as the page declares them."""
    meta: dict[str, str] = {}
    for element in root.xpath("//*[self::meta or @itemprop='datePublished']"):
        for name in filter(None, map(element.get, ("property", "name", "itemprop"))):
            meta.setdefault(name.lower(), element.get("content") or element.get("datetime", ""))

    titles = [meta.get("citation_title"), meta.get("og:title"), root.findtext("head/title")]
    body.title = next((title.strip() for title in titles if title and not garbled(title)), "")
    publisher = meta.get("citation_journal_title") or meta.get("og:site_name") or ""
    body.publisher = "" if garbled(publisher) else publisher.strip()
    if body.publisher:
        body.title = re.sub(rf" [|–—·:-]+ {re.escape(body.publisher[:100])}$", "", body.title[:500])

    stamps = [value for name, value in meta.items() if _DATE_NAMES.fullmatch(name[:50])]
    for script in root.xpath("//script[@type='application/ld+json']/text()"):
        stamps += re.findall(r'"datePublished"\s*:\s*"([^"]{8,40})"', script)[:1]
    stamps += re.findall(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)/", url if url.startswith("http") else "")
    # Several marked dates belong to a list of articles, not to this page.
    marked = {(each.get("datetime") or each.get("title", ""))[:10] for each in root.xpath(_MARKED_DATES)}
    stamps += marked if len(marked) == 1 else []
    body.date = next(filter(None, map(iso_date, stamps)), "")


def _without_furniture(root: Element, blocks: list[Block]) -> list[Block]:
    prose = _prose_under(root, blocks)
    furniture: set[Element] = set()
    for element in root.iterdescendants("*"):
        if element.getparent() in furniture or _is_furniture(element, prose[element] / max(1, prose[root])):
            furniture.add(element)
    return [block for block in blocks if block.element not in furniture]


def _is_furniture(element: Element, share: float) -> bool:
    """`share` is its part of the page's prose: a wrapper of the article may be named "has-sidebar"."""
    names = f"{element.get('class', '')} {element.get('role', '')}".lower()
    # The id of a heading or section is made of its words, such as "related-work".
    if element.tag not in (*HEADINGS, "section") and "section" not in names.split():
        names += " " + element.get("id", "").lower()
    elif element.get("id") == "comments":
        names += " comments"
    if element.tag not in _FURNITURE_TAGS and (
        element.tag in ("body", "main") or not _FURNITURE_NAMES.search(names)
    ):
        return False
    holds_title = share > 0.1 and element.find(".//h1") is not None
    return not holds_title and share <= (0.9 if "comment" in names else 0.5)


def _main_text(root: Element, blocks: list[Block]) -> list[Block]:
    """From the headline to the end of the smallest element that holds nearly all of the prose."""
    prose = _prose_under(root, blocks)
    core = root
    while prose[core] and core.tag != "article" and len(core):
        child = max(core, key=prose.__getitem__)
        rest = [each for each in core if each is not child and prose[each]]
        text_goes_on = any(
            each.tag == "p" or (each.tag, each.get("class")) == (child.tag, child.get("class"))
            for each in rest
        )
        if (
            prose[child] < 0.8 * prose[root]
            or text_goes_on
            or child.tag in ("p", "pre", "ul", "ol", "dl", "table")
        ):
            break
        core = child

    inside = set(core.iter())
    positions = [at for at, block in enumerate(blocks) if block.element in inside]
    if not positions:
        return blocks
    start = next((at for at in range(positions[0], -1, -1) if blocks[at].element.tag == "h1"), positions[0])
    main = blocks[start : positions[-1] + 1]
    for block in filter(_is_only_links, main):
        block.text = ""  # Its links may lead somewhere, but it says nothing.
    return main


def _prose_under(root: Element, blocks: list[Block]) -> Counter[Element]:
    """For each element, the characters of running text within it."""
    prose: Counter[Element] = Counter()
    for block in blocks:
        length = len(block.text) + sum(len(cell) for row in block.rows or () for cell in row)
        prose[block.element] += max(0, length - _linked(block) - _LABEL_LENGTH)
    for element in reversed(list(root.iterdescendants())):
        if element in prose:
            prose[element.getparent()] += prose[element]
    return prose


def _linked(block: Block) -> int:
    return sum(len(text.strip()) for _, text in block.links)


def _is_only_links(block: Block) -> bool:
    return block.element.tag not in ("p", "table", *HEADINGS) and _linked(block) > 0.8 * len(block.text)
