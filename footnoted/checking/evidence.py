"""The evidence that claims are checked against: the picked facts, and the whole text of their sources."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from footnoted.checking.rules import Grounds
from footnoted.checking.working import Calculation
from footnoted.evidence.quoting import evidence_of, quote_fact
from footnoted.evidence.records import Fact, Sentence, Source
from footnoted.language.ranking import Index
from footnoted.language.words import terms

CANDIDATES = 8


class Evidence:
    """It changes nothing that it was given. Sentences that checking comes to cite are added to `facts`."""

    def __init__(
        self,
        question: str,
        facts: Iterable[Fact],
        sources: Iterable[Source],
        texts: Mapping[str, Sequence[Sentence]],
        today: str = "",
        last_id: int = 0,
        allows_background: bool = False,
    ) -> None:
        self.question, self.today, self.allows_background = question, today, allows_background
        self.facts = {fact.id: fact for fact in facts}
        self.sources = {source.id: source for source in sources}
        self._picked = list(self.facts.values())
        self._known = {_identity(fact): fact for fact in self._picked}
        self._sentences = {id: texts.get(source.url, ()) for id, source in self.sources.items()}
        self._texts: dict[int, str] = {}
        self._findings: dict[tuple[int, int], dict[int, Sentence]] = {}
        self._last_id = max([last_id, *(int(id[1:]) for id in self.facts)])

    def passage(self, fact: Fact) -> str:
        return evidence_of(fact, self.sources[fact.source])

    @cached_property
    def all_passages(self) -> str:
        return "\n".join([self.question, *map(self.passage, self._picked)])

    @cached_property
    def all_terms(self) -> frozenset[str]:
        return frozenset(terms(self.all_passages))

    def sentences_of(self, source: int) -> Sequence[Sentence]:
        return self._sentences[source]

    def findings_on(self, fact: Fact) -> dict[int, Sentence]:
        """By position, what code found over the long table that the fact is from."""
        if (key := (fact.source, fact.table)) not in self._findings:
            sentences = enumerate(self._sentences[fact.source])
            self._findings[key] = {
                at: one for at, one in sentences if one.finding and one.table == fact.table
            }
        return self._findings[key]

    def text_of(self, source: int) -> str:
        if source not in self._texts:
            self._texts[source] = " ".join(sentence.text for sentence in self._sentences[source])
        return self._texts[source]

    def grounds(
        self, facts: Sequence[Fact], nearby: Sequence[Fact] = (), results: Sequence[Calculation] = ()
    ) -> Grounds:
        """A name from the facts cited `nearby`, or from elsewhere in a cited source, is only doubted."""
        wider = [*map(self.text_of, dict.fromkeys(fact.source for fact in facts))]
        wider += ["\n".join(map(self.passage, nearby))] * bool(nearby)
        own = " ".join(f"{fact.lead_in} {fact.quote} {self.sources[fact.source].url}" for fact in facts)
        return Grounds([*map(self.passage, facts)], self.question, own, wider, self.today, results)

    def closest_facts(self, text: str, among: Collection[str] | None = None) -> list[Fact]:
        """The picked facts that share words with the text, the closest first."""
        found = (self._picked[at] for at in self._fact_index.best(text))
        return [fact for fact in found if among is None or fact.id in among][:CANDIDATES]

    def closest_sentences(self, text: str, within: Collection[int] | None = None) -> list[Fact]:
        """Sentences from anywhere in the sources, as facts that have no id yet."""
        found = (self._places[at] for at in self._sentence_index.best(text))
        places = [(source, at) for source, at in found if within is None or source in within][:CANDIDATES]
        return [self.quote(source, [at]) for source, at in places]

    def quote(self, source: int, positions: Iterable[int]) -> Fact:
        return replace(quote_fact(self._sentences[source], positions), source=source)

    def adopt(self, fact: Fact) -> Fact:
        """The fact with an id, so that it can be cited."""
        if fact.id:
            return fact
        if _identity(fact) not in self._known:
            self._last_id += 1
            adopted = replace(fact, id=f"F{self._last_id}")
            self.facts[adopted.id] = self._known[_identity(fact)] = adopted
        return self._known[_identity(fact)]

    @cached_property
    def _fact_index(self) -> Index:
        return Index(f"{fact.quote} {self.passage(fact)}" for fact in self._picked)

    @cached_property
    def _places(self) -> list[tuple[int, int]]:
        return [(source, at) for source, sentences in self._sentences.items() for at in range(len(sentences))]

    @cached_property
    def _sentence_index(self) -> Index:
        def searchable(source: int, at: int) -> str:
            sentence = self._sentences[source][at]
            return f"{self.sources[source].title[:80]} {sentence.heading} {sentence.lead_in} {sentence.text}"

        return Index(searchable(*place) for place in self._places)


def _identity(fact: Fact) -> tuple[int, str, str]:
    return fact.source, fact.lead_in, fact.quote
