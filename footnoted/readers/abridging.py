"""A very long search result is cut down to what bears on the question, so that many fit in memory."""

import math
from collections import Counter
from dataclasses import replace

from footnoted.evidence.records import Page
from footnoted.language.words import terms
from footnoted.readers.passages import passages_of, text_of

# Bytes of memory. An annual report of 150 pages stays whole.
KEPT_BYTES = 2_500_000
SENTENCE_BYTES = 320


def abridge(page: Page, question: str) -> Page:
    """The page itself if it is short enough, or else its best passages in their order."""

    def size(passage: range) -> int:
        return sum(SENTENCE_BYTES + len(page.sentences[at].text) for at in passage)

    if size(range(len(page.sentences))) <= KEPT_BYTES:
        return page

    wanted = frozenset(terms(question))
    held = {passage: wanted.intersection(terms(text_of(page, passage))) for passage in passages_of(page)}
    holders = Counter(term for found in held.values() for term in found)

    def score(passage: range) -> float:
        rarity = math.fsum(math.log(1 + len(held) / holders[term]) for term in held[passage])
        return rarity if passage.start else math.inf  # The opening says what the page is.

    kept: list[int] = []
    room = KEPT_BYTES
    for passage in sorted(held, key=score, reverse=True):
        if (room := room - size(passage)) < 0:
            break
        kept += passage
    left_out = f"{len(page.sentences) - len(kept):,} sentences that are furthest from the question"
    sentences = [page.sentences[at] for at in sorted(kept)]
    return replace(page, sentences=sentences, omissions=[*page.omissions, left_out], whole_digest=page.digest)
