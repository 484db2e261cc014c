"""A verdict for each statement. An accusation needs more evidence than a pass."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice

from footnoted.calls import Stage
from footnoted.checking.evidence import Evidence
from footnoted.checking.judge import Case, Judge, Repair, Ruling
from footnoted.checking.rules import Findings, Objection, apply_rules
from footnoted.errors import LimitError
from footnoted.evidence.claims import Claim
from footnoted.evidence.records import Fact, Setback
from footnoted.jobs.verification.premises import Premises
from footnoted.jobs.verification.records import Outcome, Statement, VerifiedClaim
from footnoted.jobs.verification.remembering import RememberingJudge
from footnoted.jobs.verification.showing import backing, location, nearest, rival_figure
from footnoted.jobs.verification.whole_source import WholeSource
from footnoted.language.languages import differ_in_language
from footnoted.language.names import is_title
from footnoted.report.inline import cited_sentences
from footnoted.runs.run import Run
from footnoted.text import shorten

FIRST_LOOK, SECOND_LOOK = 1_500, 8_000  # Characters of a claim's sources that the judge is shown.
MOST_HOLDERS = 40
OPEN_SOURCES = 12
SHOWN_PREMISES = 400  # Characters.

_ATTRIBUTED = re.compile(
    r"\b(?:said|says|stat(?:ed|es)|wr(?:ote|ites)|told|call(?:ed|s)|describ\w+|according|claim\w+"
    r"|argu\w+|not(?:ed|es)|conclud\w+|warn\w+|add(?:ed|s)"
    r"|report(?:ed|s)|found|declar\w+|admit\w+|reads|quot\w+|put it|words)\b|:\s*[\"“„«]",
    re.I,
)
_OPINION = re.compile(
    r"\b(?:should|ought to|(?:I|we) (?:\w+ )?(?:think|believe|feel|recommend|suggest|advise|propose|hope)"
    r"|in (?:my|our) (?:view|opinion)|arguably|it is worth)\b|[?？]$|\(inference\)$",
    re.I,
)


@dataclass(frozen=True)
class Reach:
    """Where a statement can be looked up."""

    sources: tuple[int, ...] = ()
    unread: tuple[str, ...] = ()  # Why other sources that it cites could not be read.
    may_accuse: bool = True  # False if it only may be citing these.
    limit: str = ""  # The limit that kept its sources from being read or searched.


@dataclass
class _Inquiry:
    """One statement on its way to a verdict."""

    statement: Statement
    reach: Reach
    claim: Claim
    premises: str
    facts: list[Fact] = field(default_factory=list)
    findings: Findings = field(default_factory=Findings)
    brought: tuple[str, ...] = ()  # Its figures that rest on the premises, and that no source has.
    ruling: Ruling | None = None
    saw_everything: bool = False

    @property
    def faults(self) -> list[Objection]:
        return _faults(self.claim, self.findings)

    @property
    def doubts(self) -> list[str]:
        own = f"not from the source, but from the author's own figures: {', '.join(self.brought)}"
        return [objection.message for objection in self.findings.objections] + [own] * bool(self.brought)

    def examined(self, claim: Claim, evidence: Evidence) -> tuple[Findings, tuple[str, ...]]:
        """The findings, and what is `brought`. The premises answer only what the quotes do not."""
        grounds = evidence.grounds(self.facts)
        findings = apply_rules(claim, grounds)
        if not (self.premises and (missing := _faults(claim, findings))):
            return findings, ()
        findings = apply_rules(claim, replace(grounds, question=self.premises))
        return findings, tuple(fault.item for fault in missing if fault not in findings.problems)


def _faults(claim: Claim, findings: Findings) -> list[Objection]:
    """Only a missing figure, date or quotation accuses. A name may have other spellings."""
    # Quotation marks also hold titles, terms and examples.
    accusing = {"figure", "date", *(["phrase"] if _ATTRIBUTED.search(claim.text) else [])}
    return [
        problem
        for problem in findings.problems
        if problem.subject in accusing and (problem.subject != "phrase" or not _is_term(problem.item))
    ]


def _is_term(phrase: str) -> bool:
    return len(phrase.split()) < 3 or is_title(phrase)


def judge_statements(
    statements: Sequence[Statement], reaches: Sequence[Reach], evidence: Evidence, run: Run
) -> list[VerifiedClaim]:
    """`evidence` holds the sources' texts, and no facts yet."""
    judge, search = RememberingJudge(run), _Search(evidence, run)
    premises = Premises.of(statements)
    inquiries = [
        _Inquiry(
            one,
            reach,
            Claim(number, one.text, (), one.workings, "sentence", one.passage, one.section, one.about),
            premises.beside(any(evidence.sources[id].private for id in reach.sources)),
        )
        for number, (one, reach) in enumerate(zip(statements, reaches, strict=True), 1)
    ]
    search.look(inquiries, FIRST_LOOK, "write")  # That stage leaves the judge some time.
    _ask_for_working([one for one in inquiries if one.faults and one.reach.sources], evidence, judge, search)
    _judge(inquiries, evidence, judge, search)
    return [_verified(inquiry, evidence) for inquiry in inquiries]


class _Search:
    """Looks for claims in their sources, for as long as the time limit allows."""

    def __init__(self, evidence: Evidence, run: Run) -> None:
        self._evidence, self._run = evidence, run
        self._open_source = lru_cache(OPEN_SOURCES)(lambda id: WholeSource(id, evidence.sentences_of(id)))

    def look(self, inquiries: Sequence[_Inquiry], characters: int, stage: Stage) -> None:
        for inquiry in sorted(inquiries, key=lambda inquiry: inquiry.reach.sources):
            if not inquiry.reach.sources:
                continue
            try:
                self._run.calls.check(stage)
            except LimitError as limit:
                self._run.setbacks.note(Setback("limit", str(limit), "some claims are not checked"))
                inquiry.reach = replace(inquiry.reach, limit=str(limit))
            else:
                _look(
                    inquiry, characters, self._evidence, list(map(self._open_source, inquiry.reach.sources))
                )


def _judge(inquiries: Sequence[_Inquiry], evidence: Evidence, judge: Judge, search: _Search) -> None:
    """What the judge doubts gets a second look, with more of its sources."""
    # An uncited statement is shown to the judge too, which tells an opinion from a fact.
    _rule(
        [one for one in inquiries if not one.faults and (one.facts or not one.reach.unread)],
        inquiries,
        evidence,
        judge,
    )

    doubted = [one for one in inquiries if one.facts and one.ruling and not one.ruling.supported]
    again = [one for one in doubted if not one.saw_everything and one.reach.may_accuse]
    search.look(again, SECOND_LOOK, "check")
    _rule(again, inquiries, evidence, judge)


def _look(inquiry: _Inquiry, characters: int, evidence: Evidence, sources: Sequence[WholeSource]) -> None:
    """Gather the nearest passages, then any from the whole source that answer an objection of code's."""
    claim, share = inquiry.claim, max(500, characters // len(sources))
    hints = (citation.hint for citation in inquiry.statement.citations)
    query = " ".join([claim.full_text, *claim.workings, *hints])
    facts = [
        source.quote(at) for source in sources for at in source.closest(query, share, characters > FIRST_LOOK)
    ]

    def test(facts: Sequence[Fact]) -> set[Objection]:
        return set(_faults(claim, apply_rules(claim, evidence.grounds(facts))))

    faults = test(facts)
    for source in sources:
        for at in islice(source.holders(claim.full_text), MOST_HOLDERS) if faults else ():
            if not faults:
                break
            if not faults <= test([source.quote(at)]):
                facts.append(source.quote(at))
                faults = test(facts)
    inquiry.facts = list({fact.id: fact for fact in map(evidence.adopt, facts)}.values())
    inquiry.findings, inquiry.brought = inquiry.examined(claim, evidence)
    inquiry.saw_everything = all(source.characters <= share for source in sources)


def _ask_for_working(
    inquiries: Sequence[_Inquiry], evidence: Evidence, judge: Judge, search: _Search
) -> None:
    """A missing figure may have been computed. The model supplies the working, and never new wording."""
    waiting = [one for one in inquiries if any(fault.subject == "figure" for fault in one.faults)]
    search.look(waiting, SECOND_LOOK // 2, "write")
    waiting = [one for one in waiting if not one.reach.limit]
    repairs = [
        [Repair(one.claim, tuple(one.facts), "; ".join([*(f.message for f in one.faults), *_givens(one)]))]
        for one in waiting
    ]
    wordings = judge.revise(repairs, evidence) if repairs else {}
    for inquiry in waiting:
        for revised in cited_sentences(wordings.get(inquiry.claim.id, ""), split=False):
            worked = replace(inquiry.claim, workings=revised.workings)
            findings, brought = inquiry.examined(worked, evidence)
            if findings.calculations:
                inquiry.claim, inquiry.findings, inquiry.brought = worked, findings, brought


def _givens(inquiry: _Inquiry) -> list[str]:
    """The premises, for the model. Like the claim, they stand among its data."""
    given = shorten(inquiry.premises.replace("\n", " … "), SHOWN_PREMISES)
    return [f"the document takes as given, which needs no quote: “{given}”"] if given else []


def _rule(asked: Sequence[_Inquiry], everyone: Sequence[_Inquiry], evidence: Evidence, judge: Judge) -> None:
    asked = [one for one in asked if not one.reach.limit]
    paragraphs: dict[int, list[Claim]] = {}
    for inquiry in everyone:
        paragraphs.setdefault(inquiry.claim.paragraph, []).append(inquiry.claim)
    cases = [
        Case(
            one.claim,
            tuple(one.facts),
            is_cited=bool(one.facts),
            doubts=(*one.doubts, *(_givens(one) if one.brought else ())),
            calculations=tuple(map(str, one.findings.calculations)),
            paragraph=tuple(paragraphs[one.claim.paragraph]),
            is_graded=True,
        )
        for one in asked
    ]
    rulings = judge.rule(cases, evidence) if cases else {}
    for inquiry in asked:
        inquiry.ruling = rulings.get(inquiry.claim.id)


def _verified(inquiry: _Inquiry, evidence: Evidence) -> VerifiedClaim:
    outcome, reason = _outcome(inquiry, evidence)
    claim = inquiry.claim
    shown: list[Fact] = []
    if outcome == "supported":
        shown = backing(claim, inquiry.facts, evidence)
    elif outcome in ("contradicted", "not_found", "unsure"):
        shown = nearest(claim, inquiry.facts, evidence)
    quote, url, source = location(shown, evidence)
    cited = next((url for citation in inquiry.statement.citations for url in citation.urls), "")
    link = url or (cited if outcome == "unreadable" else "")
    return VerifiedClaim(claim.full_text, outcome, reason, quote, link, source, inquiry.statement.passage)


def _outcome(inquiry: _Inquiry, evidence: Evidence) -> tuple[Outcome, str]:
    reach, ruling = inquiry.reach, inquiry.ruling
    if reach.limit and reach.may_accuse:
        return "unsure", f"{reach.limit} left no time to check it"
    if inquiry.facts and ruling and ruling.supported:
        brought = ", ".join(inquiry.brought)
        if ruling.kind == "inference":
            return (
                "opinion",
                "it follows from the source" + f" and the author's own figures: {brought}" * bool(brought),
            )
        if brought:  # Whatever a judge says, no source backs such a figure.
            return "unsure", f"the source backs it, given the author's own figures: {brought}"
        if ruling.kind == "label":
            return "opinion", ""
        return "supported", "; ".join(f"redone: {one}" for one in inquiry.findings.calculations)

    is_opinion = (ruling and ruling.kind != "fact") or _OPINION.search(inquiry.statement.text)
    if is_opinion and not inquiry.statement.is_cited and not (inquiry.faults and reach.may_accuse):
        return "opinion", ""
    if not reach.may_accuse:
        was_tried = reach.sources and (ruling or inquiry.faults)
        return "uncited", "the nearest citation does not cover it" if was_tried else ""
    if not (reach.sources or reach.unread):
        return "not_found", "no file of --docs shares a word with it"

    accusation = _accusation(inquiry, evidence) if inquiry.facts else None
    if accusation and accusation[0] == "contradicted" and not reach.unread:
        return accusation
    # What was not read may hold what was not found.
    if reach.unread and (accusation or not inquiry.facts):
        return "unreadable", "; ".join(reach.unread)
    if accusation:
        return accusation
    if ruling and ruling.is_slight:
        return "unsure", ruling.why or "the source says nearly this"
    return "unsure", "; ".join(inquiry.doubts) or _why_unsure(inquiry)


def _why_unsure(inquiry: _Inquiry) -> str:
    if inquiry.ruling is None:
        return "no model judged it"
    if inquiry.statement.cited_clause:
        return "its mark covers only its first clause, and the source does not say the rest"
    return "the source is in another language, and too long to be searched by its words"


def _accusation(inquiry: _Inquiry, evidence: Evidence) -> tuple[Outcome, str] | None:
    claim, ruling, clause = inquiry.claim, inquiry.ruling, inquiry.statement.cited_clause
    for fault in inquiry.faults:
        if rival := rival_figure(claim, fault.item, inquiry.facts, evidence):
            return "contradicted", f"report: {fault.item}; source: {rival}"
    if faults := [fault for fault in inquiry.faults if not clause or fault.item in clause]:
        return "not_found", "; ".join(fault.message.replace("cited quotes", "source") for fault in faults)
    if ruling is None or ruling.supported:
        return None
    if ruling.contradicted:
        return "contradicted", ruling.why or "the source says otherwise"
    is_translated = differ_in_language(claim.text, " ".join(fact.quote for fact in inquiry.facts))
    if ruling.is_slight or clause or (is_translated and not inquiry.saw_everything):
        return None
    return "not_found", ruling.why or "the source does not say it"
