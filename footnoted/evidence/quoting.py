"""From the numbers of some sentences to a fact: the quote, word for word, with its context."""

from collections.abc import Iterable, Sequence
from itertools import groupby, takewhile

from footnoted.evidence.records import QUOTE_GAP, Fact, Page, Sentence, Source
from footnoted.language.scales import gives_scale
from footnoted.language.sentences import is_row
from footnoted.text import shorten

NEIGHBOUR_CHARACTERS = 300
SCALE_REACH = 12  # How many sentences from a table its "in millions" may stand.
LONGEST_TABLE = 200  # In rows. The text around a longer one is not searched.


def quote_fact(sentences: Sequence[Sentence], positions: Iterable[int]) -> Fact:
    """The fact made of these sentences. The dossier gives it its id and source."""
    chosen = sorted(set(positions))
    first, last = chosen[0], chosen[-1]

    def stretch(pair: tuple[int, int]) -> tuple[int, int]:
        rank, at = pair
        # Table rows and list items are not running text, even when they follow each other.
        return at - rank, sentences[at].paragraph

    runs = [" ".join(sentences[at].text for _, at in run) for _, run in groupby(enumerate(chosen), stretch)]
    quote = QUOTE_GAP.join(runs)
    lead_in = " ".join(dict.fromkeys(sentences[at].lead_in for at in chosen if sentences[at].lead_in))
    row = next((at for at in chosen if is_row(sentences[at].text)), None)
    has_scale = row is None or gives_scale(f"{sentences[row].heading}\n{lead_in}\n{quote}")
    in_table = max((sentences[at] for at in chosen), key=lambda sentence: sentence.table_rows)
    return Fact(
        id="",
        statement=quote,
        quote=quote,
        source=0,
        heading=sentences[first].heading,
        lead_in=lead_in,
        before=_neighbour(sentences, first - 1, first),
        after=_neighbour(sentences, last + 1, last),
        page=sentences[first].page,
        place=sentences[first].place,
        scale="" if has_scale or row is None else _scale_near(sentences, row),
        ocr=any(sentences[at].ocr for at in chosen),
        table=in_table.table,
        table_rows=in_table.table_rows,
        by_code=any(sentences[at].finding for at in chosen),
    )


def evidence_of(fact: Fact, source: Source | Page) -> str:
    """All that counts as evidence for a fact, one part a line."""
    parts = (fact.heading, fact.scale, fact.lead_in, fact.before, fact.quote, fact.after)
    return "\n".join(filter(None, (source.title, source.publisher, source.date, *parts)))


def _neighbour(sentences: Sequence[Sentence], at: int, of: int) -> str:
    if not 0 <= at < len(sentences):
        return ""
    text = sentences[at].text
    # Another row's figures are not this row's context.
    is_context = sentences[at].heading == sentences[of].heading != text and not is_row(text)
    is_context = is_context and not (sentences[at].table or sentences[of].finding)
    return shorten(text, NEIGHBOUR_CHARACTERS) if is_context else ""


def _scale_near(sentences: Sequence[Sentence], row: int) -> str:
    """The nearest sentence that gives a scale: in the table, above it, or else below it."""

    def beside(positions: range) -> list[int]:
        own = list(takewhile(lambda at: is_row(sentences[at].text), positions))
        prose = takewhile(lambda at: not is_row(sentences[at].text), positions[len(own) :][:SCALE_REACH])
        return [*own, *prose] if positions.step < 0 else list(prose)

    above = range(row - 1, max(-1, row - LONGEST_TABLE), -1)
    below = range(row + 1, min(len(sentences), row + LONGEST_TABLE))
    for at in [*beside(above), *beside(below)]:
        if sentences[at].page == sentences[row].page and gives_scale(sentences[at].text):
            return sentences[at].text
    return ""
