"""A Word table's lines, with its merged cells."""

from collections.abc import Callable, Iterator

from footnoted.readers.tables.grid import Line
from footnoted.readers.word.elements import Element, anchor_of, inside, is_on, value, whole_number

MAX_COLUMNS = 63  # As in Word.


def lines_of(
    table: Element, text_of: Callable[[Element], str], is_bold: Callable[[Element], bool]
) -> Iterator[Line]:
    above: list[str] = []
    gap = 0
    for number, row in enumerate(inside(table, "tr"), 1):
        cells = [""] * min(whole_number(value(row, "trPr/gridBefore")), MAX_COLUMNS)
        spans: dict[int, int] = {}
        first, hanging, filled = 0, [], []
        for cell in inside(row, "tc"):
            column, text = len(cells), text_of(cell)
            if value(cell, "tcPr/hMerge") in ("", "continue") and cells:
                text = ""
            else:
                first = column
            if value(cell, "tcPr/vMerge") in ("", "continue") and column < len(above):
                text = above[column]
                hanging += [column] if text else []
            elif text:
                filled.append(cell)
            span = min(whole_number(value(cell, "tcPr/gridSpan"), 1), MAX_COLUMNS - column)
            cells += [text, *[""] * (span - 1)]
            if cells[first] and len(cells) - 1 > first:
                spans[first] = len(cells) - 1
        if any(cells):
            line = Line(number, cells, gap, bool(filled) and all(map(is_bold, filled)), spans, hanging)
            line.mark = "header" if is_on(value(row, "trPr/tblHeader")) else ""
            line.anchor = anchor_of(row)
            yield line
        above, gap = cells, 0 if any(cells) else gap + 1
