"""Searching and reading, across the web, the user's documents and the user's own functions."""

import datetime
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from footnoted.calls import Calls
from footnoted.errors import ExcludedError, LimitError, SearchError, UnreadableError
from footnoted.events import Listener, Notice, PageRead, Searched, TaskChanged, current_task
from footnoted.evidence.records import Access, Failure, Hit, Page
from footnoted.net.addresses import site_of
from footnoted.net.deadline import UnavailableError
from footnoted.readers.reading import read_text
from footnoted.settings import Settings
from footnoted.sources.index.cache import erase_unused
from footnoted.sources.web import Web
from footnoted.text import counted, one_line, printable, shorten

if TYPE_CHECKING:
    from footnoted.sources.documents import DocumentIndex, Documents
    from footnoted.sources.index.searching import Ranked

MOST_RESULTS = 20
TITLED_DOCUMENTS, LISTED_DOCUMENTS = 20, 80


@dataclass
class Visit:
    page: Page | None
    error: str = ""
    excluded: bool = False
    may_pass: bool = False  # Such a failure is not recorded: it may be the outage that stopped the run.
    has_sheets: bool = False  # The page was read without the style sheets that it links to.


@dataclass(frozen=True)
class Borrowed:
    """What a run takes from the batch or table that it is part of, rather than open its own."""

    documents: "DocumentIndex | None" = None
    web: Web | None = None
    pages: Calls | None = None  # Where pages are fetched once for all.


class Lookup:
    def __init__(
        self, settings: Settings, calls: Calls, emit: Listener, borrowed: Borrowed | None = None
    ) -> None:
        self._settings, self._calls, self._emit = settings, calls, emit
        self._borrowed = borrowed = borrowed or Borrowed()
        self.documents = borrowed.documents or _open_documents(settings, calls, emit)
        # Without the web, this only fetches addresses that the user's own functions return.
        self._web = borrowed.web or Web(settings, lambda text: emit(Notice(text)), calls.pause)
        self.document_pages: dict[str, Page] = {}
        self._topic = ""
        self._queries: dict[str, set[str]] = {}  # By address, those that found it.
        self._with_sheets: set[str] = set()

    @property
    def names(self) -> tuple[str, ...]:
        web = self._web.names if self._settings.uses_web else ()
        documents = [counted(len(self.documents), "document")] if self.documents else []
        return (*web, *documents, *map(function_name, self._settings.functions))

    def close(self) -> None:
        if not self._borrowed.web:
            self._web.close()
        if self.documents and not self._borrowed.documents:
            self.documents.close()

    def lend(self) -> Borrowed:
        """All that it has, for runs that end before it is closed."""
        self._calls.forgets = True
        return Borrowed(self.documents, self._web, self._calls)

    def set_topic(self, topic: str) -> None:
        """The topic's language chooses the region in which engines search."""
        self._topic = topic
        self._web.set_topic(topic)

    @property
    def uses_web(self) -> bool:
        return self._settings.uses_web

    @property
    def unread_documents(self) -> list[Failure]:
        return list(self.documents.failures) if self.documents else []

    def searches(self, query: str, documents: int, quick: bool) -> list[Callable[[], list[Hit]]]:
        """One search for each kind of source, for the caller to make side by side."""
        self._emit(TaskChanged(current_task() or query, "running", query))
        searches: list[Callable[[], list[Hit]]] = [
            partial(self.search_function, function, query) for function in self._settings.functions
        ]
        if self.uses_web:
            searches.append(partial(self.search_web, query, MOST_RESULTS, quick))
        if self.documents:
            searches.append(partial(self.search_documents, query, documents))
        return searches

    def snippet(self, hit: Hit) -> Page:
        return as_page(hit, hit.snippet, "snippet")

    def search_web(self, query: str, limit: int, quick: bool = False) -> list[Hit]:
        ask = self._web.quick_look if quick and "olostep" in self._web.names else self._web.search
        return self._search((ask.__name__, query, limit), query, lambda: ask(query, limit))

    def search_documents(self, query: str, limit: int) -> list[Hit]:
        """The best documents first, each with its `leads`. Their pages are then in `document_pages`."""
        began = time.monotonic()
        found = self.documents.search(query, limit, self._settings.earliest) if self.documents else []
        self.document_pages.update((one.page.url, one.page) for one in found)
        self._emit(Searched(query, tuple(one.page.url for one in found), time.monotonic() - began))
        return [
            Hit(
                one.page.url,
                one.page.title,
                private=True,
                leads=one.leads,
                is_close_in_meaning=one.is_close_in_meaning,
            )
            for one in found
        ]

    def document_passages(self, query: str, limit: int) -> "list[Ranked]":
        return self._index.passages(query, limit, self._settings.earliest) if self._index else []

    def describe_documents(self, topic: str) -> list[str]:
        """Their names, those closest to the topic first and with their titles."""
        if not self._index:
            return []
        pages = [one.page for one in self._index.search(topic, TITLED_DOCUMENTS, self._settings.earliest)]
        titles = {page.publisher: page.title for page in pages if page.title not in page.publisher}
        names = list(dict.fromkeys([*(page.publisher for page in pages), *self._index.names()]))
        listed = [f"{name}: {shorten(titles[name], 100)}" if name in titles else name for name in names]
        rest = len(listed) - LISTED_DOCUMENTS
        return [*listed[:LISTED_DOCUMENTS], f"and {rest:,} more"] if rest > 0 else listed

    @property
    def _index(self) -> "Documents | None":
        """The index of `--docs`. A table whose rows are files lends something simpler."""
        return cast("Documents", self.documents) if self._settings.docs else None

    def search_function(self, function: Callable[[str], Any], query: str) -> list[Hit]:
        def ask() -> list[Hit]:
            try:
                hits = [_own_hit(hit) for hit in function(query) or ()]
            except Exception as error:  # The user's code may raise anything, and it costs only this query.
                raise SearchError(f"{function_name(function)} failed: {error!r}") from error
            return [hit for hit in hits if not hit.date or hit.date >= (self._settings.earliest or "")]

        return self._search((self._settings.functions.index(function), query), query, ask)

    def _search(self, key: object, query: str, ask: Callable[[], list[Hit]]) -> list[Hit]:
        def announced() -> list[Hit]:
            began = time.monotonic()
            try:
                hits = ask()
            except SearchError as error:
                self._emit(Searched(query, (), time.monotonic() - began, str(error)))
                raise
            self._emit(Searched(query, tuple(hit.url for hit in hits), time.monotonic() - began))
            return hits

        hits = self._calls.once("search", key, list[Hit], announced)
        for hit in hits:
            self._queries.setdefault(hit.url, set()).add(query)
        return hits

    def read(self, hit: Hit) -> Page:
        return self.as_seen(hit, self.glance(hit))

    def as_seen(self, hit: Hit, glanced: Page) -> Page:
        """The page as its site's style sheets show it. That is `glanced` itself if they change nothing."""

        def restyle() -> Visit:
            with suppress(UnreadableError):
                page = self._web.restyle(hit.url, self._question_for(hit.url))
                return Visit(page if page and page.sentences != glanced.sentences else None)
            return Visit(None, may_pass=True)

        if hit.url in self._with_sheets and glanced.access == "full":
            with suppress(LimitError):
                return self._visit("styled", hit, restyle).page or glanced
        return glanced

    def glance(self, hit: Hit) -> Page:
        """As `read`, without waiting for a web page's style sheets."""
        if hit.url in self.document_pages:
            page = self.document_pages[hit.url]
            self._emit(PageRead(page.url, len(page.sentences), 0.0))
            return page
        if hit.text:
            return as_page(hit, hit.text, "provided")

        def fetch() -> Visit:
            began = time.monotonic()
            try:
                page, has_sheets = self._web.glance(hit.url, self._question_for(hit.url))
                visit = Visit(page, has_sheets=has_sheets)
            except UnreadableError as error:
                visit = Visit(
                    None, str(error), isinstance(error, ExcludedError), isinstance(error, UnavailableError)
                )
            size = len(visit.page.sentences) if visit.page else 0
            self._emit(PageRead(hit.url, size, time.monotonic() - began, visit.error))
            return visit

        visit = self._visit("page", hit, fetch)
        if visit.page is None:
            raise (ExcludedError if visit.excluded else UnreadableError)(visit.error)
        if visit.has_sheets:
            self._with_sheets.add(hit.url)
        return visit.page

    def _visit(self, kind: str, hit: Hit, make: Callable[[], Visit]) -> Visit:
        calls = self._borrowed.pages or self._calls
        visit = calls.once(kind, hit.url, Visit, make, lasting=lambda visit: not visit.may_pass)
        page = visit.page and replace(visit.page, date=visit.page.date or hit.date, private=hit.private)
        return replace(visit, page=page)

    def _question_for(self, url: str) -> str:
        """Empty for an address that no search found, such as one that the user gave: that is kept whole."""
        queries = self._queries.get(url)
        return " ".join([self._topic, *queries]) if queries else ""


def _open_documents(settings: Settings, calls: Calls, emit: Listener) -> "DocumentIndex | None":
    if settings.out:  # Without an output folder, a run changes nothing on disk.
        erase_unused()
    if not settings.docs:
        return None
    from footnoted.sources.documents import Documents

    return Documents(
        settings.docs,
        [settings.out] if settings.out else [],
        keep=bool(settings.out),
        embedding_model=settings.embedding_model,
        check=lambda needed: calls.check("research", needed),
        emit=emit,
    )


def as_page(hit: Hit, text: str, access: Access) -> Page:
    """A page made of text that came with a search result."""
    page = read_text(text, hit.url, hit.title)
    is_web = hit.url.startswith("http")
    return replace(
        page,
        kind="web page" if is_web else "record",
        date=hit.date,
        publisher=site_of(hit.url) if is_web else "",
        access=access,
        retrieved=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        private=hit.private,
    )


def function_name(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__)


def _own_hit(result: Hit | Mapping[str, Any]) -> Hit:
    hit = result if isinstance(result, Hit) else Hit(**result)
    url, title, snippet, date = (one_line(str(v or "")) for v in (hit.url, hit.title, hit.snippet, hit.date))
    text = printable(hit.text or ("" if url.startswith("http") else snippet))
    return Hit(url, title, snippet, date[:10], text, private=True)
