"""A document's reference list and notes: taking them out of the text, and looking marks up in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from footnoted.jobs.verification.marks import MARKDOWN_LINK, Note, addresses_in, citation_of, plain
from footnoted.jobs.verification.records import Citation, Passage
from footnoted.language.names import fold
from footnoted.language.sentences import ends_sentence
from footnoted.report.phrases import in_any_language
from footnoted.text import shorten

_TITLES = (
    r"references?(?: (?:list|and notes))?|(?:key |cited )?(?:sources?|citations)(?: cited| used)?|works cited"
    r"|bibliography|(?:foot|end)?notes(?: and references)?|literature(?: cited)?|literatur(?:verzeichnis)?"
    r"|einzelnachweise|bibliographie|bibliograf[ií]a|fuentes|obras citadas|литература|参考资料|引用的著作"
    r"|引用文献|참고 ?(?:문헌|자료)"
)
_DEFINITION = re.compile(r"\s*\[\^?([^\[\]]{1,60})\]:\s*(.*)", re.S)
_NUMBERED = re.compile(
    r"\s*(?:<a id[^>]*></a>)?(?:\\?\[(\d{1,4})\\?\]|(\d{1,4})\\?[.)]\s|<sup>(\d{1,4})</sup>)\s*"
)
_LINKED_NUMBERS = re.compile(r"\s*(?:\[\\?\[\d+\\?\]\]\(\S+\)\s*)+")
_YEAR = re.compile(r"\b((?:1[5-9]|20)\d\d[a-z]?|n\.d\.(?:-?[a-z])?)(?!\w)")
_AUTHOR_FIRST = re.compile(r"\n(?=[^\W\d_][\w'’ -]{1,60}(?:, [A-Z]|\.? \((?:\d{4}|n\.d)))")
_FILE_NAME = re.compile(r"\w\.[a-z]{2,5}\b")
_ARCHIVES = ("web.archive.org", "archive.today", "archive.is", "archive.ph", "webcitation.org")


def is_reference_title(text: str) -> bool:
    title = re.sub(r"^[\W\d]+|\W+$", "", text.lower())
    return bool(re.fullmatch(_TITLES, title)) or title in map(str.lower, in_any_language("References"))


@dataclass
class References:
    by_key: dict[str, Citation] = field(default_factory=dict)
    entries: list[Citation] = field(default_factory=list)
    is_wikipedia: bool = False

    def has(self, key: str) -> bool:
        return key in self.by_key or (key == "wiki" and self.is_wikipedia)

    def of_note(self, note: Note) -> Citation:
        lost = Citation(dead_end=f"the mark [{note.key}] leads nowhere: the document lists no such reference")
        found = self.by_key.get(note.key, lost)
        # A note may itself say "Hale 2019, p. 7", of a work that is listed in full elsewhere.
        if not found.urls and not _FILE_NAME.search(found.name) and (year := _YEAR.search(found.name)):
            surname = found.name.split()[0].strip(",")
            return self.of_author(surname, year[1], with_address=True) or found
        return found

    def of_author(self, surname: str, year: str, with_address: bool = False) -> Citation | None:
        """The entry whose first author and year, with its letter, these are."""
        wanted = re.compile(rf"\W*(?:[A-Z]\.? ?){{0,3}}(?:[\w'’-]+ ){{0,2}}{re.escape(fold(surname))}\b")
        for entry in self.entries:
            is_same = wanted.match(fold(entry.name)) and year in _YEAR.findall(entry.name)[:2]
            if is_same and (entry.urls or not with_address):
                return entry
        return None

    def add(self, text: str, *keys: str) -> None:
        addresses = [one for one in addresses_in(text) if not one.startswith(("#", "/wiki/", "./"))]
        if re.fullmatch(r"https?://[^\"<>\[\]]+\.\w{2,5}", text.strip()):  # Perplexity leaves spaces in them.
            addresses = [text.strip()]
        self.is_wikipedia |= "#cite_ref" in text or "cite_note" in text
        name = re.sub(r"^(?:[↑^] ?)?(?:[a-z] )*", "", plain(text))
        cited = [citation_of(address) for address in addresses]
        urls = dict.fromkeys(
            url for one in cited for url in one.urls if "wikipedia.org/wiki/Special" not in url
        )
        # The original comes first, and its archived copy stands in if it has gone.
        ordered = sorted(urls, key=lambda url: any(archive in url[:40] for archive in _ARCHIVES))
        names = [name, *(one.name for one in cited if not one.urls)]
        citation = Citation(
            tuple(ordered[:3]), shorten(" ".join(names[::-1]), 400), hint=cited[0].hint if cited else ""
        )
        self.entries.append(citation)
        for key in [*keys, *re.findall(r'^\s*<a id="([^"]+)"', text)]:
            self.by_key.setdefault(key.lower(), citation)
            self.by_key.setdefault(key, citation)


def split_references(passages: Sequence[Passage]) -> tuple[list[Passage], References]:
    """The passages that say something, and the references that the rest hold."""
    references, body = References(), []
    listed: list[Passage] = []
    level = 0  # Of the heading that opened a reference list.
    for passage in _with_titles(passages):
        if passage.kind == "heading" and passage.number <= level:
            body += _take_entries(listed, references)
            level, listed = 0, []
        if passage.kind != "code" and (definition := _DEFINITION.fullmatch(passage.text)):
            references.add(definition[2], definition[1])
        elif passage.kind == "heading" and is_reference_title(plain(passage.text)):
            level = level or passage.number
        elif level:
            listed.append(passage)
        elif plain(passage.text) != "⁂":
            body.append(passage)
    body += _take_entries(listed, references)
    return _without_closing_list(body, references), references


def _with_titles(passages: Sequence[Passage]) -> Iterator[Passage]:
    """A list's title is often only a line in bold. As a subheading, "Notes" may head prose."""
    for passage in passages:
        is_title = (
            passage.kind == "text" and len(passage.text) < 40 and is_reference_title(plain(passage.text))
        )
        yield replace(passage, kind="heading", number=6) if is_title else passage


def _take_entries(listed: Sequence[Passage], references: References) -> list[Passage]:
    """File a reference section's entries. Prose under such a title is handed back, to be checked."""
    prose = []
    for passage in listed:
        if passage.kind in ("heading", "cell", "code") or passage.depth > 1:
            continue
        if passage.depth == 1 and passage.kind == "text":  # An item's further paragraph.
            continue
        for text in _entries_in(passage.text):
            numbered = _NUMBERED.match(text)
            number = next(filter(None, numbered.groups())) if numbered else str(passage.number or "")
            entry = text[numbered.end() :] if numbered and "<a id" not in numbered[0] else text
            if number or passage.kind == "item" or _reads_as_entry(text):
                references.add(entry, *filter(None, [number]))
            else:
                prose.append(replace(passage, text=text))
    return prose


def _reads_as_entry(text: str) -> bool:
    """An entry opens with its author, shows its address or is little more than a link. Prose does not."""
    shown = plain(text)
    has_author = _AUTHOR_FIRST.match(f"\n{shown}") and _YEAR.search(shown)
    is_brief = len(MARKDOWN_LINK.sub("", text).split()) < 6 and not ends_sentence(
        MARKDOWN_LINK.sub("", text).strip("() ")
    )
    return bool(
        has_author
        or any(addresses_in(shown))
        or is_brief
        or re.match(r"[^.]{2,80}\. \(?\d{4}[a-z]?\)?\.", shown)
    )


def _entries_in(paragraph: str) -> list[str]:
    """One paragraph may hold several entries: numbered in turn, or each opening with its author."""
    if not (first := _NUMBERED.match(paragraph)):
        return _AUTHOR_FIRST.split(paragraph)
    entries, number = [paragraph], int(next(filter(None, first.groups())))
    form = r"\s\\?\[{}\\?\]" if first[1] else r"\s{}[.)]\s"
    while following := re.search(form.format(number := number + 1), entries[-1]):
        entries[-1:] = [entries[-1][: following.start()], entries[-1][following.start() :]]
    return entries


def _without_closing_list(body: list[Passage], references: References) -> list[Passage]:
    """A list under no title, or under one that we do not know, is told by its form."""
    start = len(body)
    while start and _is_entry(body[start - 1]):
        start -= 1
    closing = body[start:]
    with_address = sum(any(addresses_in(passage.text)) for passage in closing)
    if not start or with_address * 2 < len(closing) or not closing:
        return body
    # Numbered steps with links end a document too, but nothing above them cites their numbers.
    is_cited = any(
        re.search(r"\[\d|<sup>|[⁰¹²³⁴-⁹]|[a-z)\d][.。]\d{1,3}(?:\s|$)", one.text) for one in body[:start]
    )
    is_bare = all(not passage.number for passage in closing)
    if references.entries or not (is_cited or is_bare):
        return body
    _take_entries([passage for passage in closing if not _LINKED_NUMBERS.match(passage.text)], references)
    return body[: start - (body[start - 1].kind == "heading")]


def _is_entry(passage: Passage) -> bool:
    text = passage.text
    if passage.kind not in ("text", "item"):
        return False
    is_address = re.fullmatch(r"<?https?://\S+", plain(text))
    return bool(passage.number or _NUMBERED.match(text) or _LINKED_NUMBERS.match(text) or is_address)
