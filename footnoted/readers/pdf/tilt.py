"""Levelling tilted text, as in a scan's text layer. Else the higher end of a line looks like an exponent."""

from itertools import pairwise
from statistics import median_low

from footnoted.readers.pdf.shapes import STEEPEST, Word


def level_page(words: list[Word]) -> None:
    """So that the two ends of a table's row are level too."""
    own = _slope_of_type(words)
    if slope := own or _slope_of_steps(words):
        for word in words:
            shift = slope * word.baseline
            word.baseline -= slope * word.left
            word.left, word.right = word.left + shift, word.right + shift
            word.slope -= own


def level_line(words: list[Word]) -> None:
    """On a warped page, each line has a tilt of its own."""
    if words[0].baseline != words[-1].baseline:
        slope = _slope_of_type(words) or _slope_of_steps(words)
        for word in words:
            word.baseline -= slope * (word.left - words[0].left)


def _slope_of_type(words: list[Word]) -> float:
    return median_low([word.slope for word in words] or [0])


def _slope_of_steps(words: list[Word]) -> float:
    """Some scanners set each word level, a little higher or lower than the last."""
    steps = [(after.left - one.left, after.baseline - one.baseline) for one, after in pairwise(words)]
    steps = [(across, up) for across, up in steps if abs(up) < STEEPEST * across]
    rising, falling = sum(up > 0 for _, up in steps), sum(up < 0 for _, up in steps)
    if max(rising, falling) < max(2, 0.7 * len(steps)):
        return 0
    return sum(up for _, up in steps) / sum(across for across, _ in steps)
