"""Everything that one run has learned so far. It is saved after each node."""

import copy
from dataclasses import dataclass, field

import regex

from footnoted.evidence.records import QUOTE_GAP, Fact, Failure, Page, Report, Round, Source
from footnoted.language.words import words

COPY_SHARE = 0.8
KEPT_CHARACTERS = 200_000

_CAPITALISED = regex.compile(r"\p{Lu}[\w.-]*(?: \p{Lu}[\w.-]*)*")


@dataclass(frozen=True)
class Task:
    query: str
    reason: str = ""


@dataclass
class Plan:
    tasks: list[Task] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)  # What a full answer has to cover.
    question: str = ""  # To ask the user first, when the topic is ambiguous.
    goal: str = ""  # A follow-up, restated so that it stands alone.
    language: str = ""
    narrow: bool = False  # A factual question, which gets a short answer.
    instructions: list[str] = field(default_factory=list)  # What the user asked of all later answers too.


@dataclass
class Notes:
    """What one query yielded."""

    query: str
    facts: list[Fact] = field(default_factory=list)
    urls: dict[int, str] = field(default_factory=dict)
    error: str = ""

    def __str__(self) -> str:
        lines = [f"- {fact.statement} ({self.urls[fact.source]})" for fact in self.facts]
        return "\n".join([f"Query: {self.query}", *(lines or [self.error or "Nothing new found."])])


@dataclass
class Dossier:
    topic: str
    date: str
    plan: Plan = field(default_factory=Plan)
    revisions: list[str] = field(default_factory=list)  # What the user asked to change in the plan.
    rounds: list[Round] = field(default_factory=list)
    sources: dict[int, Source] = field(default_factory=dict)
    facts: dict[str, Fact] = field(default_factory=dict)
    facts_made: int = 0  # Ids are never used twice, even after a fact is dropped.
    shown: dict[str, list[int]] = field(default_factory=dict)  # By page, the sentences already read.
    failures: list[Failure] = field(default_factory=list)
    skimming: bool = False  # This round looks at search snippets only.
    gaps: list[str] = field(default_factory=list)
    conflicts: list[tuple[str, str]] = field(default_factory=list)
    draft: str = ""
    notices: list[str] = field(default_factory=list)
    cut_short: bool = False
    earlier_topics: list[str] = field(default_factory=list)
    earlier_answer: str = ""
    instructions: list[str] = field(default_factory=list)

    @property
    def subject(self) -> str:
        """What is being researched, in words that stand alone."""
        if not self.earlier_topics:
            return self.topic
        return f"{self.topic} ({self.plan.goal or 'about: ' + self.earlier_topics[0]})"

    @property
    def queries(self) -> list[str]:
        return [search.query for past in self.rounds for search in past.searches]

    def public_facts(self) -> list[Fact]:
        return [fact for fact in self.facts.values() if not self.sources[fact.source].private]

    def inherit(self, report: Report, answer: str) -> None:
        """Start a follow-up from an earlier report's evidence."""
        self.sources = {source.id: copy.deepcopy(source) for source in report.sources}
        self.facts = {fact.id: copy.copy(fact) for fact in report.facts}
        self.facts_made = max((int(id[1:]) for id in self.facts), default=0)
        self.earlier_topics = [*report.earlier_topics, report.topic]
        self.earlier_answer = answer
        self.instructions = list(report.instructions)
        self.plan.language = report.language
        self.gaps = list(report.gaps)

    def add(self, page: Page, facts: list[Fact]) -> list[Fact]:
        """File a page's facts under their source, and return those that are new."""
        text = page.text
        source = next((known for known in self.sources.values() if known.url == page.url), None)
        if source and source.access == "snippet" and page.access != "snippet":
            # The page replaces its snippet, which may have said what the page does not.
            self.facts = {
                id: f for id, f in self.facts.items() if f.source != source.id or quoted_in(f, text)
            }
            source = self._file(page, source.id)

        added, is_known = [], source is not None
        for fact in facts:
            original = None if is_known else self._original(fact, page, text)
            if original and page.url not in original.copies:
                original.copies.append(page.url)
            # Where a copy differs, say in a revised figure, it is a source of its own.
            owner = original or (source := source or self._file(page, max(self.sources, default=0) + 1))
            if not any(f.source == owner.id and quoted_in(fact, f.quote) for f in self.facts.values()):
                self.facts_made += 1
                fact.id, fact.source = f"F{self.facts_made}", owner.id
                self.facts[fact.id] = fact
                added.append(fact)
        return added

    def _file(self, page: Page, id: int) -> Source:
        details = (page.kind, page.date, page.publisher, page.access, page.retrieved, page.private)
        self.sources[id] = Source(id, page.url, page.title, *details, text=_kept_text(page.text))
        return self.sources[id]

    def _original(self, fact: Fact, page: Page, text: str) -> Source | None:
        """The known source that holds this quote and that the page is a copy of."""
        for source in self.sources.values():
            is_alike = (
                source.private == page.private and source.access != "snippet" and source.url != page.url
            )
            if is_alike and quoted_in(fact, source.text) and _is_copy(text, source.text):
                return source
        return None


def quoted_in(fact: Fact, text: str) -> bool:
    return all(passage in text for passage in fact.quote.split(QUOTE_GAP))


def _kept_text(text: str) -> str:
    """A source's text is saved with the run. Of a very long one, the name check needs only the names."""
    names = dict.fromkeys(_CAPITALISED.findall(text, KEPT_CHARACTERS))
    return "; ".join([text[:KEPT_CHARACTERS], *names])


def _is_copy(text: str, other: str) -> bool:
    ours, theirs = _five_word_runs(text[:KEPT_CHARACTERS]), _five_word_runs(other[:KEPT_CHARACTERS])
    return len(ours & theirs) >= COPY_SHARE * min(len(ours), len(theirs)) > 0


def _five_word_runs(text: str) -> set[int]:
    found = words(text)
    return {hash(tuple(found[at : at + 5])) for at in range(len(found) - 4)}
