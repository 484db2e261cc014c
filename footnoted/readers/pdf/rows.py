"""A table's lines as whole rows, each with the subheadings that it stands under."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, pairwise

from footnoted.readers.pdf.grid import Grid
from footnoted.readers.pdf.shapes import BREAK_HYPHEN, Box, Line, word_count
from footnoted.readers.tables.cells import is_amount, is_figure, is_period

_OPEN_END = re.compile(rf"(?:[,&/–—{BREAK_HYPHEN}-]|\b(?:and|or|of|to|for|in|on|the|by|from|with|at|per))$")
_TOTAL = re.compile(r"(?i)(?:sub)?total|summe|gesamt")


@dataclass
class Row:
    cells: list[list[str]]  # The lines of each cell.
    first: Line
    last: Line
    is_blank: bool = False  # A row like its neighbours, though it has no figures.

    @property
    def is_subheading(self) -> bool:
        return not any(self.cells[1:])


@dataclass
class _Subheading:
    text: str
    indent: float
    rank: int
    has_rows: bool = False
    indents_its_rows: bool = False


@dataclass
class Outline:
    """The subheadings in force, outermost first. Indents tell where each one ends."""

    _open: list[_Subheading] = field(default_factory=list)

    def open(self, text: str, line: Line, margin: float) -> None:
        indent = line.left - margin
        if indent > 6 * line.height:
            indent = -100  # A centred one stands above all the others.
        while self._open and self._is_replaced(self._open[-1], indent, line):
            self._open.pop()
        self._open.append(_Subheading(text, indent, _rank(line)))

    def over(self, label: str, line: Line, margin: float) -> list[str]:
        """The subheadings over this row."""
        indent = line.left - margin if label else float("inf")
        before = len(self._open)
        while self._open and self._is_left_behind(self._open[-1], indent, line):
            self._open.pop()
        for each in self._open:
            if not each.has_rows and label:
                each.has_rows, each.indents_its_rows = True, indent > each.indent + 0.25 * line.height
        texts = [each.text for each in self._open[-4:]]
        if _TOTAL.match(label) and len(self._open) == before > 0 and self._open[-1].indent > -100:
            self._open.pop()
        return texts

    def _is_replaced(self, old: _Subheading, indent: float, line: Line) -> bool:
        if abs(indent - old.indent) > 0.25 * line.height:
            return indent < old.indent
        if re.sub(r"\d", "", old.text) == re.sub(r"\d", "", line.text):
            return True
        if not old.has_rows:  # With a figure in it, it was a remark rather than a heading.
            return bool(re.search(r"\d", old.text)) and not is_period(old.text) and old.text[-1] != ":"
        return old.rank <= _rank(line)

    def _is_left_behind(self, old: _Subheading, indent: float, line: Line) -> bool:
        slack = 0.25 * line.height
        return old.has_rows and indent < old.indent + (slack if old.indents_its_rows else -slack)


def _rank(line: Line) -> int:
    return line.is_bold + line.text.isupper()


def rows_of(lines: list[Line], grid: Grid, dividers: list[Box]) -> list[Row]:
    rows: list[Row] = []
    for line in lines:
        cells = grid.cells(line)
        if rows and _goes_on(rows[-1], cells, line, grid):
            for old, new in zip(rows[-1].cells, cells, strict=True):
                old += new
            rows[-1].last = line
        else:
            rows.append(Row(cells, line, line))
    for at, row in enumerate(rows):
        if row.is_subheading and not row.first.is_bold and not row.last.text.endswith(":"):
            row.is_blank = any(_are_alike(row, other) for other in rows[max(at - 2, 0) : at + 2])
    _repeat_merged_cells([row for row in rows if not row.is_subheading], grid, dividers)
    return rows


def _repeat_merged_cells(rows: list[Row], grid: Grid, dividers: list[Box]) -> None:
    """A cell counts for each column that its text reaches into, or from which the ruling does not part it."""
    if all(all(row.cells[1:]) for row in rows):
        return
    ruled = [grid.ruled_off(row.first, dividers) for row in rows]
    usual = {at for at, count in Counter(chain(*ruled)).items() if count >= len(rows) / 2}
    for row, own in zip(rows, ruled, strict=True):
        joined = (usual - own if own else set()) | grid.reached(row.first)
        starts = [at for at in range(1, len(row.cells)) if at == 1 or at not in joined]
        for start, end in pairwise([*starts, len(row.cells)]):
            if len(filled := list(filter(None, row.cells[start:end]))) == 1:
                row.cells[start:end] = filled * (end - start)


def _are_alike(row: Row, other: Row) -> bool:
    opening = row.first.text.split(" ")[:2]
    is_flush = abs(row.first.left - other.first.left) < 1
    return is_flush and not other.is_subheading and opening == other.first.cells[0].text.split(" ")[:2]


def _goes_on(row: Row, cells: list[list[str]], line: Line, grid: Grid) -> bool:
    step = (row.last.foot - line.baseline) / line.height
    if step > 1.7:
        return False
    if row.is_subheading:
        return step < 0.8 or _is_cut_short(row, cells, line, grid)
    texts = [cell[0] for cell in cells if cell]
    # A figure is never added to a cell that holds one.
    if any(
        old and new and is_figure(new[0]) and is_amount(old[-1])
        for old, new in zip(row.cells, cells, strict=True)
    ):
        return False
    if any(map(is_amount, texts)):
        ends_a_text = len(texts) == 1 and any(
            new and word_count(" ".join(old)) > 5 for old, new in zip(row.cells[1:], cells[1:], strict=True)
        )
        return step < 0.8 or ends_a_text
    if not cells[0]:
        return len(texts) == 1 or any(text[0].islower() for text in texts)
    label = row.cells[0][-1] if row.cells[0] else ""
    is_lower = texts[0][0].islower() and (len(texts) == 1 or not row.first.text[0].islower())
    return is_lower or step < 0.8 or (len(texts) == 1 and bool(_OPEN_END.search(label)) and len(label) > 3)


def _is_cut_short(row: Row, cells: list[list[str]], line: Line, grid: Grid) -> bool:
    """Whether a line with no figures is the start of a wrapped label, and so no subheading."""
    label = row.cells[0][-1]
    if not cells[0]:
        return not label.endswith(":")
    following = cells[0][0]
    if label.endswith(":") or (row.last.cells[0].is_bold != line.cells[0].is_bold and following[0].isupper()):
        return False
    if _OPEN_END.search(label) or label.count("(") > label.count(")"):
        return True
    if following[0].islower() and word_count(label) > 1:
        return True
    if len(grid.columns) < 2 or word_count(label) < 3:
        return False
    room = grid.columns[1].left - row.last.right
    return room < (len(following.split(" ")[0]) + 3) * 0.5 * line.height
