"""A page's lines in reading order, whatever the order in which its tables and columns were drawn."""

import re
from itertools import pairwise
from statistics import median

from footnoted.readers.document import BULLET
from footnoted.readers.pdf.columns import in_columns
from footnoted.readers.pdf.margins import without_line_numbers
from footnoted.readers.pdf.order import lines_in_seen_order
from footnoted.readers.pdf.runs import line_of, runs_of, with_signs_attached
from footnoted.readers.pdf.shapes import Line, Word, flows_on, overlap, word_count
from footnoted.readers.pdf.wrapped import TALLEST_ROW, with_rows_joined
from footnoted.readers.tables.cells import is_figure

MAX_LINES_SEARCHED = 300

_INDEX_ENTRY = re.compile(r"[^\W\d], \d")


def lines_of(words: list[Word], page: int) -> list[Line]:
    drawn: list[Line] = []
    for block in in_columns(without_line_numbers(runs_of(words))):
        for at, line in enumerate(filter(None, map(line_of, block))):
            line.page, line.opens_column = page, not at
            drawn.append(line)

    prose = {id(line) for pair in pairwise(drawn) if _is_prose(*pair) for line in pair}
    lines: list[Line] = []
    for stack in _stacks(lines_in_seen_order(drawn, prose)):
        if not stack[0].opens_column:
            stack = _after_joining_column(stack, lines, prose)
        lines += stack
    return with_rows_joined(lines)


def _is_prose(line: Line, below: Line) -> bool:
    if (
        len(line.cells) > 1
        or len(below.cells) > 1
        or not 0 < line.baseline - below.baseline < 3 * line.height
    ):
        return False
    return word_count(line.text) > 4 and flows_on(line.text, below.text)


def _stacks(lines: list[Line]) -> list[list[Line]]:
    """A new stack starts wherever the drawing climbs back up the page."""
    stacks: list[list[Line]] = []
    for line in lines:
        if stacks and not line.opens_column and line.baseline < stacks[-1][-1].baseline - 0.3 * line.height:
            stacks[-1].append(line)
        else:
            stacks.append([line])
    return stacks


def _after_joining_column(stack: list[Line], lines: list[Line], prose: set[int]) -> list[Line]:
    """If the stack opens with a column of a table, its cells join their rows. Gives the rest of it."""
    rows = [_row_level_with(line, lines) for line in stack[:MAX_LINES_SEARCHED]]
    pairs = [(line, row) for line, row in zip(stack, rows, strict=False) if row]
    count = max((at + 1 for at, row in enumerate(rows) if row), default=0)
    if len(pairs) < max(0.6 * count, 1) or not _is_column(pairs, lines, prose):
        return stack
    waiting: list[Line] = []  # Cells with no row yet, such as a header over an empty corner.
    for line, row in zip(stack[:count], rows, strict=False):
        if row is None:
            waiting.append(line)
            continue
        row.cells = with_signs_attached(sorted(row.cells + line.cells, key=lambda cell: cell.left))
        while waiting:
            _insert_above(waiting.pop(), row, lines)
    return stack[count:]


def _insert_above(line: Line, row: Line, lines: list[Line]) -> None:
    at = next(at for at in reversed(range(len(lines))) if lines[at] is row)
    while at and lines[at].baseline < lines[at - 1].baseline < line.baseline:
        at -= 1
    line.opens_column, lines[at].opens_column = lines[at].opens_column, False
    lines.insert(at, line)


def _row_level_with(line: Line, lines: list[Line]) -> Line | None:
    for row in reversed(lines[-MAX_LINES_SEARCHED:]):
        if abs(row.baseline - line.baseline) < 0.3 * row.height:
            is_free = all(overlap(one, other) < 0 for one in row.cells for other in line.cells)
            return row if is_free else None
    return None


def _is_column(pairs: list[tuple[Line, Line]], lines: list[Line], prose: set[int]) -> bool:
    """It might also be one cell of several lines, a second column of text, or a second table."""
    cells, rows = [line for line, _ in pairs], [row for _, row in pairs]
    figures = sum(is_figure(line.cells[0].text) for line in cells)
    if sum(id(line) in prose or id(row) in prose for line, row in pairs) > len(pairs) / (2 if figures else 4):
        return False
    if len(pairs) == 1:
        # A value that was filled in after the rest of the page was drawn.
        is_late = not any(row is rows[0] for row in lines[-TALLEST_ROW:])
        return rows[0].cells[-1].text.endswith(":") or bool(figures and is_late)
    if (figures >= len(pairs) / 2 and figures > 1) or sum(row.text.endswith(":") for row in rows) > len(
        pairs
    ) / 2:
        return True
    if (
        sum(is_figure(row.cells[0].text) for row in rows) > max(len(pairs) / 2, 1)
        and rows[0].left > cells[0].left
    ):
        return True
    if any(
        len(line.cells) > 1 or BULLET.match(line.text) or _INDEX_ENTRY.search(line.text) for line in cells
    ):
        return False
    # The later lines of a wrapped cell mostly start in lower case.
    fresh = sum(not row.text[0].islower() for row in rows[1:])
    is_short = max(median(word_count(line.cells[-1].text) for line in side) for side in (cells, rows)) <= 4
    is_whole = rows[-1] is lines[-1] or len(pairs) > TALLEST_ROW
    return len(pairs) > 2 and is_short and is_whole and fresh == len(pairs) - 1
