"""A Word table's rows, each under its true header. Few authors mark header rows, so they are worked out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from footnoted.readers import document as whole
from footnoted.readers.document import Document
from footnoted.readers.tables.cells import are_successive_periods, is_amount, is_figure, is_period
from footnoted.readers.word.elements import Element, inside, is_on, value, whole_number

MAX_COLUMNS = 63  # As in Word.
MAX_HEADER_ROWS = 5


@dataclass
class Row:
    cells: list[str]  # A merged cell's text stands in each column and row that it covers.
    starts: set[int]  # The columns in which a cell starts.
    hangs_from_above: bool  # Its first cell is merged with the one above.
    is_marked_header: bool
    is_bold: bool
    follows_a_gap: bool  # An empty row stands above it.

    @property
    def values(self) -> list[str]:
        """The filled cells after the label."""
        return [cell for at, cell in enumerate(self.cells) if cell and at and at in self.starts]

    @property
    def is_one_line(self) -> bool:
        """A title or a subheading."""
        return not self.values and (len(self.cells) > 2 or len(self.starts) == 1 or self.is_bold)


def rows_of(
    table: Element, text_of: Callable[[Element], str], is_bold: Callable[[Element], bool]
) -> Iterator[Row]:
    above: list[str] = []
    for row in inside(table, "tr"):
        cells = [""] * min(whole_number(value(row, "trPr/gridBefore")), MAX_COLUMNS)
        starts, hanging, filled = set(), set(), []
        for cell in inside(row, "tc"):
            column, text = len(cells), text_of(cell).strip()
            if value(cell, "tcPr/vMerge") in ("", "continue") and column < len(above):
                text = above[column]
                hanging.add(column)
            elif text:
                filled.append(cell)
            if value(cell, "tcPr/hMerge") in ("", "continue") and cells:
                text = cells[-1]
            else:
                starts.add(column)
            span = min(whole_number(value(cell, "tcPr/gridSpan"), 1), MAX_COLUMNS - column)
            cells += [text] * max(span, 1)
        if any(cells):
            is_marked = is_on(value(row, "trPr/tblHeader"))
            is_all_bold = bool(filled) and all(map(is_bold, filled))
            yield Row(cells, starts, 0 in hanging, is_marked, is_all_bold, follows_a_gap=not any(above))
        above = cells


def take_down_table(rows: list[Row], caption: str, document: Document) -> None:
    at = 0
    while at < len(rows) - 1 and rows[at].is_one_line:
        document.paragraph(rows[at].cells[0])
        caption = f"{caption} {rows[at].cells[0]}".strip()
        at += 1

    names: list[str] = []
    subheading = ""
    first, table = at, None
    while at < len(rows):
        row = rows[at]
        if _opens_table(rows, at) if at == first else _opens_another_table(rows, at, names):
            header = _header(rows, at)
            names = _names(header)
            table = document.start_table(caption, names)
            subheading = subheading if rows[at - 1].is_one_line else ""
            document.add_row(table, whole.Row(names, "header"))
            at += len(header)
            continue
        table = table or document.start_table(caption, [])
        if row.is_one_line and (len(row.starts) == 1 or row.is_bold or row.cells[0].endswith(":")):
            subheading = row.cells[0]
            document.add_row(table, whole.Row([subheading], "label"))
        else:
            document.add_row(table, whole.Row(row.cells, groups=[subheading] if subheading else []))
            if row.cells[0].lower().startswith("total"):
                subheading = ""
        at += 1


def _opens_table(rows: list[Row], at: int) -> bool:
    """The first row is the header, unless it plainly holds data."""
    row = rows[at]
    if row.is_marked_header or not row.cells[0]:
        return True
    if at + 1 == len(rows) or (len(row.cells) == 2 and row.cells[0].endswith(":")):
        return False
    return not any(map(is_amount, row.values)) or (row.is_bold and not rows[at + 1].is_bold)


def _opens_another_table(rows: list[Row], at: int, names: list[str]) -> bool:
    """Authors stack tables in one grid: amid the figures stands a new row of names or years."""
    row, before = rows[at], rows[at - 1]
    if not row.values or any(map(is_amount, row.values)) or at + 1 == len(rows):
        return False
    if not any(is_amount(cell) for later in rows[at + 1 : at + 4] for cell in later.values):
        return False
    if before.values and not any(map(is_amount, before.values)):
        return False
    new_years = are_successive_periods(row.values) and any(map(is_period, names))
    over_figures = sum(
        bool(cell) and not is_figure(cell) and is_amount(other)
        for cell, other in zip(row.cells[1:], before.cells[1:], strict=False)
    )
    stands_out = row.is_bold or row.is_marked_header or row.follows_a_gap or row.cells[1:] == names[1:]
    return new_years or stands_out or (not row.cells[0] and over_figures > 1)


def _header(rows: list[Row], start: int) -> list[Row]:
    header = [rows[start]]
    for row in rows[start + 1 : min(start + MAX_HEADER_ROWS, len(rows) - 1)]:
        if not row.is_marked_header and not _goes_on_with_header(row, header[-1]):
            break
        header.append(row)
    return header


def _goes_on_with_header(row: Row, above: Row) -> bool:
    if not row.values:
        return False
    if row.hangs_from_above:
        return True
    if any(map(is_amount, row.values)):
        return False
    are_units = all(cell.startswith(("(", "[")) for cell in row.values)
    if not row.cells[0] or are_units or (row.is_bold and above.is_bold):
        return True
    # Under a merged or an empty cell, the row supplies the names that are still missing.
    named = {at for at in above.starts if above.cells[at]}
    return any(row.cells[at] for at in row.starts - named if at > 1)


def _names(header: list[Row]) -> list[str]:
    columns = zip_longest(*(_spread(row, header[-1]) for row in header), fillvalue="")
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in columns]


def _spread(row: Row, lowest: Row) -> list[str]:
    """Over "In, Out, In, Out", a year is meant for two columns even where the author merged no cells."""
    cells = list(row.cells)
    names = lowest.cells[1:]
    size = len(set(names))
    if row is not lowest and 1 < size < len(names) and names == names[:size] * (len(names) // size):
        for start in range(1, len(cells), size):
            group = cells[start : start + size]
            if len(filled := set(filter(None, group))) == 1:
                cells[start : start + size] = list(filled) * len(group)
    return cells
