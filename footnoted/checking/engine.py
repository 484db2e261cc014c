"""Checking: the code checks, then the judge, give each claim one verdict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from footnoted.checking.citing import find_backing, quote_of_code, with_figures_from
from footnoted.checking.evidence import Evidence
from footnoted.checking.judge import Case, Judge, Ruling
from footnoted.checking.long_tables import overreach, with_findings
from footnoted.checking.rules import Findings, apply_rules
from footnoted.checking.working import Calculation
from footnoted.evidence.claims import Claim, Status, Verdict
from footnoted.evidence.records import Fact

PREMISE_FACTS = 2
BACKGROUND_FACTS = 4

_ABOUT_THE_EVIDENCE = re.compile(r"\b(?:sources?|quotes?|evidence|documents?)\b", re.I)


def check_claims(
    claims: Sequence[Claim], evidence: Evidence, judge: Judge, beside: Sequence[Claim] = ()
) -> list[Verdict]:
    """One verdict a claim, in order. `beside` are claims of the same text that already stand.

    The judge sees only what code accepted, so it can reject a claim but never reprieve one.
    """
    screen = _Screen(evidence, [*claims, *beside])
    screened = [screen.claim(claim) for claim in claims]
    passed = sorted([*beside, *(one.claim for one in screened if isinstance(one, Case))], key=lambda c: c.id)
    paragraphs: dict[int, list[Claim]] = {}
    for claim in passed:
        paragraphs.setdefault(claim.paragraph, []).append(claim)

    cases = [
        replace(one, paragraph=tuple(paragraphs[one.claim.paragraph]))
        for one in screened
        if isinstance(one, Case)
    ]
    rulings = judge.rule(cases, evidence) if cases else {}
    return [_verdict(one, rulings.get(one.claim.id)) if isinstance(one, Case) else one for one in screened]


def _verdict(case: Case, ruling: Ruling | None) -> Verdict:
    claim, ids = case.claim, tuple(fact.id for fact in case.facts)
    if ruling and not ruling.supported:
        fault = "its quotes say otherwise" if ruling.contradicted else "its quotes do not support it"
        reason = f"{fault}: {ruling.why}" if ruling.why else fault
        return Verdict(claim, "removed", ids, reason, contradicted=ruling.contradicted)

    status: Status
    if ruling is None:
        status = "unchecked"
    elif ruling.kind == "label" and not claim.facts:
        status = "label"
    elif ruling.kind == "inference" and case.premises:
        status, ids = "inference", tuple(fact.id for fact in case.premises)
    elif case.is_cited:
        status = "inference" if ruling.kind == "inference" else "checked"
    elif ruling.kind != "fact":
        status = "inference"
    elif claim.form == "label" and not ids:
        status = "label"
    elif case.may_be_fact:
        # No quote is close enough in its words to be called its source, so it leads to the nearest.
        status, ids = "inference", ids or tuple(fact.id for fact in case.background[:PREMISE_FACTS])
    else:
        return Verdict(claim, "removed", ids, "it states a fact, and no quote says it")
    if status == "label":
        return Verdict(claim, status)
    needs_citation = bool(claim.facts) or claim.form != "label"
    was_recited = status == "checked" and needs_citation and ids != claim.facts
    reason = "its citation was missing or wrong" if was_recited else ""
    return Verdict(claim, status, ids, reason, case.calculations, repaired=was_recited)


@dataclass(frozen=True)
class _Result:
    """A figure that one claim worked out, which others may repeat without the working."""

    calculation: Calculation
    facts: list[Fact]


class _Screen:
    """Code's half of checking one text. It settles what each claim rests on, or fails it."""

    def __init__(self, evidence: Evidence, claims: Sequence[Claim]) -> None:
        self._evidence = evidence
        self._cited_in: dict[int, dict[str, Fact]] = {}
        for claim in claims:
            self._cited_in.setdefault(claim.paragraph, {}).update((f.id, f) for f in self._cited_by(claim))
        self._cited = {id: fact for facts in self._cited_in.values() for id, fact in facts.items()}
        self._results = [
            _Result(calculation, self._cited_by(claim))
            for claim in claims
            if claim.workings
            for calculation in apply_rules(claim, evidence.grounds(self._cited_by(claim))).calculations
        ]

    def claim(self, claim: Claim) -> Case | Verdict:
        evidence = self._evidence
        if claim.form == "code":
            quote = quote_of_code(claim, evidence)
            return (
                Verdict(claim, "checked", (evidence.adopt(quote).id,))
                if quote
                else Verdict(claim, "unchecked")
            )

        facts = with_findings(claim, self._cited_by(claim), evidence)
        nearby = list((self._cited_in[claim.paragraph] if facts else self._cited).values())
        results = [result.calculation for result in self._results]

        def test(facts: Sequence[Fact]) -> Findings:
            findings = apply_rules(claim, evidence.grounds(facts, nearby, results))
            return replace(findings, objections=[*findings.objections, *overreach(claim, facts, evidence)])

        if facts and not (findings := test(facts)).problems:
            return self._case(claim, facts, findings)
        # A word or two, as in a column's name, would match some sentence by chance.
        is_telling = facts or claim.form != "label" or len(claim.text.split()) > 2
        if is_telling and (backing := find_backing(claim, facts, evidence, test)):
            case = self._case(claim, backing, test(backing))
            # A quote that only shares its words is no ground for a conclusion. Its paragraph's quotes are.
            premises = [] if claim.facts or case.calculations else self._premises(claim)
            can_rest_on_them = premises and not test(premises).problems
            return replace(case, premises=tuple(premises)) if can_rest_on_them else case
        if claim.facts:
            faults = [problem.message for problem in test(facts).problems] if facts else []
            return _failed(claim, facts, faults or ["it cites no fact that exists"])

        closest = evidence.closest_facts(claim.full_text, self._cited or None)
        premises = [] if claim.form == "label" else self._premises(claim)
        facts = with_figures_from(claim, premises, closest, test)
        if (findings := test(facts)).problems:
            return _failed(claim, facts, [problem.message for problem in findings.problems])
        background = tuple(fact for fact in closest[:BACKGROUND_FACTS] if fact not in facts)
        case = self._case(claim, facts, findings)
        is_related = facts or background or claim.form == "label" or _ABOUT_THE_EVIDENCE.search(claim.text)
        may_be_fact = bool(is_related) and not findings.borrows_a_name
        return replace(
            case, is_cited=bool(findings.calculations), background=background, may_be_fact=may_be_fact
        )

    def _premises(self, claim: Claim) -> list[Fact]:
        """The facts closest to an uncited claim, among those that its paragraph cites."""
        return self._evidence.closest_facts(claim.full_text, self._cited_in[claim.paragraph])[:PREMISE_FACTS]

    def _cited_by(self, claim: Claim) -> list[Fact]:
        return [self._evidence.facts[id] for id in claim.facts if id in self._evidence.facts]

    def _case(self, claim: Claim, facts: Sequence[Fact], findings: Findings) -> Case:
        # A repeated result brings the quotes of its working along.
        repeated = [r for r in self._results if any(r.calculation is own for own in findings.calculations)]
        adopted = map(self._evidence.adopt, [*facts, *(fact for result in repeated for fact in result.facts)])
        return Case(
            claim,
            tuple({fact.id: fact for fact in adopted}.values()),
            doubts=tuple(doubt.message for doubt in findings.doubts),
            calculations=tuple(map(str, findings.calculations)),
        )


def _failed(claim: Claim, facts: Sequence[Fact], faults: Sequence[str]) -> Verdict:
    return Verdict(claim, "removed", tuple(fact.id for fact in facts), "; ".join(faults))
