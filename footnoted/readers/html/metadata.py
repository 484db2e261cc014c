"""What a page says about itself: its title, publisher and date."""

import re

from footnoted.readers.body import Body, iso_date
from footnoted.readers.garbling import garbled
from footnoted.readers.html.tree import Element, linked_data

_DATE_NAMES = re.compile(
    r"(?:og:|article:)+published(?:_time)?|citation_(?:publication_|online_)?date"
    r"|dc(?:terms)?\.(?:date\.)?issued"
    r"|(?:\w+[.:-])*(?:(?:published|publish|publication|pub)[_-]?(?:date|time|at)|date_?published)"
    r"|(?:dc\.|dcterms\.|sailthru\.)?date"
)
_MARKED_DATES = "(descendant::time | descendant::abbr)[@pubdate or contains(@class, 'publish')]"


def describe(root: Element, url: str, body: Body) -> None:
    """Title, publisher and date, only as the page declares them."""
    meta: dict[str, str] = {}
    for element in (*root.iter("meta"), *root.xpath("descendant::*/@itemprop[.='datePublished']/..")):
        for name in filter(None, map(element.get, ("property", "name", "itemprop"))):
            meta.setdefault(name.lower(), element.get("content") or element.get("datetime", ""))

    titles = [meta.get("citation_title"), meta.get("og:title"), root.findtext("head/title")]
    body.title = next((title.strip() for title in titles if title and not garbled(title)), "")
    publisher = meta.get("citation_journal_title") or meta.get("og:site_name") or ""
    body.publisher = "" if garbled(publisher) else publisher.strip()
    if body.publisher:
        body.title = re.sub(rf" [|–—·:-]+ {re.escape(body.publisher[:100])}$", "", body.title[:500])

    stamps = [value for name, value in meta.items() if _DATE_NAMES.fullmatch(name[:50])]
    for script in linked_data(root):
        stamps += re.findall(r'"datePublished"\s*:\s*"([^"]{8,40})"', script)[:1]
    stamps += re.findall(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)/", url if url.startswith("http") else "")
    # Several marked dates belong to a list of articles, not to this page.
    marked = {(each.get("datetime") or each.get("title", ""))[:10] for each in root.xpath(_MARKED_DATES)}
    stamps += marked if len(marked) == 1 else []
    body.date = next(filter(None, map(iso_date, stamps)), "")
