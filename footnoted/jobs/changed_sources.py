"""Whether a source, read again, still stands by a quote. The words may be there and yet be taken back."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate

from footnoted.checking.long_tables import UNSOUND_SUM, holds_a_sum
from footnoted.evidence.quoting import evidence_of, quote_fact
from footnoted.evidence.records import QUOTE_GAP, Fact, Page, Sentence, Source
from footnoted.language.figures import values_in
from footnoted.language.scales import read_header
from footnoted.language.sentences import is_row
from footnoted.language.text import shorten
from footnoted.language.words import terms

_DENIAL = re.compile(
    r"\b(?:not|never|no longer|none|\w+n['’]t|false\w*|untrue|wrong\w*|incorrect|inaccurate|mistake\w*"
    r"|myths?|errors?|erroneous\w*|hoax|rumou?rs?|den(?:y|ies|ied)|dis(?:prove[dn]|puted|regard|credited)"
    r"|debunked|refuted|outdated"
    r"|obsolete|superseded|corrections?|corrected|retract\w*|withdr[ae]w\w*|misleading|unfounded"
    r"|nicht|falsch|widerrufen|zurückgezogen|faux|erroné\w*|retiré\w*|falso|erróne\w*|неверн\w*|отозван\w*)\b"
    r"|错误|不实|撤回|更正|誤り|訂正",
    re.I,
)
_RETRACTION = re.compile(
    r"^\W*(?:retract\w+|withdrawn|correction|erratum)\b"
    r"|\b(?:been|was|were|is|are|we|have)(?: \w+)? (?:retract(?:ed)?|withdrawn?)\b",
    re.I,
)


def why_gone(fact: Fact, source: Source, page: Page, borrowed: set[str | Decimal]) -> str:
    """Why the page no longer backs the quote, or an empty string if it does.

    `borrowed` are the words and figures of the claim that its quotes lack, and their context may have given.
    """
    if fact.by_code and holds_a_sum(fact.quote):
        return UNSOUND_SUM
    today: list[Fact] = []
    for passage in fact.quote.split(QUOTE_GAP):
        places = list(_places(passage, page.sentences))
        if not places:
            return f"the source no longer says “{fact.quote}”"
        if source.digest == page.digest:
            continue
        # A snippet may be any part of a sentence.
        whole = [run for run, is_whole in places if is_whole or source.access == "snippet"]
        if not whole:
            return f"the source now says “{' '.join(page.sentences[at].text for at in places[0][0])}”"
        quotes = [quote_fact(page.sentences, run) for run in whole]
        objections = [_new_context(fact, source, quote) for quote in quotes]
        if all(objections):
            return objections[0]
        today += quotes
    if today and (lost := _lost_context(fact, today, page, borrowed)):
        return f"beside the quote, the source no longer says “{lost}”"
    if source.digest not in ("", page.digest) or page.title != source.title:
        known = evidence_of(fact, source)
        texts = [page.title, *(sentence.text for sentence in page.sentences)]
        if notice := next((text for text in texts if _RETRACTION.search(text) and text not in known), ""):
            return f"the source has changed, and says “{shorten(notice, 200)}”"
    return ""


def content_of(text: str) -> set[str | Decimal]:
    """Its words and figures, however they are spelled."""
    return {*terms(text), *values_in(text)}


def _lost_context(then: Fact, today: Sequence[Fact], page: Page, borrowed: set[str | Decimal]) -> str:
    """What stood around the quote and gave the claim a name, a figure or a scale, if that has gone."""
    around = "\n".join(evidence_of(now, page) for now in today)
    if then.scale and not set(read_header(then.scale).powers) <= set(read_header(around).powers):
        return then.scale
    missing = borrowed - content_of(around)
    for text in (then.heading, then.lead_in, then.before, then.after):
        # A sentence that was only pushed away by a new one still says what it said.
        if missing & content_of(text) and text.removesuffix("…") not in page.text:
            return text
    return ""


def _places(passage: str, sentences: Sequence[Sentence]) -> Iterator[tuple[range, bool]]:
    """Each run of sentences that holds the passage, apart from white space, and whether it holds no more."""
    squeezed = ["".join(sentence.text.split()) for sentence in sentences]
    starts = [0, *accumulate(map(len, squeezed))]
    for found in re.finditer(re.escape("".join(passage.split())), "".join(squeezed)):
        first, end = bisect_right(starts, found.start()) - 1, bisect_left(starts, found.end())
        yield range(first, end), (starts[first], starts[end]) == found.span()


def _new_context(then: Fact, source: Source, now: Fact) -> str:
    """What has come to stand around a quote that changes its sense."""
    known = evidence_of(then, source)
    # Reports of format 1 have no digest, and their rows were read with other headers.
    if is_row(now.quote) and source.digest and now.lead_in not in then.lead_in:
        return f"the row now stands under “{now.lead_in}”"
    # Between the parts of a quote with gaps lies text that was never recorded.
    around = [now.lead_in]
    around += [now.heading, now.before] if then.quote.startswith(now.quote) else []
    around += [now.after] if then.quote.endswith(now.quote) else []
    for text in around:
        denials = {word.lower() for word in _DENIAL.findall(text)}
        # A neighbour that already had its "not", and has since changed by one word, denies nothing new.
        is_new = (
            denials - set(_DENIAL.findall(known.lower())) or len(set(terms(text)) - set(terms(known))) > 1
        )
        if denials and is_new:
            return f"beside the quote, the source now says “{text}”"
    return ""
