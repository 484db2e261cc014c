"""From a page's sentences to facts: which passages to show, and the quote for the numbers picked."""

from collections.abc import Collection, Iterable
from itertools import groupby

from footnoted.evidence.inline import ends_sentence
from footnoted.evidence.records import QUOTE_GAP, Fact, Page, Source
from footnoted.language.ranking import Index
from footnoted.text import shorten

PASSAGE_CHARACTERS = 700
NEIGHBOUR_CHARACTERS = 300


def rank_passages(page: Page, query: str, topic: str, skip: Collection[int] = ()) -> list[list[int]]:
    """Runs of sentence positions, best first. On a second visit (`skip`), only those that match."""
    passages: list[list[int]] = []
    size = 0
    for at, sentence in enumerate(page.sentences):
        # A heading is shown as context. Offered as a sentence, it is what a weak model picks.
        is_heading = sentence.text in (sentence.heading, page.title) and not ends_sentence(sentence.text)
        if at in skip or (is_heading and len(page.sentences) > 1):
            continue
        previous = page.sentences[at - 1]
        goes_on = passages and passages[-1][-1] == at - 1 and previous.heading == sentence.heading
        room = PASSAGE_CHARACTERS if previous.paragraph == sentence.paragraph else PASSAGE_CHARACTERS // 3
        if not goes_on or size > room:
            passages.append([])
            size = 0
        passages[-1].append(at)
        size += len(sentence.text)

    def searchable(passage: list[int]) -> str:
        first = page.sentences[passage[0]]
        return " ".join([first.heading, first.lead_in, *(page.sentences[at].text for at in passage)])

    index = Index(map(searchable, passages))
    by_query, by_topic = index.scores(query), index.scores(topic)
    matching = [n for n in range(len(passages)) if not skip or n in by_query]
    matching.sort(key=lambda n: -(2 * by_query.get(n, 0) + by_topic.get(n, 0)))
    return [passages[n] for n in matching]


def quote_fact(page: Page, positions: Iterable[int], statement: str = "") -> Fact:
    """The fact made of these sentences, word for word. The dossier gives it its id and source."""
    chosen = sorted(set(positions))
    sentences = page.sentences

    def stretch(pair: tuple[int, int]) -> tuple[int, int]:
        rank, at = pair
        # Table rows and list items are not running text, even when they follow each other.
        return at - rank, sentences[at].paragraph

    runs = [" ".join(sentences[at].text for _, at in run) for _, run in groupby(enumerate(chosen), stretch)]
    first, last = chosen[0], chosen[-1]
    quote = QUOTE_GAP.join(runs)

    def neighbour(at: int, of: int) -> str:
        near = 0 <= at < len(sentences) and sentences[at].heading == sentences[of].heading
        # Another row's figures are not this row's context.
        is_context = near and " | " not in sentences[at].text and sentences[at].text != sentences[at].heading
        return shorten(sentences[at].text, NEIGHBOUR_CHARACTERS) if is_context else ""

    return Fact(
        id="",
        statement=statement or quote,
        quote=quote,
        source=0,
        heading=sentences[first].heading,
        lead_in=" ".join(dict.fromkeys(filter(None, (sentences[at].lead_in for at in chosen)))),
        before=neighbour(first - 1, first),
        after=neighbour(last + 1, last),
        page=sentences[first].page,
    )


def evidence_of(fact: Fact, source: Source | Page) -> str:
    """All that counts as evidence for a fact, one part a line."""
    parts = (fact.heading, fact.lead_in, fact.before, fact.quote, fact.after)
    return "\n".join(filter(None, (source.title, source.publisher, source.date, *parts)))


def show_fact(fact: Fact, source: Source, neighbours: bool = True) -> str:
    """A fact as the judge and the writer see it."""
    return f"[{fact.id}] {fact.statement}\n" + show_quote(
        fact, source, neighbours, fact.statement != fact.quote
    )


def show_quote(fact: Fact, source: Source, neighbours: bool = True, quote: bool = True) -> str:
    heading = fact.heading if fact.heading != source.title else ""
    origin = [shorten(source.title, 100), source.publisher, source.date]
    lines = {
        "Quote": f"“{fact.quote}”" if quote else "",
        "Under": " > ".join(filter(None, (heading, fact.lead_in))),
        "Before it": fact.before if neighbours else "",
        "After it": fact.after if neighbours else "",
        "Source": ", ".join(filter(None, origin)) + " (snippet)" * (source.access == "snippet"),
    }
    return "\n".join(f"  {label}: {text}" for label, text in lines.items() if text)
