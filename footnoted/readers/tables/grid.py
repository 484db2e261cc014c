"""A spreadsheet as grids of displayed text, whatever file it came from."""

from dataclasses import dataclass, field
from typing import NamedTuple

from footnoted.errors import UnreadableError

MAX_CELLS = 20_000_000
UNCALCULATED = "[not calculated]"


class Merge(NamedTuple):
    """Cells shown as one. Both ends are inside it."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    """Rows count from 1, as people see them, and columns from 0. Empty rows are not kept."""

    name: str = ""
    rows: dict[int, list[str]] = field(default_factory=dict)
    merges: list[Merge] = field(default_factory=list)
    bold_rows: set[int] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    cells: int = 0

    def add_row(self, number: int, cells: list[str], is_bold: bool = False) -> None:
        self.count(len(cells))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            self.rows[number] = cells
            if is_bold:
                self.bold_rows.add(number)

    def count(self, cells: int) -> None:
        self.cells += cells
        check_cells(self.cells)


@dataclass
class Workbook:
    sheets: list[Sheet] = field(default_factory=list)  # Hidden ones are not among them.
    hidden_sheets: int = 0
    omissions: list[str] = field(default_factory=list)

    def add(self, sheet: Sheet) -> None:
        self.sheets.append(sheet)
        check_cells(sum(one.cells for one in self.sheets))

    def leave_out(self, reason: str) -> None:
        if reason not in self.omissions:
            self.omissions.append(reason)

    def uncalculated(self) -> str:
        self.leave_out("formulas that were never calculated (open the file and save it)")
        return UNCALCULATED


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise UnreadableError(f"too large: over {MAX_CELLS:,} cells")
