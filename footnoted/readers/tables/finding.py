"""The tables on a sheet, taken down row by row, each row with its titles and its header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from footnoted.readers.document import Block, Document, Row, RowKind
from footnoted.readers.html.tree import UNKNOWN
from footnoted.readers.tables.cells import MAX_TITLE_LINES, are_successive_periods, caption_from
from footnoted.readers.tables.grid import Sheet
from footnoted.readers.tables.headers import column_names, find_header, may_be_header
from footnoted.readers.tables.lines import Line, is_figure, is_name, is_period, visible_lines
from footnoted.readers.tables.long_tables import names_a_total
from footnoted.text import shorten

SAMPLE_ROWS = 50
CAPTION_CHARACTERS = 400
LONGEST_PREAMBLE = 8  # In rows such as "Client | Acme".

_NOTE = re.compile(r"[*†#(]|\w+:|\S+(?: \S+){3}")


@dataclass
class _Table:
    titles: list[Line]
    header: list[Line]
    rows: list[Line] = field(default_factory=list)


def take_down_sheet(sheet: Sheet, document: Document, place: str = "", caption: str = "") -> None:
    """`place` is what a citation puts before a row's number. Without it, rows are not numbered."""
    above: list[Line] = []  # The sheet's own titles, which hold for every table on it.
    for count, table in enumerate(_tables(visible_lines(sheet))):
        if count == 0 and (apart := [at for at, line in enumerate(table.titles) if at and line.gap]):
            above = table.titles[: apart[-1]]
        for part in _side_by_side(table):
            titles = [caption, *(_text(line) for line in [*above, *part.titles])]
            _take_down(part, _caption(titles), document, place)


def _tables(lines: list[Line]) -> Iterator[_Table]:
    table: _Table | None = None
    waiting: list[Line] = []  # Titles of what follows, or notes on what went before.
    blocks = _blocks(lines)
    is_one_column = all(line.filled == 1 for line in lines)
    for count, block in enumerate(blocks, 1):
        is_last = count == len(blocks)
        is_list = is_one_column and 2 * sum(is_figure(line.cells[line.first]) for line in block) > len(block)
        is_text = all(line.filled == 1 for line in block) and not is_list
        if is_text or (table is None and not is_last and _is_preamble(block, blocks[count])):
            waiting += block
            continue
        start, end = find_header(block[:SAMPLE_ROWS])
        if table and _continues(table, block, start, end):
            table.rows += [*waiting, *block]
        else:
            if table:
                yield table
            table = _Table([*waiting, *block[:start]], block[start:end], block[end:])
        waiting = []
    if table:
        yield table
    if waiting:
        yield _Table(waiting, [])


def _blocks(lines: list[Line]) -> list[list[Line]]:
    """Runs of rows, cut wherever a table may begin: at a gap, a title or something like a header."""
    blocks: list[list[Line]] = []
    has_figures = False
    for at, line in enumerate(lines):
        if not blocks:
            is_cut = True
        elif line.gap:
            is_cut = has_figures or not _only_opens(blocks[-1], lines[at : at + 4])
        else:
            is_cut = has_figures and _may_open_table(line, lines[at + 1 : at + 4], blocks[-1])
        if is_cut:
            blocks.append([])
            has_figures = False
        blocks[-1].append(line)
        has_figures = has_figures or any(map(is_figure, line.cells[1:]))
    return blocks


def _only_opens(block: Sequence[Line], following: Sequence[Line]) -> bool:
    """Whether rows without figures are a header that a gap sets off from its table."""
    rows = [line for line in following if line.filled > 1]
    if not rows or len(block) > LONGEST_PREAMBLE or block[-1].filled < 2 or may_be_header(rows[0], rows[1:]):
        return False
    return len(block[-1].cells) >= len(rows[0].cells)


def _may_open_table(line: Line, below: Sequence[Line], block: Sequence[Line]) -> bool:
    if line.filled == 1:
        return len(below) > 1 and below[0].filled > 1 and may_be_header(below[0], below[1:])
    if any(map(is_figure, line.cells)) or not below:
        return False
    is_years = are_successive_periods([cell for cell in line.cells[1:] if cell])
    # Under "Jan | Feb", a row of 2000 and 2001 holds amounts.
    is_years = is_years and (
        not line.cells[0] or any(is_period(c) for one in block[:3] for c in one.cells[1:])
    )
    is_like_header = any(line.cell(0) == other.cell(0) for other in block[:3] if may_be_header(other, ()))
    return (is_years or line.is_bold or is_like_header) and may_be_header(line, below)


def _is_preamble(block: Sequence[Line], following: Sequence[Line]) -> bool:
    """A few names with their values, above a wider table."""
    is_small = len(block) <= LONGEST_PREAMBLE and all(line.filled <= 2 for line in block)
    has_header = any(line.is_bold and line.filled == 2 for line in block) or (
        len(block) > 2 and all(is_figure(line.cells[-1]) for line in block[-2:])
    )
    return is_small and not has_header and max(line.filled for line in following[:SAMPLE_ROWS]) > 2


def _continues(table: _Table, block: Sequence[Line], start: int, end: int) -> bool:
    """Whether a block is more rows of the table above it."""
    rows = [line for line in [*table.rows[:SAMPLE_ROWS], *table.rows[-3:]] if line.filled > 1] or table.rows
    known, own = _columns([*table.header, *rows]), _columns(block[start : start + SAMPLE_ROWS])
    if start == end:
        is_set_apart = start > 0 and block[0].gap > 1 and own != known
        return own <= known and not is_set_apart
    if not table.rows:
        return own <= known and end - start == 1 and not block[start].is_bold
    header = block[start:end]
    if [line.cells for line in header] == [line.cells for line in table.header]:
        return start == 0 and not block[0].gap  # A header that is repeated for each printed page.
    figures = [at for at in known if 2 * sum(is_figure(line.cell(at)) for line in rows) > len(rows)]
    named = [cell for line in header for at in figures if is_name(cell := line.cell(at))]
    if named and all(map(str.isdecimal, named)) and not (start or header[0].is_bold):
        # Amounts may look like years.
        has_same_corner = header[0].cell(0) in ("", *(line.cell(0) for line in table.header))
        is_header = has_same_corner or (len(set(named)) > 1 and are_successive_periods(named))
        return own <= known and not is_header
    if named:
        # Words such as "closed" may stand in for figures, but are not written as the header's are.
        is_lower = all(header[0].cell(at).islower() for at in figures) and not any(
            line.cell(at).islower() for line in table.header for at in figures
        )
        is_remark = (end == len(block) or (is_lower and not start)) and not header[0].is_bold
        return is_remark and own <= known
    if table.header and table.header[-1].is_bold:
        return own <= known and not header[-1].is_bold
    return own <= known and not (own != known and (start or block[0].gap > 1) and len(block) > 2)


def _side_by_side(table: _Table) -> Iterator[_Table]:
    """An empty column parts two tables only if each has labels and figures. Otherwise it is a margin."""
    used = sorted(_columns([*table.header, *table.rows]))
    runs = [[at for _, at in run] for _, run in groupby(enumerate(used), lambda pair: pair[1] - pair[0])]
    sample = table.rows[:SAMPLE_ROWS]

    def stands_alone(columns: Sequence[int]) -> bool:
        labels = [cell for line in sample if (cell := line.cell(columns[0]))]
        has_figures = any(is_figure(line.cell(at)) for line in sample for at in columns[1:])
        return has_figures and 2 * sum(map(is_name, labels)) > len(labels)

    starts = [run[0] for run in runs if stands_alone(run)] if len(runs) > 1 else []
    if len(starts) < 2:
        yield table
        return
    for left, right in zip([0, *starts[1:]], [*starts[1:], used[-1] + 1], strict=True):
        shared = [line for line in table.titles if line.filled == 1 and line.first < min(left, starts[1])]
        own = _between([*table.titles, *table.header, *table.rows], left, right)
        for part in _tables(own):
            yield replace(part, titles=[*(shared if not part.titles else []), *part.titles])


def _between(lines: Sequence[Line], left: int, right: int) -> list[Line]:
    own: list[Line] = []
    gap = 0
    for line in lines:
        cut = replace(line, cells=[""] * left + line.cells[left:right], gap=line.gap + gap)
        gap = 0 if cut.filled else cut.gap + 1
        if cut.filled:
            own.append(cut)
    return own


def caption_above(document: Document) -> str:
    """For a table that comes next, out of the paragraphs since the last table or heading."""
    above: list[str] = []
    for block in reversed(document.blocks[-MAX_TITLE_LINES:]):
        if not isinstance(block, Block) or block.kind == "heading":
            break
        above.insert(0, block.text.strip())
    return caption_from(above)


def _take_down(found: _Table, caption: str, document: Document, place: str) -> None:
    for _, same in groupby(found.titles, _text):
        line = next(same)
        if place:
            document.go_to(f"{place} {line.number}")
        document.paragraph(_text(line))

    columns = sorted(_columns([*found.header, *found.rows]))
    if not columns:
        return
    all_names = column_names(found.header, columns[-1] + 1)
    table = document.start_table(caption, [_shown(all_names[at]) for at in columns] if found.header else [])
    if place:
        document.go_to(place)

    def add(line: Line, kind: RowKind, groups: Sequence[str] = ()) -> None:
        is_full = len(line.cells) == len(columns) == columns[-1] + 1
        cells = list(map(_shown, line.cells if is_full else map(line.cell, columns)))
        cells = [_text(line)] if kind == "label" else cells
        document.add_row(table, Row(cells, kind, groups, line.number if place else 0))

    for line in found.header:
        add(line, "header")
    groups: Sequence[str] = ()
    repeated = [line.cells for line in found.header]
    for count, line in enumerate(found.rows):
        if line.gap:
            groups = ()
        if line.filled == 1 and len(columns) > 1 and _is_label(line, count, found.rows):
            groups = [_text(line)]
            add(line, "label")
        elif line.cells not in repeated:
            add(line, "data", groups)
            if groups and names_a_total(line.cell(columns[0])):
                groups = ()


def _is_label(line: Line, count: int, rows: Sequence[Line]) -> bool:
    """Whether a row of one cell heads a group or is a note, rather than a row whose other cells are empty."""
    text = _text(line)
    is_marked = line.is_bold or line.spans or text.endswith(":") or text.count(" ") > 5
    # Under the last full row, one cell alone is a note on the table.
    is_last = count > len(rows) - 5 and all(other.filled == 1 for other in rows[count:])
    is_marked = is_marked or bool(is_last and _NOTE.match(text))
    opens_one_of_several = count == 0 and any(other.gap and other.filled == 1 for other in rows)
    return not is_figure(text) and bool(is_marked or line.gap or opens_one_of_several)


def _caption(titles: Sequence[str]) -> str:
    """Each title has its share of the room, so that a long note does not push out the scale."""
    titles = list(dict.fromkeys(filter(None, titles)))[-LONGEST_PREAMBLE:]
    is_long = sum(map(len, titles)) > CAPTION_CHARACTERS
    shown = (shorten(title, CAPTION_CHARACTERS // len(titles)) if is_long else title for title in titles)
    return " — ".join(title.replace(" | ", " ") for title in shown)


def _columns(lines: Sequence[Line]) -> set[int]:
    return {at for line in lines for at, cell in enumerate(line.cells) if cell}


def _text(line: Line) -> str:
    return " | ".join(_shown(cell) for cell in line.cells if cell)


def _shown(cell: str) -> str:
    """A bar of the cell's own must not pass for the border between two."""
    return cell.replace("|", "¦").replace(UNKNOWN, "[symbol]")
