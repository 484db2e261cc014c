"""The parts of a page that come from a report's records: the cards, and the picture of the research."""

from footnoted.evidence.records import QUOTE_GAP, Fact, Report, Round, Search, Source
from footnoted.language.sentences import is_row
from footnoted.report.formats.page_markup import card_head, direction, line, text
from footnoted.report.formats.tree import is_rtl, may_link
from footnoted.report.links import passage_url
from footnoted.report.notes import ROLES
from footnoted.report.phrases import Phrases
from footnoted.text import shorten

RESEARCH_ANCHOR = ":research"


class Evidence:
    """`cited` has the ids of the facts behind each citation, and `files` the documents that may be linked."""

    def __init__(self, report: Report, cited: dict[str, list[str]], files: set[str], say: Phrases) -> None:
        self._rounds, self._files, self._say = report.rounds, files, say
        self._sources = {source.id: source for source in report.sources}
        self._by_address = {url: one for one in report.sources for url in (one.url, *one.copies) if url}
        facts = {fact.id: fact for fact in report.facts if fact.source in self._sources}
        self._facts = {target: [facts[id] for id in ids if id in facts] for target, ids in cited.items()}
        self._cited = {fact.source for facts in self._facts.values() for fact in facts}

    def cards(self) -> str:
        return "".join(self._card(target, facts) for target, facts in self._facts.items() if facts)

    def _card(self, target: str, facts: list[Fact]) -> str:
        parts, say = [], self._say
        for number in dict.fromkeys(fact.source for fact in facts):
            source, own = self._sources[number], [fact for fact in facts if fact.source == number]
            about = [
                source.publisher,
                source.date or say("undated"),
                say(ROLES[source.role]) if source.role in ROLES else "",
                say("snippet only") * (source.access == "snippet"),
                say.count(len(own), "quote") * (len(own) > 1),
            ]
            title = f"[{number}] {source.title or source.url}"
            parts.append(card_head(title, " · ".join(filter(None, about)), say("Close")))
            for at, fact in enumerate(own, 1):
                count = say("Quote {n} of {total}", n=at, total=len(own)) * (len(own) > 1)
                parts.append(self._passage(source, fact, count))
        # A copied citation leads here. A file on the sender's disk is of no use to anyone else.
        url = passage_url(self._sources[facts[0].source], facts[0])
        address = f' data-source="{text(url)}"' * may_link(url, set())
        return f'<template data-for="{text(target)}"{address}>{"".join(parts)}</template>\n'

    def _passage(self, source: Source, fact: Fact, count: str) -> str:
        say = self._say
        gap = f"{QUOTE_GAP}<br>" if is_row(fact.quote) else QUOTE_GAP
        quote = gap.join(f"<mark>{text(part)}</mark>" for part in fact.quote.split(QUOTE_GAP))
        place = say("p. {page}", page=fact.page) if fact.page else fact.place
        cautions = [say("read by OCR") * fact.ocr, say("worked out by code, not quoted") * fact.by_code]
        url = passage_url(source, fact)
        words = say("Open page {page}", page=fact.page) if fact.page else say("Open the passage")
        return (
            line("place", " · ".join(filter(None, (count, place))))
            + "".join(line("caution", caution) for caution in cautions)
            + f'<blockquote dir="{direction(is_rtl(fact.quote, share=0.5))}">'
            + line("heading", fact.heading * (fact.heading != source.title))
            + line("lead-in", fact.scale)
            + line("lead-in", fact.lead_in)
            + f"<p>{text(fact.before)} {quote} {text(fact.after)}</p></blockquote>"
            + f'<p class="open">{self._link(url, words)}</p>' * may_link(url, self._files)
        )

    def research(self) -> str:
        rounds = "".join(self._round(number, past) for number, past in enumerate(self._rounds, 1))
        heading = f'<h2 id="{RESEARCH_ANCHOR}">{self._say("How it was researched")}</h2>'
        return f'<section class="research">{heading}<ol>{rounds}</ol></section>' if rounds else ""

    def _round(self, number: int, past: Round) -> str:
        say = self._say
        searches = "".join(self._search(at, search) for at, search in enumerate(past.searches, 1))
        gaps = "".join(f'<li dir="auto">{text(gap)}</li>' for gap in past.gaps)
        return (
            f'<li class="round"><h3>{say("Round")} {number} '
            f"<small>{say.count(past.new_facts, 'new fact')}</small></h3>{searches}"
            + f'<div class="gaps"><b>{say("Still missing")}</b><ul>{gaps}</ul></div>' * bool(gaps)
            + "</li>"
        )

    def _search(self, number: int, search: Search) -> str:
        found, say = [], self._say
        for url in filter(None, dict.fromkeys(search.sources)):
            source = self._by_address.get(url)
            link = self._link(url, shorten(source.title if source and source.title else url, 90))
            if source and source.id in self._cited:
                found.append(
                    f'<li class="cited"><b>[{source.id}]</b> {link} <small>{say("cited")}</small></li>'
                )
            else:
                found.append(f"<li>{link} <small>{say('not cited')}</small></li>")
        if unnamed := search.sources.count(""):
            found.append(f"<li><small>{say.count(unnamed, 'source')}, {say('not cited')}</small></li>")
        if search.error:
            error = f"<bdi>{text(search.error)}</bdi>"
            found.append(f'<li class="failed"><b>{say("Search failed:")}</b> {error}</li>')
        results = "".join(found) or f"<li><small>{say('Nothing was read')}</small></li>"
        query = line("query", search.query or f"{say('Task')} {number}")
        return f'<div class="search">{query}<ul>{results}</ul></div>'

    def _link(self, url: str, words: str) -> str:
        address = f' href="{text(url)}"' if may_link(url, self._files) else ""
        return f'<a{address} dir="auto">{text(words)}</a>'
