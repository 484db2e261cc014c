"""Pairs of quotes from different sources that disagree."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import combinations

from footnoted.evidence.dossier import Dossier
from footnoted.evidence.quoting import evidence_of
from footnoted.evidence.records import Fact
from footnoted.evidence.relevance import rank_facts
from footnoted.language.figures import values_in
from footnoted.language.words import coverage, is_copy, terms, word_runs

MOST_CONFLICTS = 5
COMPARED_FACTS = 30


def conflicts(dossier: Dossier, named: Iterable[tuple[int, int]]) -> list[tuple[str, str]]:
    """The pairs that the model named, then those in which two versions of one text give another figure."""
    facts = dossier.facts
    pairs = [(facts[f"F{a}"], facts[f"F{b}"]) for a, b in named if f"F{a}" in facts and f"F{b}" in facts]
    pairs = [(a, b) for a, b in pairs if _may_be_about_one_thing(dossier, a, b)]
    pairs += _revised(dossier)
    distinct = {frozenset((a.id, b.id)): (a.id, b.id) for a, b in pairs if a.source != b.source}
    return list(distinct.values())[:MOST_CONFLICTS]


def _may_be_about_one_thing(dossier: Dossier, a: Fact, b: Fact) -> bool:
    ours, theirs = (evidence_of(fact, dossier.sources[fact.source]) for fact in (a, b))
    return a.quote != b.quote and max(coverage(a.quote, theirs), coverage(b.quote, ours)) >= 0.4


def _revised(dossier: Dossier) -> list[tuple[Fact, Fact]]:
    """The same sentence elsewhere is no disagreement: two plants, or two contracts, differ by nature."""

    @cache  # Pages of statistics make a candidate of every pair.
    def rest_of_text(id: str) -> set[int]:
        """What else the source says, if that is more than a template's few lines."""
        fact = dossier.facts[id]
        rest = dossier.text_of(dossier.sources[fact.source]).replace(fact.quote, "")
        return word_runs(rest) if len(rest) > 3 * len(fact.quote) else set()

    best = rank_facts(dossier, list(dossier.facts.values()))[:COMPARED_FACTS]
    public = [fact for fact in best if not dossier.sources[fact.source].private]
    return [
        (a, b)
        for a, b in combinations(public, 2)
        if _differ_only_in_figures(a, b) and is_copy(rest_of_text(a.id), rest_of_text(b.id))
    ]


def _differ_only_in_figures(a: Fact, b: Fact) -> bool:
    return _wording(a) == _wording(b) and len(_wording(a)) >= 4 and values_in(a.quote) != values_in(b.quote)


@lru_cache(maxsize=256)
def _without_figures(text: str) -> list[str]:
    """Years stay, since figures for different years do not disagree."""
    return [term for term in terms(text) if not term.isdigit() or re.fullmatch(r"(19|20)\d\d", term)]


def _wording(fact: Fact) -> list[str]:
    return _without_figures(f"{fact.lead_in} {fact.quote}")
