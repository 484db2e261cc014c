"""Judging the evidence without a model: names to follow, and what the wording shows to be missing."""

from collections.abc import Sequence

from footnoted.evidence.dossier import Dossier
from footnoted.evidence.quoting import evidence_of
from footnoted.evidence.records import Fact
from footnoted.gathering.queries import LEADING_WORDS, QUERY_WORDS, query_of
from footnoted.gathering.relevance import (
    HOLDS_A_NAME_ASKED_ABOUT,
    Inquiry,
    Witness,
    likeness,
    match,
    said_by,
    term_set,
)
from footnoted.language.languages import is_surely_english
from footnoted.language.names import find_names, is_title, mention

LEADS = 3
SOURCES_FOR_LEADS = 8
SOURCES_FOR_GAPS = 10


def leads(dossier: Dossier, facts: Sequence[Fact]) -> list[str]:
    """Queries for the next round: a name that a good source brings up, with what that source leaves open."""
    inquiry = Inquiry(dossier, facts)
    known = [inquiry.asked, *map(term_set, dossier.queries)]
    found = []
    for rank, witness in enumerate(inquiry.witnesses[:SOURCES_FOR_LEADS]):
        rest = [word for word in inquiry.keywords if not term_set(word) <= witness.terms]
        # If it leaves nothing open, the topic's own words keep the search from drifting off.
        rest = rest or inquiry.keywords[:LEADING_WORDS]
        fits = [(fact.quote, 0.01 + match(inquiry.weights, said_by(fact))) for fact in witness.facts]
        for name, weight in witness.names().items():
            lead = term_set(name)
            if any(lead <= earlier for earlier in known):
                continue
            fit = max((fit for quote, fit in fits if name in quote), default=0) / max(fit for _, fit in fits)
            promise = 0.6**rank * weight * (0.4 + 0.6 * fit) * (0.6 if len(lead) == 1 else 1)
            # A name that many sources hold, such as a country's, leads nowhere in particular.
            found.append((promise / max(1, len(inquiry.holding(lead))) ** 0.5, name, rest))

    queries: dict[frozenset[str], str] = {}
    for _, name, rest in sorted(found, key=lambda entry: -entry[0]):
        lead = term_set(name)
        if len(queries) < LEADS and not any(lead <= other for other in queries):
            queries[lead] = query_of([name, query_of(rest, 7)], 12)
    return list(queries.values())


def open_gaps(dossier: Dossier) -> list[str]:
    """What the wording shows to be missing: a name asked about, or a good part of the question."""
    inquiry = Inquiry(dossier, list(dossier.facts.values()))
    absent = [name for name in inquiry.names if not inquiry.holding(term_set(name))]
    gaps = [f"No quote mentions {name}." for name in absent[:5]]

    # In a question about something named, a word counts only in a source that has to do with that thing.
    is_narrow = inquiry.names and not absent and len(inquiry.keywords) <= QUERY_WORDS
    connected = _connected(inquiry) if is_narrow else inquiry.witnesses
    held = term_set(" ".join(absent)).union(*(witness.terms for witness in connected))
    missing = [word for word in inquiry.keywords if 2 * len(term_set(word) & held) < len(term_set(word))]
    # A word or two are usually there as synonyms.
    if len(missing) >= max(2, len(inquiry.keywords) / 3):
        scope = f"from the sources closest to {', '.join(inquiry.names[:3])} " if is_narrow else ""
        gaps.append(f"No quote {scope}uses these words of the topic: {', '.join(missing[:12])}.")
    return gaps


def unmentioned_names(dossier: Dossier, gaps: Sequence[str]) -> list[str]:
    """Gaps for the names in the question that neither a quote nor one of the model's `gaps` has."""
    topic = dossier.topic
    # Only in a short English question does a capital letter surely mark something asked about.
    if not (topic.endswith("?") and len(topic) < 300 and is_surely_english(topic)) or is_title(topic):
        return []
    known = "\n".join([*(evidence_of(f, dossier.sources[f.source]) for f in dossier.facts.values()), *gaps])
    absent = [name for name in find_names(topic) if not name.doubtful and not mention(name, known)]
    return [f"No quote mentions {name.text}." for name in absent]


def _connected(inquiry: Inquiry) -> list[Witness]:
    """The sources on what the question names, and those about something that they name."""
    found: list[Witness] = []
    named: list[frozenset[str]] = []
    for rank, witness in enumerate(inquiry.witnesses):
        is_led_to = rank < SOURCES_FOR_GAPS and any(likeness(name, witness.subject) > 0.5 for name in named)
        if not found or is_led_to or witness.standing >= HOLDS_A_NAME_ASKED_ABOUT:
            found.append(witness)
            named += [name for name in map(term_set, witness.names()) if not name <= inquiry.asked]
    return found
