"""Pairs of quotes from different sources that seem to disagree."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from footnoted.evidence.dossier import Dossier
from footnoted.evidence.records import Fact
from footnoted.language.figures import values_in
from footnoted.language.words import coverage, terms

MOST_CONFLICTS = 5


def conflicts(
    dossier: Dossier, named: Iterable[tuple[int, int]], ranked: Sequence[Fact]
) -> list[tuple[str, str]]:
    """The judge's pairs, if they are about the same thing, then any that say the same with another figure."""
    facts = dossier.facts
    pairs = [(facts[f"F{a}"], facts[f"F{b}"]) for a, b in named if f"F{a}" in facts and f"F{b}" in facts]
    pairs = [(a, b) for a, b in pairs if _about_one_thing(a, b)]
    alike: dict[tuple[str, ...], list[Fact]] = {}
    for fact in ranked[:30]:
        # Years stay in the wording, since figures for different years do not disagree.
        wording = tuple(term for term in terms(fact.quote) if not term.isdigit() or _is_year(term))
        if len(wording) >= 4 and coverage(fact.quote, dossier.subject) > 0:
            alike.setdefault(wording, []).append(fact)
    for group in alike.values():
        if len(group) == 2:  # More are a series made from one template.
            pairs += [(a, b) for a, b in combinations(group, 2) if values_in(a.quote) != values_in(b.quote)]
    distinct = {frozenset((a.id, b.id)): (a.id, b.id) for a, b in pairs if a.source != b.source}
    return list(distinct.values())[:MOST_CONFLICTS]


def _about_one_thing(a: Fact, b: Fact) -> bool:
    ours, theirs = f"{a.statement} {a.quote}", f"{b.statement} {b.quote}"
    return a.quote != b.quote and max(coverage(ours, theirs), coverage(theirs, ours)) >= 0.4


def _is_year(term: str) -> bool:
    return len(term) == 4 and term[:2] in ("19", "20")
