"""A claim about all the rows of a long table stands only on what code found over all of them."""

import re
from collections.abc import Iterator, Sequence

from footnoted.checking.evidence import Evidence
from footnoted.checking.rules import Objection
from footnoted.evidence.claims import Claim
from footnoted.evidence.records import QUOTE_GAP, Fact, Sentence
from footnoted.language.aggregates import directions_in
from footnoted.language.figures import values_in
from footnoted.language.words import terms

MOST_ADDED = 2
SEEN_WHOLE = 0.98  # Of a source's sentences. Its headings are never counted as seen.

# Code fails a claim only for English words that can hardly mean anything else. The judge is told of the rest.
_EXTREME = re.compile(
    r"\b(?:highest|lowest|largest|smallest|biggest|greatest|fewest|cheapest|the (?:most(?! recent)"
    r"|least|maximum|minimum))\b",
    re.I,
)
# Where a claim says what is highest: "the highest annual output", "its output is the highest".
_AROUND_EXTREME = re.compile(
    rf"(?:\b\w{{1,40}} (?:is|was|are|were) (?:the )?)?{_EXTREME.pattern}(?: (?!with\b|and\b|at\b)\w+){{0,3}}",
    re.I,
)
_NONE_OR_ALL = re.compile(
    r"\b(?:(?:no|any|every|all) other\b|no \w+ (?:\w+ ){0,4}"
    r"(?:exceed\w*|above|below|(?:more|less|fewer) than)\b|(?:none of the|all|every|most)(?: [\w,]+){0,2} "
    r"(?:rows?|records?|entry|entries|listed|in the table)\b)",
    re.I,
)
# A comparison within one row, or among the few rows that are cited, needs no others.
_NARROWED = re.compile(
    r"\b(?:its|their|his|her|\w+['’]s) (?:\w+ )?(?:\w+est|most|least|maximum|minimum)\b"
    r"|\b(?:of|among|between) (?:these|those|them|both|the (?:two|three|four|five))\b"
    r"|\w+est (?:quarter|month|year|week|day)\b|\b(?:not|cannot|unclear|unknown|whether)\b|n['’]t\b",
    re.I,
)
_SUM = re.compile(r"\[Found by code in all [\d,]+ rows\] Average of ")

UNSOUND_SUM = "it cites a sum or average from an earlier release, which may have counted subtotals as rows"


def holds_a_sum(quote: str) -> bool:
    """Reports of format 2 may have such a finding, and hand it on to a follow-up. Only its words tell it."""
    return bool(_SUM.search(quote))


def with_findings(claim: Claim, facts: Sequence[Fact], evidence: Evidence) -> list[Fact]:
    """A claim that calls a row the highest is shown to the judge, or sent back, with what code found."""
    added: dict[str, Fact] = {}
    for fact in facts:
        if fact.table and not fact.by_code and _says_beyond(_EXTREME, claim, fact):
            findings = _at_issue(claim, fact, evidence)
            ranked = sorted(findings, key=lambda at: not _is_held(findings[at], fact))
            for at in ranked[:MOST_ADDED]:
                if not any(findings[at].text in other.quote for other in facts):
                    added[findings[at].text] = evidence.adopt(evidence.quote(fact.source, [at]))
    return [*facts, *list(added.values())[:MOST_ADDED]]


def overreach(claim: Claim, facts: Sequence[Fact], evidence: Evidence) -> Iterator[Objection]:
    rows = [fact for fact in facts if fact.table and not fact.by_code]
    # Any other quote may say in its own words what the claim says.
    others = [fact for fact in facts if not fact.table]
    if any(fact.by_code and holds_a_sum(fact.quote) for fact in facts):
        yield Objection("figure", UNSOUND_SUM, True)
    if claim.form == "label":
        return
    if not rows:
        yield from _other_finding(claim, facts, evidence)
        return
    message = f"it speaks of all {rows[0].table_rows:,} rows of a table, and the cited rows cannot show that"
    is_sure = not _NARROWED.search(claim.full_text)
    source = evidence.sources[rows[0].source]
    was_seen_in_part = source.seen < SEEN_WHOLE * source.sentences

    if all(_says_beyond(_EXTREME, claim, fact) for fact in [*rows, *others]):
        pairs = [(finding, fact) for fact in rows for finding in _at_issue(claim, fact, evidence).values()]
        if not any(_is_held(finding, fact) or _is_stated(finding, claim, rows) for finding, fact in pairs):
            yield Objection("figure", f"{message}; code found another row" if pairs else message, is_sure)
    elif not any(fact.by_code for fact in facts):
        if all(_says_beyond(_NONE_OR_ALL, claim, fact) for fact in [*rows, *others]):
            yield Objection("figure", message, is_sure and was_seen_in_part)
        elif directions_in(claim.full_text) - directions_in(f"{rows[0].lead_in} {rows[0].quote}"):
            yield Objection("figure", f"the cited rows are a few of {rows[0].table_rows:,}", False)


def _other_finding(claim: Claim, facts: Sequence[Fact], evidence: Evidence) -> Iterator[Objection]:
    """A finding shows its whole row, which does not make that row the highest in another column."""
    if not facts or not all(fact.by_code and _says_beyond(_EXTREME, claim, fact) for fact in facts):
        return
    pairs = [(finding, fact) for fact in facts for finding in _at_issue(claim, fact, evidence).values()]
    is_cited = any(
        finding.text in fact.quote or f"{finding.holder} |" in fact.quote or _is_stated(finding, claim, ())
        for finding, fact in pairs
    )
    if pairs and not is_cited:
        message = f"code found another row with the {pairs[0][0].finding} {pairs[0][0].column}"
        yield Objection("figure", message, not _NARROWED.search(claim.full_text))


def _says_beyond(pattern: re.Pattern[str], claim: Claim, fact: Fact) -> bool:
    """Whether the claim uses such words of its own accord, and not as the name of a column."""
    own = f"{fact.heading} {fact.lead_in} {'' if fact.by_code else fact.quote}".lower()
    if not fact.table and directions_in(fact.quote):
        return False
    return any(found.lower().removeprefix("the ") not in own for found in pattern.findall(claim.full_text))


def _at_issue(claim: Claim, fact: Fact, evidence: Evidence) -> dict[int, Sentence]:
    """The highest or lowest of the columns that the claim names, or else every extreme of the table."""
    said = set(terms(" ".join(_AROUND_EXTREME.findall(claim.full_text))))
    directions = directions_in(claim.full_text)
    extremes = {at: one for at, one in evidence.findings_on(fact).items() if one.extreme}
    shares = {at: len(said.intersection(terms(one.column))) for at, one in extremes.items()}
    named = {at: one for at, one in extremes.items() if shares[at]}
    # The largest loss is the lowest figure.
    is_signed = any(re.match(r"\W?[-−(]", one.extreme) for one in named.values())
    in_direction = {at: one for at, one in named.items() if is_signed or one.finding in directions}
    chosen = in_direction or extremes
    return {at: chosen[at] for at in sorted(chosen, key=lambda at: -shares[at])}


def _is_held(finding: Sentence, fact: Fact) -> bool:
    """Whether a cited row has the extreme value in that column. Ties may be too many to be listed."""
    names = [name.strip() for name in fact.lead_in.rpartition(" — ")[2].split("|")]
    for row in fact.quote.split(QUOTE_GAP):
        cells = [cell.strip() for cell in row.split("|")]
        under = [cell for name, cell in zip(names, cells, strict=False) if name == finding.column]
        if finding.extreme in (under or cells):
            return True
    return False


def _is_stated(finding: Sentence, claim: Claim, rows: Sequence[Fact]) -> bool:
    """Whether the claim gives code's answer, and cites other rows only beside it."""
    cited = " ".join(fact.quote for fact in rows)
    values = values_in(finding.extreme) - values_in(cited)
    label = set(terms(finding.holder))
    names_its_row = label <= set(terms(claim.full_text)) and not label <= set(terms(cited))
    return bool(values & values_in(claim.full_text)) or names_its_row
