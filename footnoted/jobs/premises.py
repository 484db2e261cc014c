"""Which of a saved report's claims a judgement stands or falls with."""

from collections.abc import Sequence

from footnoted.evidence.records import ReportedClaim


def premises_of(claim: ReportedClaim, claims: Sequence[ReportedClaim]) -> list[ReportedClaim]:
    """Its premises, then theirs, and so on."""
    found, known = [claim], {id(claim)}
    for each in found:
        for premise in _direct_premises(each, claims):
            if id(premise) not in known:
                known.add(id(premise))
                found.append(premise)
    return found[1:]


def _direct_premises(claim: ReportedClaim, claims: Sequence[ReportedClaim]) -> list[ReportedClaim]:
    """A judgement that names none rests on the facts of its paragraph or, failing that, of the report."""
    others = [other for other in claims if other is not claim]
    named = [other for other in others if other.position in claim.rests_on]
    if named or not _may_be_a_judgement(claim):
        return named
    cited = [other for other in others if other.facts]
    beside = [other for other in cited if other.paragraph == claim.paragraph > 0]
    return beside if not all(map(_may_be_a_judgement, beside)) else cited


def _may_be_a_judgement(claim: ReportedClaim) -> bool:
    """Of a claim that was not checked, nobody has said whether its own quotes are enough."""
    is_unsorted = claim.status == "unchecked" and bool(claim.facts)
    return claim.status == "inference" or bool(claim.rests_on) or is_unsorted
