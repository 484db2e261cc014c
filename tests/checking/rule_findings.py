"""What the rules find against a claim, asked directly: a whole run for each of these many cases is too slow."""

from typing import NamedTuple

from read_pages import read_markdown

from footnoted.checking.rules import Grounds, apply_rules
from footnoted.evidence.claims import Claim
from footnoted.evidence.quoting import evidence_of, quote_fact
from footnoted.report.draft import parse_draft


class Findings(NamedTuple):
    problems: list[str]
    hints: list[str]


def check_claim(claim, evidence, sources=(), topic=""):
    return _findings(Claim(1, claim), Grounds([evidence], topic, sources=sources))


def check_draft(draft, quotes, question=""):
    """For a draft of one claim, which may show its working."""
    (claim,) = parse_draft(draft).claims
    return _findings(claim, Grounds(quotes, question))


def last_quote(markdown):
    """A document's last sentence as evidence, with the context that it gets there."""
    page = read_markdown(markdown, "notes.md")
    return evidence_of(quote_fact(page.sentences, [len(page.sentences) - 1]), page)


def _findings(claim, grounds):
    found = apply_rules(claim, grounds)
    return Findings([one.message for one in found.problems], [one.message for one in found.doubts])
