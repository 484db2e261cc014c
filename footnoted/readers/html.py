"""Web pages: what a page says about itself, and its main text as a person would read it."""

from contextlib import suppress
from urllib.parse import urljoin

from footnoted.readers.body import Body
from footnoted.readers.markup import blocks_of, parse, take_down
from footnoted.readers.webpage.furniture import cut_menus
from footnoted.readers.webpage.genres import genre_of
from footnoted.readers.webpage.main_text import main_text
from footnoted.readers.webpage.metadata import describe
from footnoted.readers.webpage.walls import asks_to_pay, declares_paywall, refuse_stand_in

FEW_CHARACTERS = 1_000


def read_html(text: str, url: str) -> Body:
    root = parse(text)
    body = Body()
    # These come first, since they rest on scripts and tags that nobody sees.
    describe(root, url, body)
    has_paywall = declares_paywall(root)
    genre = genre_of(root, url)
    base = url
    with suppress(ValueError):
        base = urljoin(url, root.xpath("string(head/base/@href)"))

    cut_menus(root)
    blocks = blocks_of(root)
    body.title = body.title or next((block.text for block in blocks if block.element.tag == "h1"), "")
    free = [block for block in blocks if not asks_to_pay(block)]
    if has_paywall or len(free) < len(blocks):
        body.leave_out("any text behind its paywall")
    main = main_text(root, free, genre, is_own_file=url.startswith("file:"))
    if main.has_unread_comments:
        body.leave_out("readers' comments")
    take_down(main.blocks, body, base)
    refuse_stand_in(body)
    if _is_mostly_left_out(text, sum(len(block.text) for block in main.blocks)):
        body.leave_out("its lists of links and hidden text")
    return body


def _is_mostly_left_out(html: str, kept: int) -> bool:
    """Of a page of contents only the headings are kept, and that must not pass for all that it says."""
    if kept > FEW_CHARACTERS:
        return False
    texts = parse(html).xpath("//body//text()[not(parent::script or parent::style)]")
    return sum(len(text.strip()) for text in texts) > 20 * max(kept, 100)
