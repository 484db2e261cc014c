"""Keeping a text's links and note marks in their places while a reader works on the text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from footnoted.readers.colours import BAR
from footnoted.readers.document import Marked, Span, SpanKind, joined, spans_of

SOFT_BREAK = "\ufdd3"  # A line break that may or may not end a paragraph.

# Readers put these in and take them out, to keep figures apart and to show what is raised.
_FILLER = re.compile(rf"([\s;|^{BAR}{SOFT_BREAK}]+)")


def marked(text: str, kind: SpanKind, target: str = "") -> str:
    """The text with one more span, over all of it."""
    return Marked(text, [*spans_of(text), Span(kind, 0, len(text), target)])


def retouched(old: str, new: str) -> str:
    """`new` with the spans of `old`, from which it differs only in its fillers and the form of its signs."""
    if not spans_of(old):
        return new
    if old == new:
        return old
    (old_starts, old_counts), (starts, counts) = _words(old), _words(new)

    def moved(offset: int, is_start: bool) -> int:
        at = bisect_right(old_starts, offset) - 1
        count = min(old_counts[at] + offset - old_starts[at], old_counts[at + 1])
        at = max(0, (bisect_right if is_start else bisect_left)(counts, count, hi=len(starts)) - 1)
        return min(starts[at] + count - counts[at], len(new))

    ends = [(span, moved(span.end, False)) for span in spans_of(old)]
    return Marked(new, [one._replace(start=min(moved(one.start, True), end), end=end) for one, end in ends])


def in_parts(text: str, parts: Sequence[str]) -> list[str]:
    """The parts into which the text was cut, each with its own spans."""
    if len(parts) < 2 or not spans_of(text):
        return [retouched(text, part) for part in parts]
    starts = list(accumulate((len(part) + 1 for part in parts[:-1]), initial=0))
    own: list[list[Span]] = [[] for _ in parts]
    for span in spans_of(retouched(text, " ".join(parts))):
        for at in range(bisect_right(starts, span.start) - 1, bisect_right(starts, span.end)):
            start, end = max(span.start - starts[at], 0), min(span.end - starts[at], len(parts[at]))
            own[at].append(span._replace(start=start, end=end))
    return [Marked(part, spans) if spans else part for part, spans in zip(parts, own, strict=True)]


def numbered(number: str, text: str) -> str:
    """A paragraph behind the number that its list gives it."""
    return joined([marked(number, "number"), text], " ") if number and text else text


def _words(text: str) -> tuple[list[int], list[int]]:
    """Where each starts, and how many characters the words before it have."""
    lengths = list(map(len, _FILLER.split(text)))
    return list(accumulate(lengths, initial=0))[::2], list(accumulate(lengths[::2], initial=0))
