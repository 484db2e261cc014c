"""Columns of prose that were drawn line by line across the page, as OCR and some programs give them."""

from itertools import pairwise
from statistics import median

from footnoted.readers.pdf.runs import Run
from footnoted.readers.pdf.shapes import UNSPACED, flows_on, is_finished, word_count
from footnoted.readers.tables.cells import is_figure

MAX_TRIES = 60  # For each page. Every row of a table offers gaps to try.


def in_columns(runs: list[Run]) -> list[list[Run]]:
    """The runs in reading order. A new block starts with each column that was parted from another."""
    blocks: list[list[Run]] = [[]]
    done = 0  # The runs before this one have their places.
    tried: list[tuple[float, int]] = []  # Gutters that led nowhere, and the run at which each one ended.
    for at in range(len(runs)):
        for gutter in _gutters(runs, at) if at >= done and len(tried) < MAX_TRIES else ():
            if any(abs(gutter - other) < 5 and at < end for other, end in tried):
                continue
            start, end = _reach(runs, at, gutter, done)
            left = [[word for word in run if word.left < gutter] for run in runs[start:end]]
            right = [[word for word in run if word.left >= gutter] for run in runs[start:end]]
            if _are_columns_of_prose(left, right):
                blocks[-1] += runs[done:start] + list(filter(None, left))
                blocks += in_columns(list(filter(None, right)))
                done = end
                break
            tried.append((gutter, end))
    blocks[-1] += runs[done:]
    return blocks


def _gutters(runs: list[Run], at: int) -> list[float]:
    """Where a second column may start: after a wide gap, with several words on each side."""
    words = runs[at]
    if at + 1 < len(runs) and abs(runs[at + 1][0].baseline - words[0].baseline) < words[0].height:
        words = words + runs[at + 1]  # Two columns' lines need not be level.
    return [
        after.left - 0.4 * after.height
        for before, after in pairwise(words)
        if after.left - before.right > 0.7 * after.height
        and min(before.right - words[0].left, words[-1].right - after.left) > 6 * after.height
        and not is_figure(after.text)
    ]


def _reach(runs: list[Run], at: int, gutter: float, earliest: int) -> tuple[int, int]:
    """The runs around this one that leave the gutter free."""

    def is_free(run: Run) -> bool:
        # An indented line suggests a gutter too far to the right, but a later line will suggest the true one.
        return not any(word.left < gutter and word.right > gutter - 0.2 * word.height for word in run)

    def follows(above: Run, below: Run) -> bool:
        return -1 < (above[0].baseline - below[0].baseline) / max(above[0].height, 0.1) < 4

    start, end = at, at + 1
    while start > earliest and is_free(runs[start - 1]) and follows(runs[start - 1], runs[start]):
        start -= 1
    while end < len(runs) and is_free(runs[end]) and follows(runs[end - 1], runs[end]):
        end += 1
    return start, end


def _are_columns_of_prose(left: list[Run], right: list[Run]) -> bool:
    one, other = list(filter(None, left)), list(filter(None, right))
    if min(len(one), len(other)) < 2 or not _is_gutter(left, right):
        return False
    # What lies on the right may be several columns. The first of them is judged.
    other = [_up_to_a_wide_gap(run) for run in other if run[0].left < other[0][0].left + _width(one)]
    if len(other) < 2 or not 0.4 < _width(one) / max(_width(other), 1) < 2.5:
        return False
    if sum(len(_up_to_a_wide_gap(run)) < len(run) for run in one) > len(one) / 5:
        return False
    return _is_prose(one) and _is_prose(other) and not _start_together(one, other)


def _is_gutter(left: list[Run], right: list[Run]) -> bool:
    """Wide spaces may fall under one another by chance. A gutter is wider, with a straight edge."""
    edges = [run[0].left for run in right if run]
    height = next(run[0].height for run in right if run)
    is_straight = sum(edge - min(edges) < 0.4 * height for edge in edges) >= max(0.5 * len(edges), 2)
    spaces = [after.left - before.right for run in left + right for before, after in pairwise(run)]
    gutter = min(edges) - max(run[-1].right for run in left if run)
    return is_straight and gutter > max(0.6 * height, 1.6 * median(spaces or [0]))


def _is_prose(runs: list[Run]) -> bool:
    texts, width = list(map(_text, runs)), _width(runs)
    if median(map(word_count, texts)) < 3.5:
        return False
    full = sum(run[-1].right - run[0].left > 0.7 * width for run in runs[:-1])
    flowing = sum(flows_on(*pair) for pair in pairwise(texts))
    has_stops = any(mark in text for text in texts for mark in ".。?!,")
    return has_stops and full >= 0.6 * (len(runs) - 1) and flowing >= 0.3 * (len(runs) - 1)


def _start_together(one: list[Run], other: list[Run]) -> bool:
    """In a table of long texts, the cells of each new row start level. Paragraphs do so only by chance."""

    def starts(runs: list[Run]) -> set[int]:
        usual = min(above[0].baseline - below[0].baseline for above, below in pairwise(runs))
        return {
            round(below[0].baseline)
            for above, below in pairwise(runs)
            if above[0].baseline - below[0].baseline > 1.25 * usual
            or (below[0].text[0].isupper() and (is_finished(above[-1].text) or _is_short(above, runs)))
        }

    shared = starts(one) & starts(other)
    return len(shared) > 1 and len(shared) > 0.6 * max(len(starts(one)), len(starts(other)))


def _is_short(run: Run, runs: list[Run]) -> bool:
    return run[-1].right - run[0].left < 0.6 * _width(runs)


def _up_to_a_wide_gap(run: Run) -> Run:
    gaps = [after.left - before.right for before, after in pairwise(run)]
    wide = max(run[0].height, 2.5 * min(gaps, default=0)) if len(gaps) > 2 else run[0].height
    return next(
        (run[: at + 1] for at, gap in enumerate(gaps) if gap > wide and at + len(run[0].text) > 3), run
    )


def _width(runs: list[Run]) -> float:
    return max(run[-1].right - run[0].left for run in runs)


def _text(run: Run) -> str:
    return ("" if UNSPACED.match(run[0].text) else " ").join(word.text for word in run)
