"""A very small model passes whatever it is shown. Once it passes an unlikely claim, it is put to a test."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from footnoted.checking.evidence import Evidence
from footnoted.checking.judge import Case, Judge, Repair, Ruling
from footnoted.evidence.claims import Claim
from footnoted.evidence.records import QUOTE_GAP, Fact, Setback, Source
from footnoted.language.languages import differ_in_language
from footnoted.language.sentences import split_sentences
from footnoted.language.words import coverage, opens_with_pronoun, terms, words
from footnoted.model.setbacks import Setbacks

T = TypeVar("T")

FEW_SHARED_WORDS = 0.3
FAILED_THE_TEST = Setback(
    "failure", "as the judge, it passed a test claim that was false", "only the sources' own sentences stand"
)

# Each with its quote and its truth. Any model that reads them gets them right.
TEST_CLAIMS = (
    ("The museum is open on Mondays.", "The museum is closed on Mondays.", False),
    ("The bridge is made of steel.", "A steel bridge crosses the river.", True),
    ("The lake has no fish.", "The lake lies north of the town.", False),
    ("The price of bread fell.", "The price of bread rose.", False),
)

_NEGATION = re.compile(r"\b(?:no|not|never|none|cannot|\w+n['’]t)\b", re.I)


@dataclass(frozen=True)
class VettedJudge:
    judge: Judge
    setbacks: Setbacks

    @property
    def has_failed(self) -> bool:
        return FAILED_THE_TEST in self.setbacks.all()

    def rule(self, cases: Sequence[Case], evidence: Evidence) -> dict[int, Ruling]:
        if not self.has_failed:
            rulings = self.judge.rule(cases, evidence)
            is_in_doubt = any(_is_unlikely(case, rulings.get(case.claim.id), evidence) for case in cases)
            if not (is_in_doubt and self._passes_a_false_claim()):
                return rulings
            self.setbacks.note(FAILED_THE_TEST)
        return {case.claim.id: _by_its_words(case) for case in cases}

    def revise(self, paragraphs: Sequence[Sequence[Repair]], evidence: Evidence) -> dict[int, str]:
        return {} if self.has_failed else self.judge.revise(paragraphs, evidence)

    def _passes_a_false_claim(self) -> bool:
        tests = dict(enumerate(TEST_CLAIMS, 1))
        facts = {n: Fact(f"F{n}", quote, quote, 1) for n, (_, quote, _) in tests.items()}
        cases = [Case(Claim(n, claim, paragraph=n), (facts[n],)) for n, (claim, _, _) in tests.items()]
        evidence = Evidence("What do the notes say?", facts.values(), [Source(1, "notes:1", "Notes")], {})
        rulings = self.judge.rule(cases, evidence)
        return any(ruling.supported and not tests[n][2] for n, ruling in rulings.items())


def again_if_it_fails(judge: Judge, work: Callable[[], T]) -> T:
    """For work that asks the judge more than once: what it passed before failing the test cannot stand."""
    result = work()
    return work() if isinstance(judge, VettedJudge) and judge.has_failed else result


def _is_unlikely(case: Case, ruling: Ruling | None, evidence: Evidence) -> bool:
    """Whether only the judge's word ties a fact to a quote. Words say nothing of a sum or a translation."""
    claim = case.claim
    if not (ruling and ruling.supported and ruling.kind == "fact") or _by_its_words(case).supported:
        return False
    if not claim.facts:
        return claim.form != "label"
    said = " ".join(f"{fact.lead_in} {fact.quote}" for fact in case.facts)
    if case.calculations or differ_in_language(claim.text, said):
        return False
    if claim.form != "sentence":
        has_figure = any(map(str.isdigit, claim.text))  # Which code has found in its quotes.
        return claim.form == "cell" and not has_figure and set(words(claim.text)).isdisjoint(words(said))
    adds_a_negation = bool(_NEGATION.search(claim.text)) and not _NEGATION.search(said)
    # Such a model answers by restating the question around a figure or name from any quote.
    headings = " ".join(f"{evidence.sources[fact.source].title} {fact.heading}" for fact in case.facts)
    echoes = set(terms(claim.text)) & set(terms(evidence.question)) - set(terms(f"{headings} {said}"))
    return adds_a_negation or bool(echoes) or coverage(claim.text, said) < FEW_SHARED_WORDS


def _by_its_words(case: Case) -> Ruling:
    """Without a judge, a claim stands only if it is a whole sentence of its quotes, with its own subject."""
    passages = (passage for fact in case.facts for passage in fact.quote.split(QUOTE_GAP))
    sentences = [words(sentence) for passage in passages for sentence in split_sentences(passage)]
    if case.is_cited and words(case.claim.full_text) in sentences and not opens_with_pronoun(case.claim.text):
        return Ruling(True)
    return Ruling(False, why="it is not in their own words, and the model cannot judge it", is_slight=True)
