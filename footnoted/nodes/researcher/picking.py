"""The model picks, the code quotes: from pages to facts."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from footnoted.evidence.checks import check_claim
from footnoted.evidence.facts import evidence_of, quote_fact, rank_passages
from footnoted.evidence.keywords import best_sentences
from footnoted.evidence.records import Fact, Page
from footnoted.model.asking import Model
from footnoted.model.prompt import Prompt
from footnoted.model.replies import FactsReply
from footnoted.net.addresses import page_key
from footnoted.nodes.base import Job
from footnoted.text import shorten

SHOWN_CHARACTERS = 10_000
MOST_SENTENCES_A_FACT = 6


@dataclass
class Reading:
    url: str  # As the search gave it, before any redirect.
    page: Page
    shown: list[int]  # Positions of the sentences on offer, best passage first.
    facts: list[Fact] = field(default_factory=list)


def pick_facts(job: Job, query: str, pages: dict[str, Page]) -> list[Reading]:
    """One call for one page, or for several snippets."""
    readings = [Reading(url, page, _best_passages(job, query, url, page)) for url, page in pages.items()]
    if (model := job.run.reader) and any(reading.shown for reading in readings):
        with job.or_else("keywords chose some quotes"):
            return model.fitting(lambda: _ask(job, model, query, readings))
    for reading in readings:
        reading.facts = best_sentences(reading.page, reading.shown, query, job.dossier.subject)
        if not reading.facts:
            reading.shown = []  # Off topic for this query, but a later one may lead to it.
    return readings


def _best_passages(job: Job, query: str, url: str, page: Page) -> list[int]:
    shown: list[int] = []
    size = 0
    for passage in rank_passages(
        page, query, job.dossier.subject, set(job.dossier.shown.get(page_key(url), ()))
    ):
        size += sum(len(page.sentences[at].text) for at in passage)
        if shown and size > SHOWN_CHARACTERS:
            break
        shown += passage
    return shown


def _ask(job: Job, model: Model, query: str, readings: list[Reading]) -> list[Reading]:
    offered = [(reading, at) for reading in readings for at in reading.shown]
    most = min(8 if model.profile.context >= 8000 else 4, len(offered) // 2 + 1)
    prompt = Prompt(model, "facts", 100 + 130 * most, query=query, most=most)
    prompt.add("topic", [job.dossier.subject], 0.25)
    offered = offered[: prompt.add("sentences", _numbered(offered))]
    reply = prompt.ask(FactsReply, facts=most)

    done = []
    for reading in readings:
        mine = {number: at for number, (owner, at) in enumerate(offered, 1) if owner is reading}
        text = reading.page.text
        done.append(Reading(reading.url, reading.page, list(mine.values())))
        for picked in reply.facts[: 2 * most + 4]:
            if positions := [mine[n] for n in picked.sentences[:MOST_SENTENCES_A_FACT] if n in mine]:
                fact = quote_fact(reading.page, positions, picked.statement)
                # A statement that says more than its sentences would mislead the judge and the writer.
                evidence = evidence_of(fact, reading.page)
                if check_claim(fact.statement, evidence, [text], job.dossier.topic).problems:
                    fact.statement = fact.quote
                done[-1].facts.append(fact)
    return done


def _numbered(offered: list[tuple[Reading, int]]) -> Iterator[str]:
    """`[12] sentence`, under its source, heading and lead-in wherever those change."""
    above = ["", "", ""]
    for number, (reading, at) in enumerate(offered, 1):
        page, sentence = reading.page, reading.page.sentences[at]
        source = ", ".join(filter(None, (shorten(page.title, 120), page.publisher, page.date)))
        heading = "" if sentence.heading == page.title else sentence.heading
        setting = [
            f"Source: {source}",
            heading and f"Section: {heading}",
            sentence.lead_in and f"Under: {sentence.lead_in}",
        ]
        changed = [line for line, before in zip(setting, above, strict=True) if line and line != before]
        above = setting
        yield "\n".join([*changed, f"[{number}] {sentence.text}"])
