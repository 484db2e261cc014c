"""Which rows at the top of a table are its titles and its header, and what they call each column."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from footnoted.readers.tables.lines import Line, is_figure, is_name, is_period

MOST_TITLES = 20
MOST_HEADER_ROWS = 4


def find_header(lines: Sequence[Line]) -> tuple[int, int]:
    """Where the header starts and ends. Above it are titles; with no header, both are the first row."""
    start = end = _first_full_row(lines)
    below = lines[start + 1 :]
    if may_be_header(lines[start], below):
        end += 1
        while end < len(lines) - 1 and end - start < MOST_HEADER_ROWS and _goes_on(lines, end):
            end += 1
    left = min(line.first for line in lines[start:])
    while start and end - start < MOST_HEADER_ROWS and not lines[start].gap:
        above = lines[start - 1]
        # A title starts at the margin and stands alone. The name of a group of columns stands above them.
        is_group = above.filled > 1 or above.spans or _repeats(lines[start].cells) or start == end
        is_over_columns = (above.first > left and is_group) or (
            above.filled > 1 and (above.spans or start == end)
        )
        is_sparse_header = (
            above.filled > 2 or (above.filled == 2 and _repeats(lines[start].cells))
        ) and not _is_remark(above)
        if not ((is_over_columns or is_sparse_header) and may_be_header(above, lines[start:])):
            break
        start -= 1
    return start, end


def may_be_header(line: Line, below: Sequence[Line]) -> bool:
    if _is_remark(line):
        return False
    beside_label = [cell for cell in line.cells[line.first + 1 :] if cell]
    figures = [cell for cell in beside_label if is_figure(cell)]
    if figures:  # Sizes, ages and rates name columns too.
        has_no_label = bool(below) and all(other.first < line.first for other in below[:5])
        is_set_off = line.is_bold and bool(below) and not any(other.is_bold for other in below[:2])
        is_mostly_names = 2 * len(figures) < len(beside_label) and _names_figures(line, below)
        return is_set_off or is_mostly_names or (_counts_up(figures) and (has_no_label or len(figures) > 3))
    if is_figure(line.cells[line.first]) or (beside_label and not any(map(is_name, beside_label))):
        return False
    # A date above dates is one of them. Only where it is the row's label, or all there is, does that tell.
    dated = [at for at, cell in enumerate(line.cells) if is_period(cell)]
    is_like_rest = len(below) > 1 and all(is_period(other.cell(at)) for at in dated for other in below[:2])
    return not (dated and is_like_rest)


def column_names(header: Sequence[Line], width: int) -> list[str]:
    """Each column's names from the top down, with a group's name given to each of its columns."""
    rows = []
    for line in header:
        cells = [line.cell(at) if line.cell(at).strip("-–—") else "" for at in range(width)]
        for first, last in line.spans.items():
            for at in range(first + 1, min(last + 1, width)):
                cells[at] = cells[first]
        rows.append(cells)
    for line, (upper, lower) in zip(header, pairwise(rows), strict=False):
        # Where nothing is merged, as in CSV, names that repeat below show that the row above has groups.
        if not line.spans and _repeats(rows[-1]):
            for at in range(1, width):
                if not upper[at] and lower[at] and (lower.count(lower[at]) > 1 or lower is not rows[-1]):
                    upper[at] = upper[at - 1]
    return [" ".join(dict.fromkeys(filter(None, names))) for names in zip(*rows, strict=True)]


def _first_full_row(lines: Sequence[Line]) -> int:
    """The first row that is about as full as the table. Titles and notes above it are not."""
    counts = Counter(line.filled for line in lines if line.filled > 1)
    usual = max(counts, key=lambda filled: (counts[filled], filled), default=1)
    for at, line in enumerate(lines[:MOST_TITLES]):
        corner_is_blank = not line.cells[0] and line.filled == usual - 1 and line.first > lines[-1].first
        if not _is_remark(line) and (line.filled > 0.7 * usual or corner_is_blank):
            return at
    return next((at for at, line in enumerate(lines) if line.filled > 1), 0)


def _goes_on(lines: Sequence[Line], at: int) -> bool:
    """Whether a row under a header row is one more."""
    above, line, below = lines[at - 1], lines[at], lines[at + 1 :]
    left = min(other.first for other in below)
    if line.gap or (line.filled == 1 and line.first <= left) or not may_be_header(line, below):
        return False
    has_groups = above.spans or _repeats(above.cells) or above.filled < line.filled
    has_no_label = line.first > left or line.cell(left) == above.cell(left)
    if has_groups and (has_no_label or any(line.cell(first + 1) for first in above.spans)):
        return True
    is_units = any(cell.startswith(("(", "[")) for cell in line.cells)
    return bool(has_groups or has_no_label or is_units or line.is_bold) and _names_figures(line, below)


def _names_figures(line: Line, below: Sequence[Line]) -> bool:
    """Whether it has a name above some column of figures."""
    rows = [other for other in below[:10] if other.filled > 1]
    return any(
        is_name(cell) and 2 * sum(is_figure(row.cell(at)) for row in rows) > len(rows)
        for at, cell in enumerate(line.cells)
    )


def _is_remark(line: Line) -> bool:
    opening = line.cells[line.first]
    return opening.startswith("# ") or (opening.endswith(":") and line.filled == 2)


def _repeats(cells: Sequence[str]) -> bool:
    names = list(filter(None, cells))
    return len(set(names)) < len(names)


def _counts_up(cells: Sequence[str]) -> bool:
    return all(map(str.isdecimal, cells)) and all(int(b) == int(a) + 1 for a, b in pairwise(cells))
