"""A document's reference list and notes: taking them out of the text, and looking marks up in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from footnoted.jobs.verification.claim_signs import states_a_figure
from footnoted.jobs.verification.entries import split_entry
from footnoted.jobs.verification.marks import (
    ADDRESS,
    MARKDOWN_LINK,
    Note,
    addresses_in,
    citation_of,
    cited_keys,
    has_mark,
    plain,
)
from footnoted.jobs.verification.records import Citation, LeftOut, Passage
from footnoted.language.names import fold
from footnoted.language.text import shorten
from footnoted.report.phrases import in_any_language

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
_OWN_LABEL = re.compile(rf"^(?:\s*\[[^\[\]]+\]:|{_NUMBERED.pattern})", re.M)
_LINKED_NUMBERS = re.compile(r"\s*(?:\[\\?\[\d+\\?\]\]\(\S+\)\s*)+")
_YEAR = re.compile(r"\b((?:1[5-9]|20)\d\d[a-z]?|n\.d\.(?:-?[a-z])?)(?!\w)")
_AUTHOR_FIRST = re.compile(r"\n(?=[^\W\d_][\w'’ -]{1,60}(?:, [A-Z]|\.? \((?:\d{4}|n\.d)))")
_DESTINATION = re.compile(r"""(<[^<>]*>|\S*[/.#]\S+)(?:\s+(?:".*"|'.*'|\(.*\)))?[ \t]*(?:\n|$)""")
# Under an entry, a report of ours quotes the source and shows its workings.
_UNDER_AN_ENTRY = re.compile(r'<a id="q|["“].*”|"[^"]+"|[^`]{1,30}`[^`=]+ = [^`]+`$')
_DESCRIBES_A_WORK = re.compile(
    r"(?:\W|no|number|id|ref(?:erence)?s?|sources?|citations?|titles?|names?|authors?|year|date|publish(?:er|ed)"
    r"|publication|journal|type|kind|urls?|links?|address|doi|accessed|pages?)*",
    re.I,
)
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


@dataclass(frozen=True)
class _Entry:
    text: str
    key: str
    source: str  # The part that names a source.
    remark: str  # The part that is to be checked.


def split_references(passages: Sequence[Passage]) -> tuple[list[Passage], References, list[LeftOut]]:
    """The passages that say something, the references, and the words that only name those.

    A title or a list's place says where entries may stand. Only its own words make something an entry.
    """
    passages = list(_with_titles(passages))
    cited = _keys_cited_in(passages)
    listed = set(_under_titles(passages))
    entries = {at: found for at, one in enumerate(passages) if (found := _definition(one, cited))}
    for at in sorted(listed - entries.keys()):
        entries[at] = _entries_of(passages[at], cited)
    if not any(entry.source for found in entries.values() for entry in found):
        entries = _untitled_list(passages, cited) | {at: found for at, found in entries.items() if found}

    references = References()
    # Where notes and references have the same numbers, a mark means the one that only names a source.
    for entry in sorted((e for at in sorted(entries) for e in entries[at]), key=lambda e: bool(e.remark)):
        if entry.source or entry.key:
            references.add(entry.text, *filter(None, [entry.key]))

    body: list[Passage] = []
    left_out: list[LeftOut] = []
    tables = set(_tables_of_works([passages[at] for at in sorted(listed)]))
    entry_depth = 0.0  # Of the entry that the passage stands under.
    for at, passage in enumerate(passages):
        found = entries.get(at, [])
        # In Word, bullets under a numbered entry may be a list of their own, at the same level.
        depth = passage.depth and passage.depth + (0 if passage.number else 0.5)
        is_part = 0 < entry_depth < depth and _UNDER_AN_ENTRY.match(passage.text)
        if passage.cell[0] in tables and passage.cell[2] and left_out:  # A row is one entry.
            left_out[-1] = LeftOut("reference", f"{left_out[-1].text} | {plain(passage.text)}")
            continue
        if passage.cell[0] in tables or (is_part and not has_mark(passage.text)):
            left_out.append(LeftOut("reference", plain(passage.text)))
            continue
        if not 0 < entry_depth < depth:
            entry_depth = depth if any(entry.source for entry in found) else 0
        if any(entry.source or entry.key for entry in found):
            left_out += [LeftOut("reference", plain(entry.source)) for entry in found if entry.source]
            body += [replace(passage, text=entry.remark) for entry in found if entry.remark]
        elif plain(passage.text) != "⁂":
            body.append(passage)
    return body, references, left_out


def _with_titles(passages: Sequence[Passage]) -> Iterator[Passage]:
    """A list's title is often only a line in bold."""
    for passage in passages:
        is_title = (
            passage.kind == "text" and len(passage.text) < 40 and is_reference_title(plain(passage.text))
        )
        yield replace(passage, kind="heading", number=6) if is_title else passage


def _keys_cited_in(passages: Sequence[Passage]) -> set[str]:
    keys: set[str] = set()
    for passage in passages:
        text = _OWN_LABEL.sub("", passage.text)
        keys.update(cited_keys(text), (key.lower() for key in re.findall(r"\]\[([^\[\]]+)\]", text)))
    return keys


def _under_titles(passages: Sequence[Passage]) -> Iterator[int]:
    level = 0  # Of the heading that opened a reference list.
    for at, passage in enumerate(passages):
        if passage.kind == "heading":
            level = 0 if passage.number <= level else level
            level = level or (passage.number if is_reference_title(plain(passage.text)) else 0)
        elif level:
            yield at


def _definition(passage: Passage, cited: set[str]) -> list[_Entry]:
    """A footnote or the target of a link. "[Update]: It opened." is neither."""
    if passage.kind not in ("text", "item") or not (found := _DEFINITION.fullmatch(passage.text)):
        return []
    key, text = found.groups()
    is_note = passage.text.lstrip().startswith("[^")
    if not is_note and (target := _DESTINATION.match(text)):
        return [_Entry(target[0].strip(), key, target[0].strip(), text[target.end() :])]
    if is_note or key.isdigit() or key.lower() in cited:
        return [_Entry(text, key, *split_entry(text, key.lower() in cited or key in cited, is_note))]
    return []


def _entries_of(passage: Passage, cited: set[str]) -> list[_Entry]:
    if passage.kind not in ("text", "item"):
        return []
    entries = []
    for text in _entries_in(passage.text):
        numbered = _NUMBERED.match(text)
        own_number = passage.number if passage.depth <= 1 else 0
        number = next(filter(None, numbered.groups())) if numbered else str(own_number or "")
        entry = text[numbered.end() :] if numbered and "<a id" not in numbered[0] else text
        entries.append(_Entry(entry, number, *split_entry(entry, number in cited)))
    return entries


def _tables_of_works(listed: Sequence[Passage]) -> Iterator[int]:
    """Those whose every column describes a work, and those that lay out a numbered list of entries."""
    for table, group in groupby((one for one in listed if one.kind == "cell"), lambda one: one.cell[0]):
        rows = [[one.text for one in row] for _, row in groupby(group, lambda one: one.cell[1])]
        texts = [text for row in rows for text in row[1:]]
        has_only_works = all(_DESCRIBES_A_WORK.fullmatch(plain(text)) for text in rows[0]) or all(
            _NUMBERED.fullmatch(f"{row[0]} ") and not split_entry(" ".join(row[1:]), True)[1] for row in rows
        )
        has_claims = any(
            has_mark(text) or states_a_figure(plain(MARKDOWN_LINK.sub("", text))) for text in texts
        )
        if (
            has_only_works
            and not has_claims
            and any(addresses_in(" ".join(text for row in rows for text in row)))
        ):
            yield table


def _entries_in(paragraph: str) -> list[str]:
    """One paragraph may hold several entries: numbered in turn, or each opening with its author."""
    if not (first := _NUMBERED.match(paragraph)):
        return _AUTHOR_FIRST.split(paragraph)
    entries, number = [paragraph], int(next(filter(None, first.groups())))
    form = r"\s\\?\[{}\\?\]" if first[1] else r"\s{}[.)]\s"
    while following := re.search(form.format(number := number + 1), entries[-1]):
        entries[-1:] = [entries[-1][: following.start()], entries[-1][following.start() :]]
    return entries


def _untitled_list(passages: Sequence[Passage], cited: set[str]) -> dict[int, list[_Entry]]:
    """A list under no title, or under one that we do not know, is told by its form."""
    runs = groupby(range(len(passages)), lambda at: at > 0 and _is_entry(passages[at]))
    for run in reversed([list(run) for is_list, run in runs if is_list]):
        if sum(any(addresses_in(passages[at].text)) for at in run) * 2 < len(run):
            continue
        entries = {at: _untitled_entries(passages[at : at + 2], cited) for at in run}
        found = [entry for own in entries.values() for entry in own]
        # Numbered steps and findings have links too, so it takes two of these signs.
        is_last = run[-1] == len(passages) - 1
        is_cited = any(entry.key in cited for entry in found)
        names_sources = sum(bool(entry.remark) for entry in found) * 2 < len(found)
        if is_last + is_cited + names_sources >= 2:
            return entries
    return {}


def _untitled_entries(pair: Sequence[Passage], cited: set[str]) -> list[_Entry]:
    """ChatGPT gives the marks and the title, and then the address in a paragraph of its own."""
    if not (marks := _LINKED_NUMBERS.match(pair[0].text)):
        return _entries_of(pair[0], cited)
    title = pair[0].text[marks.end() :]
    is_title = ADDRESS.fullmatch(plain(pair[-1].text).strip("<>"))
    return [_Entry(title, "", pair[0].text, "")] if is_title or not title else []


def _is_entry(passage: Passage) -> bool:
    text = passage.text
    if passage.kind not in ("text", "item"):
        return False
    is_address = re.fullmatch(r"<?https?://\S+", plain(text))
    return bool(passage.number or _NUMBERED.match(text) or _LINKED_NUMBERS.match(text) or is_address)
