"""Each step's way to go on without a model: keyword queries, ranked sentences, names to follow."""

from collections.abc import Sequence

from footnoted.evidence.dossier import Dossier
from footnoted.evidence.facts import quote_fact
from footnoted.evidence.queries import (
    ANGLES,
    CHINESE_ANGLES,
    LEADING_WORDS,
    QUERY_WORDS,
    keyword_queries,
    keywords,
    query_of,
)
from footnoted.evidence.records import Fact, Page
from footnoted.evidence.relevance import (
    HOLDS_A_NAME_ASKED_ABOUT,
    Inquiry,
    Witness,
    likeness,
    match,
    rank_facts,
    readability,
    said_by,
    subject_of,
    term_set,
)
from footnoted.language.ranking import Index

__all__ = ["QUERY_WORDS", "best_sentences", "keyword_queries", "leads", "open_gaps", "rank_facts"]

SENTENCES_A_PAGE = 3
SHORT_PAGE = 10  # sentences
LEADS = 3
SOURCES_FOR_LEADS = 8
SOURCES_FOR_GAPS = 10


def best_sentences(page: Page, offered: Sequence[int], query: str, subject: str) -> list[Fact]:
    """Of the sentences at these positions, those that match best, each as a fact. None if it is off topic."""
    wanted = " ".join(keywords(subject)) or subject
    about = subject_of(page.title, page.sentences[0].text) if offered else frozenset()
    was_named = page.url.startswith("http") and page.url.partition("//")[2].rstrip("/") in subject
    if not (was_named or (about and about <= term_set(f"{query} {wanted}"))):
        offered = _on_topic(page, offered, query, wanted)

    sentences = [page.sentences[at] for at in offered]
    index = Index(f"{page.title} {s.heading} {s.lead_in} {s.text}" for s in sentences)
    scores, fitness = index.scores(f"{query} {wanted}"), [readability(s.text) for s in sentences]
    # Menus and headlines are quoted only from a page that has little else.
    has_prose = any(readability(sentence.text) >= 0.5 for sentence in page.sentences)
    usable = [
        n for n, fit in enumerate(fitness) if fit >= 0.5 or not has_prose or len(page.sentences) <= SHORT_PAGE
    ]
    usable.sort(key=lambda n: (-(scores.get(n, 0) + 0.01) * fitness[n], offered[n]))
    most = SENTENCES_A_PAGE + min(SENTENCES_A_PAGE, len(offered) // 20)
    return [quote_fact(page, [offered[n]]) for n in usable[:most]]


def _on_topic(page: Page, offered: Sequence[int], query: str, wanted: str) -> list[int]:
    """The sentences with several terms of the query or topic in or near them. A short page is all near."""
    topic = term_set(wanted)
    asked = term_set(query) - (term_set(f"{ANGLES} {CHINESE_ANGLES}") - topic)
    title = term_set(page.title.replace("_", " "))
    reach = SHORT_PAGE if len(page.sentences) <= SHORT_PAGE else 0

    def is_on_topic(at: int) -> bool:
        near = page.sentences[max(0, at - reach) : at + reach + 1]
        held = title.union(*(term_set(text) for s in near for text in (s.heading, s.lead_in, s.text)))
        if len(held & topic) >= max(1, min(len(topic), 2 if len(topic) < 10 else 3)):
            return True
        # On a long page, two words of a name that was followed may be a passing mention.
        return not topic <= asked and len(held & asked) >= (2 if reach or held & topic else 3)

    found = list(filter(is_on_topic, offered))
    if found or len(topic) > 2:
        return found
    # Of two words, a page may put one differently. It must then dwell on the other.
    mentions = [at for at in offered if topic & term_set(page.sentences[at].text)]
    return mentions if len(mentions) > 1 else []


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
        scope = f"from the sources closest to {' and '.join(inquiry.names[:3])} " if is_narrow else ""
        gaps.append(f"No quote {scope}uses these words of the topic: {', '.join(missing[:12])}.")
    return gaps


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
