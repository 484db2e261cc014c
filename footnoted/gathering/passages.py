"""Which of a page's sentences are worth showing. Ranking is free, so it comes before any model call."""

from collections.abc import Collection, Sequence

from footnoted.evidence.dossier import Task
from footnoted.evidence.records import Page
from footnoted.gathering.queries import keywords
from footnoted.gathering.records import Background, Opened
from footnoted.language.extremes import directions_in
from footnoted.language.languages import language_of
from footnoted.language.ranking import Index, take_turns
from footnoted.language.words import terms
from footnoted.net.addresses import page_key

PASSAGE_CHARACTERS = 500
PAGE_CHARACTERS = 10_000
PASSAGES_A_PART = 2


def best_passages(
    opened: Opened, task: Task, background: Background, characters: int = PAGE_CHARACTERS
) -> list[int]:
    """Positions of sentences, the best passage first. A second look gives only new ones that match."""
    page, seen = opened.page, set(background.shown.get(page_key(opened.hit.url), ()))
    passages = _passages(page, seen)
    index = Index(_searchable(page, passage) for passage in passages)
    by_query, by_topic = index.scores(task.query), index.scores(background.topic)
    numbers = [n for n in range(len(passages)) if not seen or n in by_query]
    numbers.sort(key=lambda n: -(2 * by_query.get(n, 0) + by_topic.get(n, 0)))

    # The index may have found passages by their meaning, and each part has words of its own.
    holder = {at: n for n, passage in enumerate(passages) for at in passage} if opened.hit.leads else {}
    leads = list(dict.fromkeys(holder[at] for at in opened.hit.leads if at in holder))
    for_parts = take_turns(index.best(part)[:PASSAGES_A_PART] for part in task.parts)

    ranked = [passages[number] for number in take_turns([numbers, leads, for_parts])]
    shown = _leading(page, ranked, characters)

    # Nobody is shown part of a long table without what code found over all of it.
    wanted = " ".join([task.query, background.topic, *task.parts])
    findings = [at for at in findings_for(page, [*shown, *opened.hit.leads], wanted) if at not in seen]
    findings = _leading(page, [[at] for at in findings], characters * 2 // 3)
    characters -= sum(len(page.sentences[at].text) for at in findings)
    return findings + _leading(page, ranked, characters)


def findings_for(page: Page, positions: Sequence[int], wanted: str) -> list[int]:
    """The findings on the long tables that these sentences are from, those most likely to be wanted first."""
    tables = list(dict.fromkeys(page.sentences[at].table for at in positions))
    asked, directions = set(terms(wanted)), directions_in(wanted)
    ranks = {}
    for at, sentence in enumerate(page.sentences if any(tables) else ()):
        if (kind := sentence.finding) and sentence.table in tables:
            named = len(asked.intersection(terms(sentence.column)))
            kinds = (kind != "size", -named, kind not in directions, kind == "sum")
            ranks[at] = (*kinds, tables.index(sentence.table))
    return sorted(ranks, key=ranks.__getitem__)


def _leading(page: Page, passages: Sequence[Sequence[int]], characters: int) -> list[int]:
    shown: list[int] = []
    for passage in passages:
        characters -= sum(len(page.sentences[at].text) for at in passage)
        if shown and characters < 0:
            break
        shown += passage
    return shown


def is_promising(opened: Opened, task: Task, background: Background) -> bool:
    """Whether a model should look at the page. Words cannot rule out one in another language."""
    if opened.is_wanted or opened.hit.leads:
        return True
    page, topic = opened.page, " ".join(keywords(background.topic))
    wanted = set(terms(" ".join([task.query, topic, *task.parts])))
    enough = 1 if len(set(terms(topic))) <= 2 else 2
    passages = (f"{page.title} {_searchable(page, passage)}" for passage in _passages(page, ()))
    if any(len(wanted.intersection(terms(passage))) >= enough for passage in passages):
        return True
    own = language_of(" ".join(sentence.text for sentence in page.sentences[:30]))
    return own not in ("", language_of(f"{task.query} {background.topic}") or "English")


def _passages(page: Page, skip: Collection[int]) -> list[list[int]]:
    """Runs of neighbouring sentences under one heading."""
    passages: list[list[int]] = []
    size = 0
    for at, sentence in enumerate(page.sentences):
        # A heading is shown as context. Offered as a sentence, it is what a weak model picks.
        if at in skip or sentence.finding or page.is_heading(sentence):
            continue
        previous = page.sentences[at - 1]
        goes_on = passages and passages[-1][-1] == at - 1 and previous.heading == sentence.heading
        room = PASSAGE_CHARACTERS if previous.paragraph == sentence.paragraph else PASSAGE_CHARACTERS // 2
        if not goes_on or size > room:
            passages.append([])
            size = 0
        passages[-1].append(at)
        size += len(sentence.text)
    return passages


def _searchable(page: Page, passage: Sequence[int]) -> str:
    first = page.sentences[passage[0]]
    return " ".join([first.heading, first.lead_in, *(page.sentences[at].text for at in passage)])
