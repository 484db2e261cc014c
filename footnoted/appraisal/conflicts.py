"""Pairs of quotes from different sources that disagree."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations

from footnoted.appraisal.relevance import rank_facts
from footnoted.evidence.dossier import Dossier
from footnoted.evidence.quoting import evidence_of
from footnoted.evidence.records import Fact
from footnoted.language.figures import values_in
from footnoted.language.words import coverage, is_copy, terms

MOST_CONFLICTS = 5
COMPARED_FACTS = 30


def conflicts(dossier: Dossier, named: Iterable[tuple[int, int]]) -> list[tuple[str, str]]:
    """The pairs that the model named, then those in which two versions of one text give another figure."""
    facts = dossier.facts
    pairs = [(facts[f"F{a}"], facts[f"F{b}"]) for a, b in named if f"F{a}" in facts and f"F{b}" in facts]
    pairs = [(a, b) for a, b in pairs if _may_be_about_one_thing(dossier, a, b)]
    pairs += [
        (a, b)
        for a, b in combinations(rank_facts(dossier, list(facts.values()))[:COMPARED_FACTS], 2)
        if _is_revised(dossier, a, b)
    ]
    distinct = {frozenset((a.id, b.id)): (a.id, b.id) for a, b in pairs if a.source != b.source}
    return list(distinct.values())[:MOST_CONFLICTS]


def _may_be_about_one_thing(dossier: Dossier, a: Fact, b: Fact) -> bool:
    ours, theirs = (evidence_of(fact, dossier.sources[fact.source]) for fact in (a, b))
    return a.quote != b.quote and max(coverage(a.quote, theirs), coverage(b.quote, ours)) >= 0.4


def _is_revised(dossier: Dossier, a: Fact, b: Fact) -> bool:
    """The same sentence elsewhere is no disagreement: two plants, or two contracts, differ by nature."""
    first, second = dossier.sources[a.source], dossier.sources[b.source]
    if first.private or second.private or _wording(a) != _wording(b) or len(_wording(a)) < 4:
        return False
    if values_in(a.quote) == values_in(b.quote):
        return False
    # What else the two texts say must be the same, and must be more than a template's few lines.
    ours, theirs = dossier.text_of(first).replace(a.quote, ""), dossier.text_of(second).replace(b.quote, "")
    return len(ours) > 3 * len(a.quote) and is_copy(ours, theirs)


@lru_cache(maxsize=256)
def _without_figures(text: str) -> list[str]:
    """Years stay, since figures for different years do not disagree."""
    return [term for term in terms(text) if not term.isdigit() or re.fullmatch(r"(19|20)\d\d", term)]


def _wording(fact: Fact) -> list[str]:
    return _without_figures(f"{fact.lead_in} {fact.quote}")
