"""The open questions, held against the evidence and the finished text before the reader sees them."""

import re
from collections.abc import Sequence

from footnoted.checking.evidence import Evidence
from footnoted.checking.rules import Grounds, apply_rules
from footnoted.errors import Message
from footnoted.evidence.claims import Claim, Verdict
from footnoted.language.figures import values_in
from footnoted.language.names import find_names
from footnoted.language.proposals import PROPOSED
from footnoted.language.words import terms
from footnoted.report.inline import cited_sentences

_ASKS_FOR_A_FIGURE = re.compile(r"\b(?:when|how (?:many|much|long|large|big|often)|what year)\b", re.I)
_ASKS_FOR_A_NAME = re.compile(r"\b(?:who|whom|whose|where|which)\b", re.I)
_ASKS_FOR_A_REASON = re.compile(r"\b(?:why|how)\b", re.I)


def screen_gaps(
    gaps: Sequence[str | Message], verdicts: Sequence[Verdict], evidence: Evidence
) -> tuple[list[str | Message], list[Verdict]]:
    """The gaps to show, and a record of those that bring in a name or figure from nowhere."""
    passages = [evidence.passage(fact) for fact in evidence.facts.values()]
    grounds = Grounds(passages, evidence.question, sources=[*map(evidence.text_of, evidence.sources)])
    answers = [verdict.claim.full_text for verdict in verdicts if verdict.status == "checked"]
    shown: list[str | Message] = []
    removed = []
    written = (typed for typed in gaps if isinstance(typed, str))
    # No judge sees a gap, so it can propose no figure.
    sentences = (one for typed in written for one in cited_sentences(typed, split=False))
    for gap in (one.text.replace(PROPOSED, "") for one in sentences):
        if problems := apply_rules(Claim(0, gap), grounds).problems:
            reason = f"as an open question: {'; '.join(problem.message for problem in problems)}"
            removed.append(Verdict(Claim(0, gap), "removed", reason=reason))
        elif not any(_answers(answer, gap) for answer in answers):
            shown.append(gap)
    # Those that code found hold only words of the question.
    return [*shown, *(gap for gap in gaps if isinstance(gap, Message))], removed


def _answers(claim: str, gap: str) -> bool:
    """Whether a checked claim has every word of the gap, and the kind of answer that it wants."""
    asked = set(terms(_ASKS_FOR_A_FIGURE.sub(" ", gap)))
    if len(asked) < 2 or not asked <= set(terms(claim)):
        return False
    if _ASKS_FOR_A_FIGURE.search(gap):
        return bool(values_in(claim) - values_in(gap))
    if _ASKS_FOR_A_NAME.search(gap):
        return any(not name.doubtful and name.text not in gap for name in find_names(claim))
    return not _ASKS_FOR_A_REASON.search(gap)
