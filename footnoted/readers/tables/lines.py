"""The rows of a sheet that a person sees, and what kind of thing a cell holds."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field

from footnoted.readers.tables.grid import UNCALCULATED, Sheet

_FIGURE = re.compile(
    r"\W{0,3}(?:[A-Z]{1,3}\W{0,2} ?)?\d[\d.,'’\s]*(?:E[+-]?\d+)?\W{0,3}(?:[a-zA-Z]{1,3}\W?)?"
)
_PERIOD = re.compile(
    r"(?:[A-Z]{1,2} ?)?(?:19|20)\d\d(?: ?[A-Za-z]{1,3}|\W{0,2})|(?:[QHTWMPY]|FY) ?\d\d?(?:\W+\d{2,4})?"
    r"|\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|(?:19|20)\d\d[-/]\d{1,4}|[A-Z][a-z]{2,8}\W\d{2,4}"
)
_UNITS = frozenset("$€£¥%‰°#")
_NOTHING = re.compile(rf"\W*|n\.?/?a\.?|null|none|nan|tb[cd]|#.+|{re.escape(UNCALCULATED)}", re.I)

_NO_SPANS: Mapping[int, int] = {}  # One for a million rows.


@dataclass(slots=True)
class Line:
    number: int
    cells: list[str]
    gap: int = 0  # Empty rows above it.
    is_bold: bool = False
    # The last column of each merged cell, by its first.
    spans: Mapping[int, int] = field(default_factory=lambda: _NO_SPANS)

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def first(self) -> int:
        return next(at for at, cell in enumerate(self.cells) if cell)

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def is_period(cell: str) -> bool:
    """A year, quarter, month or day, which may name a column as well as stand in one."""
    return bool(_PERIOD.fullmatch(cell))


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell)) and not is_period(cell)


def is_name(cell: str) -> bool:
    return cell in _UNITS or not (_NOTHING.fullmatch(cell) or is_figure(cell))


def visible_lines(sheet: Sheet) -> list[Line]:
    """Hidden cells are emptied. A cell that is merged downward stands in each of its rows."""
    lines = {
        number: Line(number, sheet.rows[number], is_bold=number in sheet.bold_rows)
        for number in sorted(sheet.rows)
        if number not in sheet.hidden_rows
    }
    numbers = list(lines)
    for top, left, bottom, right in sheet.merges:
        cells = sheet.rows.get(top, [])
        if left >= len(cells) or not cells[left]:
            continue
        covered = numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]
        sheet.count(len(covered) * (right + 1))
        shown = next((at for at in range(left, right + 1) if at not in sheet.hidden_columns), left)
        for line in (lines[number] for number in covered):
            line.cells = line.cells + [""] * (right + 1 - len(line.cells))  # The sheet keeps its own.
            line.cells[left : right + 1] = [""] * (right + 1 - left)
            line.cells[shown] = cells[left]
            if right > shown:
                line.spans = {**line.spans, shown: right}

    seen, last = [], 0
    hidden = sorted(sheet.hidden_rows)
    for line in lines.values():
        if sheet.hidden_columns:
            line.cells = ["" if at in sheet.hidden_columns else cell for at, cell in enumerate(line.cells)]
        if line.filled:
            line.gap = (
                line.number - last - 1 - (bisect_left(hidden, line.number) - bisect_right(hidden, last))
            )
            seen.append(line)
            last = line.number
    return seen
