"""What every reader fills: headings, paragraphs, lists and tables become clean, bounded sentences."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from urllib.parse import urldefrag, urljoin

from footnoted.errors import UnreadableError
from footnoted.evidence.records import Link, Sentence
from footnoted.language.sentences import MAX_SENTENCE, split_run_on, split_sentences
from footnoted.readers.garbling import garbled
from footnoted.readers.tables.long_tables import Tables
from footnoted.text import one_line, shorten

MAX_CHARACTERS = 100_000_000
MAX_SENTENCES = 2_000_000
MAX_LINKS = 100

BULLET = re.compile(r"\s*(?:[•◦▪‣●○■\uf0a7\uf0b7]\s*|(?:[-*–]|\(?(?:\d{1,2}|[a-z])\)|\d{1,2}\.)\s+)")

_INVISIBLE = re.compile("[\u00ad\u200b\u2060\U000e0000-\U000e007f]")
_LIGATURE = re.compile("[\ufb00-\ufb06\ufb50-\ufdef\ufe70-\ufefc]")
_ICONS = re.compile("^[\ue000-\uf8ff] ?| [\ue000-\uf8ff]$")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


def clean(text: str) -> str:
    if not text.isascii():
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = _ICONS.sub("", unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).strip())
    return one_line(text)


def iso_date(text: str) -> str:
    """The day with which a year-first time stamp opens, or nothing."""
    found = re.match(r"\s*(1[5-9]\d\d|20\d\d)(?:[-/](\d\d?)[-/](\d\d?)|(\d\d)(\d\d))(?!\d)", text)
    try:
        day = datetime.date(*map(int, filter(None, found.groups()))).isoformat() if found else ""
    except ValueError:
        return ""
    return "" if day == "1970-01-01" else day  # What a site prints when it has no date.


def raised(text: str) -> str:
    """Superscript as text, so that 10⁶ is not quoted as 106, nor a footnote mark as a digit."""
    if re.fullmatch(r"[0-9+−–-]+", text):
        return text.translate(str.maketrans("0123456789+−–-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻"))
    return f"^{text}" if text[:1].isdigit() else text


class Body:
    """A document, taken down in reading order."""

    def __init__(self) -> None:
        self.title = self.date = self.publisher = self.doi = ""
        self.authors: list[str] = []
        self.sentences: list[Sentence] = []
        self.links: dict[str, Link] = {}
        self.garbled = 0  # Sentences left out as garbled.
        self.omissions: list[str] = []
        # New sentences take these three as they stand.
        self.page: int | None = None
        self.place = ""
        self.ocr = False
        self._heading = ""
        self._paragraph = -1
        self._characters = 0
        self._lead_ins = [""]  # The last line of prose, then the last item at each depth of a list.
        self._tables = Tables()
        self._header: tuple[list[str], list[str]] = ([], [])  # The last row's, as given and as cleaned.

    def start_part(self, place: str, heading: str = "") -> None:
        """A slide, message or chapter, to which the heading and the list of the one before do not apply."""
        self.place, self._heading, self._lead_ins = place, shorten(clean(heading), 200), [""]

    def include(self, other: "Body", place: str, heading: str | None = None) -> None:
        """Take in a part that another reader read, such as an attachment."""
        other.finish()
        self.start_part(place, self._heading if heading is None else heading)
        shift = self._paragraph + 1
        for one in other.sentences:
            own_place = f"p. {one.page}" if one.page else one.place[:1].lower() + one.place[1:]
            self.sentences.append(
                replace(
                    one,
                    paragraph=one.paragraph + shift * (one.paragraph >= 0),
                    heading=one.heading or self._heading,
                    page=None,
                    place=", ".join(filter(None, (place, own_place))),
                    table=one.table and one.table + shift,
                )
            )
        self._paragraph += other._paragraph + 1
        self._characters += other._characters
        self.garbled += other.garbled
        self.omissions = list(dict.fromkeys([*self.omissions, *other.omissions]))
        self._check_size()

    def finish(self) -> None:
        """Add what code finds over the rows of each long table."""
        self.sentences, self._tables = self._tables.with_findings(self.sentences), Tables()

    def heading(self, text: str) -> None:
        if text := clean(text):
            self._heading = "" if garbled(text) else shorten(text, 200)
            self._prose(text)
            self._lead_ins = [""]

    def paragraph(self, text: str) -> None:
        if self._prose(text):
            self._lead_ins = [self.sentences[-1].text]

    def item(self, text: str, depth: int = 1) -> None:
        above = self._lead_ins[:depth]
        lead_in = shorten(" ".join(filter(None, above)), MAX_SENTENCE)
        if self._prose(text, lead_in):
            self._lead_ins = [*above, *[""] * (depth - len(above)), self.sentences[-1].text]

    def table(self, rows: Iterable[list[str]], caption: str = "", header_rows: int = 1) -> None:
        """Each row is a sentence. With no caption of its own, the line above introduces the table."""
        caption = clean(caption)
        self._prose(caption)
        caption = shorten(caption or self._lead_ins[0], 250)
        header: list[str] = []
        for row in rows:
            cells = [clean(cell) for cell in row]
            if not any(cells):
                continue
            self._row(cells, caption, [] if header_rows else header)
            if header_rows:
                header_rows -= 1
                pairs = zip_longest(header, cells, fillvalue="")
                header = [shorten(" ".join(dict.fromkeys(filter(None, pair))), 150) for pair in pairs]
        self._lead_ins = [""]

    def start_table(self) -> None:
        """The rows that follow are no part of the last table, even if their columns have the same names."""
        self._tables.has_ended = True

    def row(self, cells: list[str], caption: str, header: list[str]) -> None:
        """One row of a table, for a reader that works out each row's caption and column names itself."""
        if any(cells := [clean(cell) for cell in cells]):
            if header != self._header[0]:
                self._header = (list(header), [clean(name) for name in header])
            self._row(cells, clean(caption), self._header[1])
            self._lead_ins = [""]

    def leave_out(self, reason: str) -> None:
        """Tell the report's reader of a part that was not read, such as "scanned pages 4-6"."""
        if reason not in self.omissions:
            self.omissions.append(reason)

    def link(self, base: str, target: str, text: str) -> None:
        if len(self.links) < MAX_LINKS and (text := clean(text)):
            with suppress(ValueError):
                url = urldefrag(urljoin(base, one_line(target))).url
                if url.startswith(("http://", "https://")) and url != urldefrag(base).url:
                    self.links.setdefault(url, Link(url, shorten(text, 150)))

    def _prose(self, text: str, lead_in: str = "") -> bool:
        """An endless paragraph is taken in parts, so that the limits stop it before it fills the memory."""
        added = [self._add(split_sentences(clean(part)), lead_in) for part in split_run_on(text, 50_000)]
        return any(added)

    def _row(self, cells: list[str], caption: str, header: list[str]) -> None:
        """A row too long for one sentence is cut between cells, and each part keeps its names."""
        while not cells[-1]:
            cells.pop()
        start, first = 0, len(self.sentences)
        while start < len(cells):
            end, length = start + 1, len(cells[start])
            while end < len(cells) and (length := length + 3 + len(cells[end])) <= MAX_SENTENCE:
                end += 1
            names = header if end - start == len(cells) else header[start:end]
            parts = [caption, shorten(cells[0], 80) if start else "", " | ".join(names)]
            lead_in = " — ".join(one_line(part) for part in parts if part and not garbled(part))
            self._add(
                split_run_on(one_line(" | ".join(cells[start:end]))), shorten(lead_in, 2 * MAX_SENTENCE)
            )
            start = end
        self._tables.add(cells, caption, header, self.sentences, first)

    def _add(self, texts: list[str], lead_in: str = "") -> bool:
        readable = [text for text in texts if not garbled(text)]
        self.garbled += len(texts) - len(readable)
        readable = [text for text in readable if _LETTER_OR_DIGIT.search(text)]
        if not readable:
            return False
        self._paragraph += 1
        if self.sentences and self.sentences[-1].lead_in == lead_in:
            lead_in = self.sentences[-1].lead_in  # A long table's rows share one string.
        else:
            self._characters += len(lead_in) // 2
        self.sentences += [
            Sentence(text, self._paragraph, self._heading, lead_in, self.page, self.place, self.ocr)
            for text in readable
        ]
        self._characters += sum(map(len, readable))
        self._check_size()
        return True

    def _check_size(self) -> None:
        check_length(self._characters)
        if len(self.sentences) > MAX_SENTENCES:
            raise UnreadableError(f"too large: over {MAX_SENTENCES:,} sentences or rows")


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise UnreadableError(f"too large: over {MAX_CHARACTERS:,} characters of text")
