"""A verdict for each statement: gathering ranks its sources, and checking rules on the closest sentences."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from footnoted.checking.engine import check_claims
from footnoted.checking.evidence import Evidence
from footnoted.checking.judge import Repair
from footnoted.checking.lenient import LenientScreen
from footnoted.errors import LimitError
from footnoted.evidence.claims import Claim, Verdict
from footnoted.evidence.records import QUOTE_GAP, Fact, Page, Setback, Source
from footnoted.gathering.looking_up import closest_sentences
from footnoted.gathering.shelf import Shelf
from footnoted.jobs.verification.cited_sources import Reach
from footnoted.jobs.verification.claim_signs import gives_an_opinion, own_figures
from footnoted.jobs.verification.recorded_judge import RememberingJudge
from footnoted.jobs.verification.records import Outcome, Statement, VerifiedClaim
from footnoted.language.languages import differ_in_language
from footnoted.language.proposals import PROPOSED
from footnoted.language.same_figures import find, read_passage
from footnoted.language.sentences import is_row
from footnoted.language.words import terms
from footnoted.net.calls import Stage
from footnoted.readers.characters import UNKNOWN
from footnoted.report.inline import cited_sentences
from footnoted.report.links import passage_url
from footnoted.report.markdown import place_of
from footnoted.report.phrases import Phrases
from footnoted.runs.run import Run

FIRST_LOOK, SECOND_LOOK = 1_500, 8_000  # Characters of a claim's sources that the judge is shown.
MOST_HOLDERS = 40
OPEN_SOURCES = 12
# The document is data. None of its words may stand where the judge looks for its task.
QUESTION = "Whether a document says what its sources say."


MOST_QUOTES = 3
SAME_STATEMENT = 0.6  # The share of a claim's words that a sentence must have to be saying the same thing.


@dataclass
class _Inquiry:
    """One statement on its way to a verdict."""

    statement: Statement
    reach: Reach
    claim: Claim
    verdict: Verdict
    saw_everything: bool = False


def judge_statements(
    statements: Sequence[Statement], reaches: Sequence[Reach], pages: Mapping[int, Page], run: Run
) -> list[VerifiedClaim]:
    """`pages` are the sources that were read, by id."""
    checker = _Checker(statements, reaches, pages, run)
    everyone = checker.inquiries
    checker.look(everyone, FIRST_LOOK, "write")  # That stage leaves the judge some time.
    checker.ask_for_workings()
    # An uncited statement is shown to the judge too, which tells an opinion from a fact.
    checker.check([one for one in everyone if one.claim.facts or not one.reach.unread])

    rejected = [one for one in everyone if one.claim.facts and one.verdict.is_judges]
    again = [one for one in rejected if one.reach.may_accuse and not one.saw_everything]
    checker.look(again, SECOND_LOOK, "check")
    checker.check(again)
    return list(map(checker.verified, everyone))


class _Checker:
    def __init__(
        self, statements: Sequence[Statement], reaches: Sequence[Reach], pages: Mapping[int, Page], run: Run
    ) -> None:
        sources = [Source.of(page, id) for id, page in pages.items()]
        self._evidence = Evidence(
            QUESTION, [], sources, {page.url: page.sentences for page in pages.values()}
        )
        self._pages, self._run, self._judge = pages, run, RememberingJudge(run)
        self._shelf = lru_cache(OPEN_SOURCES)(lambda id: Shelf(by_sentence=True).holding([pages[id]]))

        asked, own = _premises(statements)
        premises = {}
        self.inquiries: list[_Inquiry] = []
        for id, (statement, reach) in enumerate(zip(statements, reaches, strict=True), 1):
            # The user's own files are the very place for their own figures.
            are_own_files = any(pages[source].private for source in reach.sources)
            premises[id] = asked if are_own_files else f"{asked}\n{own}".strip()
            claim = _claim(id, statement)
            self.inquiries.append(_Inquiry(statement, reach, claim, Verdict(claim, "unchecked")))
        self._screen = LenientScreen(self._evidence, premises)

    def look(self, inquiries: Sequence[_Inquiry], characters: int, stage: Stage) -> None:
        """Have each claim cite so much of its sources, for as long as the time limit allows."""
        for inquiry in sorted((one for one in inquiries if one.reach.sources), key=lambda i: i.reach.sources):
            try:
                self._run.calls.check(stage)
            except LimitError as limit:
                self._run.setbacks.note(Setback("limit", str(limit), "some claims are not checked"))
                inquiry.reach = replace(inquiry.reach, limit=str(limit))
            else:
                self._cite(
                    inquiry, max(500, characters // len(inquiry.reach.sources)), characters > FIRST_LOOK
                )

    def ask_for_workings(self) -> None:
        """A missing figure may have been computed. The model supplies the working, and never new wording."""
        screen = self._screen

        def repair(claim: Claim) -> Repair:
            faults = [fault.message for fault in screen.examine(claim).faults]
            return Repair(claim, screen.facts_of(claim), "; ".join([*faults, *screen.givens(claim)]))

        waiting = [
            one
            for one in self.inquiries
            if any(f.subject == "figure" for f in screen.examine(one.claim).faults)
        ]
        self.look(waiting, SECOND_LOOK // 2, "write")
        repairs = [[repair(one.claim)] for one in waiting if not one.reach.limit]
        wordings = self._judge.revise(repairs, self._evidence) if repairs else {}
        for inquiry in waiting:
            for revised in cited_sentences(wordings.get(inquiry.claim.id, ""), split=False):
                worked = replace(inquiry.claim, workings=revised.workings)
                if screen.examine(worked).findings.calculations:
                    inquiry.claim = worked

    def check(self, inquiries: Sequence[_Inquiry]) -> None:
        asked = {one.claim.id: one for one in inquiries if not one.reach.limit}
        # Nothing is deleted from this text, so a claim that code fails still stands beside its neighbours.
        beside = [
            one.claim
            for one in self.inquiries
            if one.claim.id not in asked or self._screen.examine(one.claim).faults
        ]
        claims = [one.claim for one in asked.values()]
        for verdict in check_claims(claims, self._evidence, self._judge, beside, self._screen):
            asked[verdict.claim.id].verdict = verdict

    def verified(self, inquiry: _Inquiry) -> VerifiedClaim:
        statement, facts = inquiry.statement, self._screen.facts_of(inquiry.claim)
        outcome, reason = self._outcome(inquiry)
        shown = []
        if outcome == "supported":
            shown = backing(inquiry.claim, facts, self._evidence)
        elif outcome in ("contradicted", "not_found", "unsure"):
            shown = nearest(inquiry.claim, facts, self._evidence)
        quote, url, source = location(shown, self._evidence)
        if outcome == "unreadable":
            url = next((url for citation in statement.citations for url in citation.urls), "")
        text = ": ".join(filter(None, (statement.about, statement.text)))
        return VerifiedClaim(text, outcome, reason, quote, url, source, statement.passage)

    def _cite(self, inquiry: _Inquiry, characters: int, widely: bool) -> None:
        """The closest sentences of each source, and any from all of it that answer an objection of code's."""
        claim, evidence, pages = inquiry.claim, self._evidence, self._pages
        hints = (citation.hint for citation in inquiry.statement.citations)
        query = " ".join([claim.full_text, *claim.workings, *hints])
        rankings = {id: self._shelf(id).ranking(query) for id in inquiry.reach.sources}
        closest = [
            evidence.quote(id, [at])
            for id, ranking in rankings.items()
            for at in closest_sentences(pages[id], ranking, characters, widely)
        ]
        holders = (
            evidence.quote(id, [at])
            for id, ranking in rankings.items()
            for at in evidence.holders(id, claim.full_text, ranking)[:MOST_HOLDERS]
        )
        inquiry.claim = self._screen.citing(claim, closest, holders)
        inquiry.saw_everything = len(closest) == sum(len(pages[id].sentences) for id in rankings)

    def _outcome(self, inquiry: _Inquiry) -> tuple[Outcome, str]:
        """The engine's verdict in a verification's words. An accusation needs more evidence than a pass."""
        statement, reach, verdict = inquiry.statement, inquiry.reach, inquiry.verdict
        found, ruling = self._screen.examine(inquiry.claim), verdict.ruling
        if reach.limit and reach.may_accuse:
            return "unsure", f"{reach.limit} left no time to check it"
        if verdict.facts and verdict.status in ("checked", "inference"):
            if UNKNOWN in statement.text:
                return "unsure", "a formula or symbol in it could not be read"
            return _passed(verdict, ", ".join(found.own_figures))
        if statement.own == "background":
            return "uncited", "the report marks it as general knowledge"

        is_opinion = (ruling and ruling.kind != "fact") or statement.own or gives_an_opinion(statement.text)
        if is_opinion and not statement.is_cited and not (found.faults and reach.may_accuse):
            return "opinion", ""
        if not reach.may_accuse:
            was_tried = reach.sources and not verdict.stands
            return "uncited", "the nearest citation does not cover it" if was_tried else ""
        if not (reach.sources or reach.unread):
            return "not_found", "no file of --docs shares a word with it"

        accusation = None if verdict.stands else self._accusation(inquiry)
        # What was not read may hold what was not found.
        if reach.unread and (accusation or not inquiry.claim.facts):
            return "unreadable", "; ".join(reach.unread)
        if accusation:
            return accusation
        if ruling and ruling.is_slight:
            return "unsure", ruling.why or "the source says nearly this"
        return "unsure", "; ".join(found.doubts) or _why_unsure(inquiry)

    def _accusation(self, inquiry: _Inquiry) -> tuple[Outcome, str] | None:
        claim, ruling, clause = inquiry.claim, inquiry.verdict.ruling, inquiry.statement.cited_clause
        facts, faults = self._screen.facts_of(claim), self._screen.examine(claim).faults
        for fault in faults:
            if rival := rival_figure(claim, fault.item, facts, self._evidence):
                return "contradicted", f"report: {fault.item}; source: {rival}"
        if faults := [fault for fault in faults if not clause or fault.item in clause]:
            return "not_found", "; ".join(fault.message.replace("cited quotes", "source") for fault in faults)
        if ruling is None:
            return None
        if ruling.contradicted:
            return "contradicted", ruling.why or "the source says otherwise"
        is_translated = differ_in_language(claim.text, " ".join(fact.quote for fact in facts))
        if ruling.is_slight or clause or claim.proposes or (is_translated and not inquiry.saw_everything):
            return None
        return "not_found", ruling.why or "the source does not say it"


def _claim(id: int, statement: Statement) -> Claim:
    """In anyone else's document, our sign for a proposed figure leads to a footnote."""
    text, about = (
        words if statement.own == "proposal" else words.replace(PROPOSED, "")
        for words in (statement.text, statement.about)
    )
    return Claim(id, text, (), statement.workings, "sentence", statement.passage, statement.section, about)


def _premises(statements: Sequence[Statement]) -> tuple[str, str]:
    """The figures that no source need hold: those of the document's questions, and of its author's case."""
    asked = [one.text for one in statements if one.is_question]
    own = [given for one in statements for given in own_figures(one.text, one.is_cited)]
    with_figures = [dict.fromkeys(text for text in texts if re.search(r"\d", text)) for texts in (asked, own)]
    return "\n".join(with_figures[0]), "\n".join(with_figures[1])


def _passed(verdict: Verdict, own_figures: str) -> tuple[Outcome, str]:
    if verdict.status == "inference":
        given = f" and the author's own figures: {own_figures}" if own_figures else ""
        return "opinion", f"it follows from the source{given}"
    if own_figures:  # Whatever a judge says, no source backs such a figure.
        return "unsure", f"the source backs it, given the author's own figures: {own_figures}"
    if verdict.ruling and verdict.ruling.kind == "label":
        return "opinion", ""
    return "supported", "; ".join(f"redone: {one}" for one in verdict.calculations)


def _why_unsure(inquiry: _Inquiry) -> str:
    if inquiry.verdict.ruling is None:
        return "no model judged it"
    if inquiry.statement.cited_clause:
        return "its mark covers only its first clause, and the source does not say the rest"
    return "the source is in another language, and too long to be searched by its words"


# Which of a source's words to show for a claim, and where they stand.


def nearest(claim: Claim, facts: Sequence[Fact], evidence: Evidence) -> list[Fact]:
    wanted = set(terms(claim.full_text))

    def closeness(fact: Fact) -> tuple[int, bool, int]:
        has_figure = any(map(str.isdigit, fact.quote)) == any(map(str.isdigit, claim.text))
        return len(wanted & _said(fact)), has_figure, len(wanted.intersection(terms(evidence.passage(fact))))

    return [max(facts, key=closeness)] if facts else []


def backing(claim: Claim, facts: Sequence[Fact], evidence: Evidence) -> list[Fact]:
    """The nearest sentence, and those that add a figure or several words of the claim to it."""
    chosen = nearest(claim, facts, evidence)
    missing = set(terms(" ".join([claim.full_text, *claim.workings]))) - _said(chosen[0])
    while len(chosen) < MOST_QUOTES:
        best = max(facts, key=lambda fact: sum(1 + term.isdigit() for term in missing & _said(fact)))
        if sum(1 + term.isdigit() for term in missing & _said(best)) < 2:
            break
        chosen.append(best)
        missing -= _said(best)
    return chosen


def rival_figure(claim: Claim, item: str, facts: Sequence[Fact], evidence: Evidence) -> str:
    """What the source has in the place of the claim's figure or date, if it makes the same statement."""
    wanted = {term for term in terms(claim.full_text) if not term[0].isdigit()} - set(terms(item))

    def shared(fact: Fact) -> int:
        setting = terms(f"{evidence.sources[fact.source].title} {fact.heading}")
        return len(wanted & (_said(fact) | set(setting)))

    most = max(map(shared, facts), default=0)
    if not wanted or most < SAME_STATEMENT * len(wanted):
        return ""
    rivals = {rival for fact in facts if shared(fact) == most for rival in _rivals(claim, item, fact.quote)}
    # Among several figures, code cannot tell which is meant. They may well be the parts of a sum.
    return rivals.pop() if len(rivals) == 1 else ""


def _rivals(claim: Claim, item: str, quote: str) -> list[str]:
    """The quote's dates or figures that are of the item's kind, and that the claim lacks."""
    (own_dates, own), (dates, stated) = read_passage(claim.full_text), read_passage(quote)
    if any(date.text == item for date in own_dates):
        return [date.text for date in dates if date.sure and date not in own_dates]
    wrong = next((one.figure for one in own if one.figure.text == item), None)
    if wrong is None:
        return []
    others = [one.figure for one in stated if not any(find(one.figure, own))]
    alike = [one for one in others if (one.kind == "year", one.unit) == (wrong.kind == "year", wrong.unit)]
    return [one.text for one in alike if one.noun == wrong.noun] or [one.text for one in alike]


def location(facts: Sequence[Fact], evidence: Evidence) -> tuple[str, str, str]:
    """The quote, the link to it, and the name of its source with the page."""
    if not facts:
        return "", "", ""
    quotes = [
        f"{fact.quote} (under: {fact.lead_in})" if is_row(fact.quote) and fact.lead_in else fact.quote
        for fact in facts
    ]
    sources = [evidence.sources[fact.source] for fact in facts]
    names = [
        ", ".join(
            filter(
                None, (source.title, place_of(fact, source, Phrases("")), "read by OCR" if fact.ocr else "")
            )
        )
        for fact, source in zip(facts, sources, strict=True)
    ]
    return QUOTE_GAP.join(quotes), passage_url(sources[0], facts[0]), "; ".join(dict.fromkeys(names))


def _said(fact: Fact) -> set[str]:
    return set(terms(f"{fact.lead_in} {fact.quote}"))
