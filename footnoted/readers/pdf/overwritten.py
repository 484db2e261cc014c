"""The gaps that unseen text leaves in its lines, and what was written into them afterwards."""

from itertools import pairwise

from footnoted.readers.colours import BAR
from footnoted.readers.pdf.shapes import STRUCK, Word, overlap

_MARKS = (BAR, STRUCK)


def with_gaps_filled(words: list[Word]) -> list[Word]:
    """A corrected figure, or the reason for a redaction, is drawn last but is read in its sentence."""
    words = _with_marks_joined(words)
    for gap in [word for word in words if word.text in _MARKS]:
        at = next(at for at, word in enumerate(words) if word is gap)
        later = words[at + 1 :]
        written = [word for word in later if word.text not in _MARKS and _lies_in(word, gap)]
        neighbours = (word for word in words[max(at - 1, 0) : at] + later[:1] if word.text != STRUCK)
        is_alone = not any(_is_level(word, gap) and not _lies_in(word, gap) for word in neighbours)
        if is_alone and (written or gap.text == STRUCK):
            del words[at]  # Nothing is left of its line, and any new text has its own order.
        if is_alone or not written or _is_part_of_more(written, later):
            continue
        for word in written:
            word.baseline, word.height, word.opens_line = gap.baseline, gap.height, False
        written[0].left, written[0].is_glued, written[-1].right = gap.left, gap.is_glued, gap.right
        moved = set(map(id, written))
        words[at:] = written + [word for word in later if id(word) not in moved]
    return words


def _with_marks_joined(words: list[Word]) -> list[Word]:
    """One for each stretch of a line, but each cell of a table keeps its own."""
    joined: list[Word] = []
    for word in words:
        last = joined[-1] if joined else None
        is_same = last and word.text in _MARKS and last.text == word.text and _is_level(word, last)
        if last and is_same and -0.2 < (word.left - last.right) / max(word.height, 0.1) < 0.75:
            last.right = word.right
        else:
            joined.append(word)
    return joined


def _is_part_of_more(written: list[Word], words: list[Word]) -> bool:
    """A line that merely runs across the gap keeps its words."""
    inside = set(map(id, written))
    return any(
        (id(one) in inside) != (id(other) in inside)
        and _is_level(one, other)
        and -0.2 * one.height < other.left - one.right < 0.75 * one.height
        for one, other in pairwise(word for word in words if word.text not in _MARKS)
    )


def _lies_in(word: Word, gap: Word) -> bool:
    narrower = min(word.right - word.left, gap.right - gap.left)
    return _is_level(word, gap) and overlap(word, gap) > 0.5 * narrower


def _is_level(word: Word, other: Word) -> bool:
    return abs(word.baseline - other.baseline) < 0.4 * other.height
