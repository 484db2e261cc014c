"""Judging the evidence without a model: names to follow, and what the wording shows to be missing."""

from collections.abc import Sequence

from footnoted.errors import Message
from footnoted.evidence.dossier import Dossier
from footnoted.evidence.quoting import evidence_of
from footnoted.evidence.records import Fact
from footnoted.evidence.relevance import HOLDS_A_NAME_ASKED_ABOUT, Candidate, Ranking
from footnoted.language.keywords import LEADING_WORDS, QUERY_WORDS, query_of
from footnoted.language.languages import is_surely_english
from footnoted.language.names import find_names, is_title, mention
from footnoted.language.words import Terms, likeness

LEADS = 3
SOURCES_FOR_LEADS = 8
SOURCES_FOR_GAPS = 10

NOT_MENTIONED = "No quote mentions {name}."
NOT_USED = "No quote uses these words of the topic: {words}."
NOT_USED_NEARBY = "No quote from the sources closest to {names} uses these words of the topic: {words}."


def leads(dossier: Dossier, facts: Sequence[Fact]) -> list[str]:
    """Queries for the next round: a name that a good source brings up, with what that source leaves open."""
    ranking = Ranking(dossier, facts)
    known = [ranking.asked, *map(ranking.terms, dossier.queries)]
    found = []
    for rank, source in enumerate(ranking.sources[:SOURCES_FOR_LEADS]):
        rest = [word for word in ranking.keywords if not ranking.terms(word) <= source.terms]
        # If it leaves nothing open, the topic's own words keep the search from drifting off.
        rest = rest or ranking.keywords[:LEADING_WORDS]
        fits = [(fact.quote, 0.01 + ranking.fit(fact, ranking.weights)) for fact in source.facts]
        for name, weight in source.names().items():
            lead = ranking.terms(name)
            if any(lead <= earlier for earlier in known):
                continue
            fit = max((fit for quote, fit in fits if name in quote), default=0) / max(fit for _, fit in fits)
            promise = 0.6**rank * weight * (0.4 + 0.6 * fit) * (0.6 if len(lead) == 1 else 1)
            # A name that many sources hold, such as a country's, leads nowhere in particular.
            found.append((promise / max(1, len(ranking.holding(name))) ** 0.5, name, rest))

    queries: dict[Terms, str] = {}
    for _, name, rest in sorted(found, key=lambda entry: -entry[0]):
        lead = ranking.terms(name)
        if len(queries) < LEADS and not any(lead <= other for other in queries):
            queries[lead] = query_of([name, query_of(rest, 7)], 12)
    return list(queries.values())


def open_gaps(dossier: Dossier) -> list[Message]:
    """What the wording shows to be missing: a name asked about, or a good part of the question."""
    ranking = Ranking(dossier, list(dossier.facts.values()))
    absent = [name for name in ranking.names if not ranking.holding(name)]
    gaps = [Message(NOT_MENTIONED, {"name": name}) for name in absent[:5]]

    # In a question about something named, a word counts only in a source that has to do with that thing.
    is_narrow = ranking.names and not absent and len(ranking.keywords) <= QUERY_WORDS
    connected = _connected(ranking) if is_narrow else ranking.sources
    held = ranking.terms(" ".join(absent)).union(*(source.terms for source in connected))
    missing = [
        word for word in ranking.keywords if 2 * len(ranking.terms(word) & held) < len(ranking.terms(word))
    ]
    # A word or two are usually there as synonyms.
    if len(missing) >= max(2, len(ranking.keywords) / 3):
        names, words = ", ".join(ranking.names[:3]), ", ".join(missing[:12])
        gaps.append(Message(NOT_USED_NEARBY if is_narrow else NOT_USED, {"names": names, "words": words}))
    return gaps


def unmentioned_names(dossier: Dossier, gaps: Sequence[str | Message]) -> list[Message]:
    """Gaps for the names in the question that neither a quote nor one of the model's `gaps` has."""
    topic = dossier.topic
    # Only in a short English question does a capital letter surely mark something asked about.
    if not (topic.endswith("?") and len(topic) < 300 and is_surely_english(topic)) or is_title(topic):
        return []
    known = "\n".join(
        [*(evidence_of(f, dossier.sources[f.source]) for f in dossier.facts.values()), *map(str, gaps)]
    )
    absent = [name for name in find_names(topic) if not name.doubtful and not mention(name, known)]
    return [Message(NOT_MENTIONED, {"name": name.text}) for name in absent]


def _connected(ranking: Ranking) -> list[Candidate]:
    """The sources on what the question names, and those about something that they name."""
    found: list[Candidate] = []
    named: list[Terms] = []
    for rank, source in enumerate(ranking.sources):
        is_led_to = rank < SOURCES_FOR_GAPS and any(likeness(name, source.subject) > 0.5 for name in named)
        if not found or is_led_to or source.named >= HOLDS_A_NAME_ASKED_ABOUT:
            found.append(source)
            named += [name for name in map(ranking.terms, source.names()) if not name <= ranking.asked]
    return found
