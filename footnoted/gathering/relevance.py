"""Which facts matter most: those that match the question, and those that the best ones lead to."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from footnoted.evidence.dossier import Dossier
from footnoted.evidence.records import Fact, Source
from footnoted.gathering.queries import keywords, topic_names
from footnoted.language.names import find_names, is_title
from footnoted.language.ranking import Index, take_turns
from footnoted.language.words import terms, words

Terms = frozenset[str]

CHAINED_SOURCES = 12
FACTS_A_PART = 8
FACTS_FOR_NAMES = 8
CHECKED_FOR_REPEATS = 100

# What a source earns beside its share of the question's terms, which is at most 1.
TITLE_IS_ASKED_ABOUT = 0.3
HOLDS_A_NAME_ASKED_ABOUT = 0.2
IS_ABOUT_A_LEAD = 0.4
MENTIONS_A_LEAD = 0.2
# Each source's say in what comes next, against the one before, and what an answered term is still worth.
FADE, ANSWERED = 0.75, 0.25

_FILE_ENDING = r"\.[A-Za-z]{2,8}$"
_FULL_STOP = regex.compile(r"(?![?？!！])\p{Sentence_Terminal}\W{0,4}(?:\[\w{1,4}\])*$|\p{Thai}$")


@lru_cache(maxsize=16_384)
def term_set(text: str) -> Terms:
    return frozenset(terms(text))


@lru_cache(maxsize=2_048)
def _names(text: str) -> tuple[str, ...]:
    found = (name for name in find_names(text) if not name.doubtful or len(name.words) > 1)
    return tuple(name.text for name in found if term_set(name.text))


def match(weights: Mapping[str, float], held: Terms) -> float:
    # An exact sum does not depend on the set's order, which differs between processes.
    return math.fsum(weights[term] for term in held if term in weights)


def likeness(one: Terms, other: Terms) -> float:
    return len(one & other) / max(1, len(one | other))


@lru_cache(maxsize=8_192)
def readability(text: str) -> float:
    """1 for a whole statement, and less for a menu, headline, question or fragment."""
    length = len(words(text))
    if " | " in text:
        return 0.7 if any(map(str.isdigit, text)) else 0.3
    if not _FULL_STOP.search(text[-40:]) or text.endswith("..."):
        return 0.2 if length < 8 or is_title(text) or "?" in text[-2:] or "？" in text[-2:] else 0.5
    return min(1.0, length / 7)


def subject_of(title: str, opening: str) -> Terms:
    """What a source is about: its bare title or, if that is a meaningless file name, its opening name."""
    plain = re.split(rf" [-–—|] |\(|, |{_FILE_ENDING}", title.replace("_", " "))[0]
    if re.search(_FILE_ENDING, title) and term_set(plain).isdisjoint(terms(opening[:1000])):
        plain = next((name.text for name in find_names(opening[:60])), "")
    return term_set(plain)


def said_by(fact: Fact) -> Terms:
    return term_set(fact.quote) | term_set(fact.lead_in)


@dataclass(eq=False)
class Witness:
    """A source, as far as the facts in hand show it."""

    facts: list[Fact]
    subject: Terms
    terms: Terms
    standing: float = 0.0  # Earned by being what the question names.
    link: float = 0.0  # Earned by being what a better source names.
    score: float = 0.0

    @classmethod
    def of(cls, source: Source, opening: str, facts: list[Fact]) -> "Witness":
        around = (term_set(text) for f in facts for text in (f.heading, f.before, f.after))
        held = term_set(source.title.replace("_", " ")).union(*map(said_by, facts), *around)
        subject = subject_of(source.title, opening)
        return cls(facts, subject, held | subject)

    def names(self) -> dict[str, float]:
        """The names that it brings up. Those beside a quote count for less than those in one."""
        best = self.facts[:FACTS_FOR_NAMES]
        beside = {name: 0.7 for fact in best for name in (*_names(fact.before), *_names(fact.after))}
        return beside | {name: 1.0 for fact in best for name in _names(fact.quote)}


class Inquiry:
    """The sources of some facts, in order. Of the dossier it reads only the subject and those sources.

    Each next source is the one that best covers what the earlier ones left open, or that they name. So
    the second step of an answer ranks high even if it shares no word with the question.
    """

    def __init__(
        self, dossier: Dossier, facts: Sequence[Fact], hints: Sequence[tuple[str, float]] = ()
    ) -> None:
        by_source: dict[int, list[Fact]] = {}
        for fact in facts:
            by_source.setdefault(fact.source, []).append(fact)
        self.witnesses = [
            Witness.of(dossier.sources[id], dossier.text_of(dossier.sources[id]), own)
            for id, own in by_source.items()
        ]
        self.keywords, self.names = keywords(dossier.subject), topic_names(dossier.subject)
        self.asked = term_set(dossier.subject)
        self.weights = self._weigh([(" ".join(self.keywords), 1.0), (" ".join(self.names), 1.3), *hints])
        self._credit_what_is_asked_about()
        self.witnesses = list(self._in_order())

    def holding(self, wanted: Terms) -> list[Witness]:
        return [witness for witness in self.witnesses if wanted <= witness.terms]

    def _weigh(self, texts: Sequence[tuple[str, float]]) -> dict[str, float]:
        """Shares of 1. A term weighs more the fewer sources hold it."""
        holders = Counter(term for witness in self.witnesses for term in witness.terms)
        weights = {
            term: emphasis * math.log(1 + (len(self.witnesses) + 1) / (holders[term] + 0.5))
            for text, emphasis in sorted(texts, key=lambda pair: pair[1])
            for term in term_set(text)
            if term in holders
        }
        total = math.fsum(weights.values())
        return {term: weight / total for term, weight in weights.items()}

    def _credit_what_is_asked_about(self) -> None:
        for name in filter(None, map(term_set, self.names)):
            holding = self.holding(name)
            for group in (holding, [witness for witness in holding if witness.subject == name]):
                for witness in group:
                    witness.standing = max(witness.standing, HOLDS_A_NAME_ASKED_ABOUT / len(group))
        for witness in self.witnesses:
            if witness.subject <= self.asked:
                witness.standing += TITLE_IS_ASKED_ABOUT * min(1, 3 * match(self.weights, witness.subject))

    def _in_order(self) -> Iterator[Witness]:
        unanswered, waiting = dict(self.weights), list(self.witnesses)
        usual_size = max(1.0, sum(len(witness.terms) for witness in waiting) / max(1, len(waiting)))
        held = {witness: witness.terms.intersection(unanswered) for witness in waiting}
        ceiling = math.inf
        for rank in range(len(waiting)):
            if rank <= CHAINED_SOURCES:
                for one in waiting:
                    wordiness = 0.8 + 0.2 * min(3, len(one.terms) / usual_size)
                    covered = match(unanswered, held[one]) / wordiness + 0.3 * match(unanswered, one.subject)
                    one.score = covered + one.standing + one.link
                waiting.sort(key=lambda one: -one.score)
            best = waiting.pop(0)
            best.score = ceiling = min(best.score, ceiling)
            best.facts.sort(key=lambda f: -readability(f.quote) * (0.1 + match(unanswered, said_by(f))))
            yield best
            if rank < CHAINED_SOURCES:
                say = FADE**rank
                for term in held[best]:
                    lowered = unanswered[term] * (1 - (1 - ANSWERED) * say)
                    unanswered[term] = max(lowered, ANSWERED * self.weights[term])
                self._follow_names(best, say)

    def _follow_names(self, best: Witness, say: float) -> None:
        for name, weight in best.names().items():
            lead = term_set(name)
            holding = [] if lead <= self.asked else self.holding(lead)
            for witness in holding:
                link = IS_ABOUT_A_LEAD * likeness(lead, witness.subject) ** 2
                link += MENTIONS_A_LEAD / math.sqrt(max(1, len(holding) - 1))
                witness.link = max(witness.link, say * weight * link)


def rank_facts(dossier: Dossier, facts: Sequence[Fact]) -> list[Fact]:
    """The facts, those that matter most to the subject first, spread over their sources."""
    hints = [(" ".join(dossier.queries), 0.2), (" ".join(dossier.plan.parts), 0.6)]
    inquiry = Inquiry(dossier, facts, hints)
    valued = []
    for rank, witness in enumerate(inquiry.witnesses):
        # The sentence that leads from one of the first sources to the next is a step of the answer.
        ahead = [w.subject for w in inquiry.witnesses[rank + 1 : 3] if not w.subject <= inquiry.asked]
        step = next((f for subject in ahead for f in witness.facts if subject <= term_set(f.quote)), None)
        fits = [0.3 + match(inquiry.weights, said_by(fact)) for fact in witness.facts]
        for turn, (fact, fit) in enumerate(zip(witness.facts, fits, strict=True), 1):
            share = readability(fact.quote) * (1.0 if fact is step else min(1.0, fit / fits[0]) / turn)
            valued.append(((witness.score + 0.01) * share, fact))
    ranked = [fact for _, fact in sorted(valued, key=lambda pair: -pair[0])]

    said = [term_set(fact.quote) for fact in ranked[:CHECKED_FOR_REPEATS]]
    repeats = {at for at, own in enumerate(said) if len(own) > 3 and any(own <= other for other in said[:at])}
    return [ranked[at] for at in sorted(range(len(ranked)), key=repeats.__contains__)]


def best_for_parts(dossier: Dossier, facts: Sequence[Fact]) -> list[Fact]:
    """The facts in an order of which any beginning covers the parts evenly, for a prompt with little room."""
    ranked = rank_facts(dossier, facts)
    index = Index(f"{dossier.sources[f.source].title} {f.heading} {f.lead_in} {f.quote}" for f in ranked)
    order = take_turns(
        [range(len(ranked)), *(index.best(part)[:FACTS_A_PART] for part in dossier.plan.parts)]
    )
    return [ranked[at] for at in order]
