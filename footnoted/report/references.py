"""References: each cited source with the words that were relied on, and the working of computed figures."""

from collections.abc import Mapping, Sequence

from footnoted.evidence.records import Fact, Report, ReportedClaim, Source
from footnoted.language.sentences import is_row
from footnoted.language.text import shorten
from footnoted.language.words import opens_with_pronoun, terms
from footnoted.report.body import Citations
from footnoted.report.file_links import FileLinks, Folder, is_file
from footnoted.report.inline import as_line_start, escape
from footnoted.report.links import passage_url, source_url
from footnoted.report.phrases import Phrases


def references(report: Report, cite: Citations, say: Phrases, folder: Folder = None) -> str:
    facts = {fact.id: fact for fact in report.facts}
    links = FileLinks.of_sources(report.sources, folder)
    lines = []
    worked: set[str] = set()
    for source in report.sources[: len(cite.numbers)]:
        quoted = [facts[id] for id in cite.anchors if facts[id].source == source.id]
        details = [
            source.publisher,
            source.date or say("undated"),
            say("snippet only") if source.access == "snippet" else "",
        ]
        title = as_line_start(_link(source.title or source.url, source, quoted[0], links))
        lines.append(f"{source.id}. {title} — {escape(', '.join(filter(None, details)))}")
        indent = " " * len(f"{source.id}. ")
        for fact in quoted:
            claims = [claim for claim in report.claims if fact.id in claim.facts]
            anchors = "".join(f'<a id="{anchor}"></a>' for anchor in cite.anchors[fact.id])
            entry = _entry(fact, source, _words_relied_on(fact, claims, facts), say, links)
            lines.append(f"{indent}- {anchors}{entry}")
            # A calculation stands once, under the quote that its citation leads to.
            for working in (
                working for claim in claims if claim.facts[0] == fact.id for working in claim.working
            ):
                if working not in worked:
                    lines.append(f"{indent}  - {say('Working:')} `{working}`")
                worked.add(working)
    return "\n".join(lines)


def place_of(fact: Fact, source: Source, say: Phrases) -> str:
    if fact.page:
        return say("p. {page}", page=fact.page)
    heading = shorten(fact.heading, 60) if source.private and fact.heading != source.title else ""
    return fact.place or heading


def _entry(fact: Fact, source: Source, words: str, say: Phrases, links: FileLinks) -> str:
    text = words if fact.by_code else f"“{words}”"  # Code's findings are not the source's words.
    if header := " ".join(filter(None, (fact.scale, fact.lead_in if is_row(fact.quote) else ""))):
        text += ", " + say("under “{header}”", header=header)
    if fact.ocr:
        text += ", " + say("read by OCR")
    place = place_of(fact, source, say)
    if not place and is_file(source.url) and not links.target(source.url):
        return escape(text)
    return f"{escape(text)} ({_link(place or say('passage'), source, fact, links)})"


def _words_relied_on(fact: Fact, claims: Sequence[ReportedClaim], facts: Mapping[str, Fact]) -> str:
    """The quote, with a neighbouring sentence if a claim takes a figure or several words from that."""
    if fact.by_code:
        return fact.quote
    if claims and all(claim.status == "quote" for claim in claims):
        return shorten(fact.quote, 60)  # The report already shows it whole.

    def is_needed(neighbour: str, least: int) -> bool:
        for claim in claims:
            quoted = terms(" ".join(facts[id].quote for id in claim.facts))
            said = terms(" ".join([claim.text, *claim.working]))
            taken = set(said).intersection(terms(neighbour)).difference(quoted)
            if len(taken) >= least or any(term.isdigit() for term in taken):
                return True
        return False

    before = fact.before if is_needed(fact.before, 2 if opens_with_pronoun(fact.quote) else 3) else ""
    return f"{before} {fact.quote} {fact.after if is_needed(fact.after, 3) else ''}".strip()


def _link(text: str, source: Source, fact: Fact, links: FileLinks) -> str:
    if target := links.target(passage_url(source, fact)):
        return f"[{escape(text)}]({target})"
    return escape(text if is_file(source.url) else f"{text}, {source_url(source)}")
