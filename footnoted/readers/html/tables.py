"""A table's rows, each with the names of its columns and of its group."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from footnoted.errors import UnreadableError
from footnoted.readers.html.parts import identity_of
from footnoted.readers.html.tree import Block, Element, Row, text_of
from footnoted.text import one_line, shorten

MAX_CELLS = 5_000_000
MAX_COLUMNS = 100
MAX_HEADER_ROWS = 6
LONGEST_CELL = 1500  # A longer one holds a page's text, and its table only lays the page out.

SCALE = re.compile(
    r"(?i)(?:\bin|\ben|[$€£¥]|\b(?:USD|EUR|GBP))\s*(?:[$€£¥]|USD|EUR|GBP)?\s*(?:thousand|million|billion|Tausend"
    r"|Millionen|Milliarden|milliers|millones|miles|Mio|Mrd|Tsd|['’]?000s?\b|m\b|bn\b|mn\b)"
    r"|\((?:thousands|millions|billions|['’]?000s?)\b|单位[:：]|単位[:：]"
)

_FIGURE = re.compile(r"[^\w]*(?:[A-Z]{3} ?)?\d[\d\s.,]*[^\w]*(?:[^\W\d]{1,5}\W*)?")
_PERIOD = re.compile(r"(?:FY ?)?(?:19|20)\d\d(?:[-–/]\d{1,4}){0,2}\W*[a-zA-Z]?\W*|\d\d?[./]\d\d?[./]\d{2,4}")
_CURRENCIES = ("$", "€", "£", "¥")
_ENDINGS = (")", ")%", "%)", "%")
_BOLD = re.compile(r"font-weight:\s*(?:bold|[6-9]00)")
_SUM = re.compile(r"(?i)(?:grand )?total|summe|gesamt|合计|合計")


@dataclass(eq=False, slots=True)
class _Cell:
    """A merged cell is one object in several places."""

    text: str
    element: Element


_BLANK = _Cell("", None)


@dataclass(slots=True)
class _Line:
    cells: list[_Cell]
    element: Element

    @property
    def filled(self) -> list[_Cell]:
        return [cell for cell in dict.fromkeys(self.cells) if cell.text]


class TableReader:
    """Reads one table. If that is divided among the parts of a page, each goes on where the last ended."""

    def __init__(self, read_cell: Callable[[Element], Block]) -> None:
        self._read_cell = read_cell
        self._rows_read = 0
        self._section: object = None
        self._hanging: dict[int, tuple[_Cell, float]] = {}  # By column: a cell from above, and its last row.
        self._columns: _Columns | None = None
        self._header: list[str] = []
        self._groups = _Groups()

    def read(self, table: Element) -> Block | None:
        """A table of data, with merged cells spelt out. None for one that only lays out the page."""
        is_nesting = next(table.iterdescendants("table", "h1", "h2"), None) is not None
        if is_nesting or table.get("role") == "presentation":
            return None
        caption = table.find("caption")
        block = Block("" if caption is None else self._read_cell(caption).text.strip(), table)
        lines = self._grid(table, block)
        if lines and self._columns:
            self._columns.close_up(lines)
            block.rows, block.goes_on = list(self._rows(lines)), True
            return block
        if not _holds_data(lines):
            return None

        # Lines of one cell above the header are the table's title and its scale.
        titles = [block.text]
        while _is_title(lines):
            titles += [cell.text for cell in lines.pop(0).filled]
        block.text = " — ".join(filter(None, titles))
        count = _count_header_lines(lines)
        self._columns = _Columns(lines, count)
        self._header = _names(lines[:count])
        block.rows = [Row(_texts(line), self._header, kind="header") for line in lines[:count] if line.filled]
        block.rows += self._rows(lines[count:])
        return block

    def _grid(self, table: Element, block: Block) -> list[_Line]:
        lines: list[_Line] = []
        hanging, size = self._hanging, 0
        rows = sorted(table.iter("tr"), key=lambda row: {"thead": 0, "tfoot": 2}.get(row.getparent().tag, 1))
        for number, row in enumerate(rows, self._rows_read):
            if (section := identity_of(row.getparent())) != self._section:
                hanging.clear()  # No cell reaches into another section.
            self._section, self._rows_read = section, number + 1
            cells: list[_Cell] = []
            for element in [*row.iterchildren("td", "th"), None]:
                while len(cells) in hanging and hanging[len(cells)][1] >= number:
                    cells.append(hanging[len(cells)][0])
                if element is None:
                    break
                content = self._read_cell(element)
                if len(content.text) > LONGEST_CELL and len(one_line(content.text)) > LONGEST_CELL:
                    return []
                block.links += content.links
                cell = _Cell(" ".join(content.text.split()), element)
                height = math.inf if element.get("rowspan") == "0" else _span(element, "rowspan")
                for _ in range(min(_span(element, "colspan"), MAX_COLUMNS)):
                    if height > 1:
                        hanging[len(cells)] = (cell, number + height - 1)
                    cells.append(cell)
            lines.append(_Line(cells, row))
            if (size := size + len(cells)) > MAX_CELLS:
                raise UnreadableError(f"too large: a table of over {MAX_CELLS:,} cells")
        return lines

    def _rows(self, lines: list[_Line]) -> Iterator[Row]:
        new_header: list[_Line] = []
        for line in lines:
            self._groups.enter(line)
            if not line.filled:
                continue
            if _is_label(line) and _names_group(line):
                self._groups.open(line)
                yield Row([line.filled[0].text], self._header, kind="label")
            elif _is_later_header(line):
                new_header.append(line)
                self._header = _names(new_header)
                yield Row(_texts(line), self._header, kind="header")
            else:
                new_header, header = [], self._header if any(self._header) else []
                yield Row(_texts(line), header, self._groups.names)
                self._groups.passed(line)


def _holds_data(lines: list[_Line]) -> bool:
    return any(len(line.filled) > 1 for line in lines) and (len(lines) > 1 or _is_marked_header(lines[0]))


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()[:5]
    return max(int(value), 1) if value.isdecimal() else 1


def _is_title(lines: list[_Line]) -> bool:
    filled = lines[0].filled
    return not filled or (
        len(filled) == 1 and filled[0] is lines[0].cells[0] and len(set(lines[0].cells)) == 1
    )


def _is_marked_header(line: _Line) -> bool:
    is_all_th = bool(line.filled) and all(cell.element.tag == "th" for cell in line.filled)
    return is_all_th or line.element.getparent().tag == "thead"


def _is_figure(text: str) -> bool:
    return len(text) < 40 and bool(_FIGURE.fullmatch(text)) and not _PERIOD.fullmatch(text)


def _has_figures(line: _Line) -> bool:
    return any(_is_figure(cell.text) for cell in line.cells[1:])


def _is_label(line: _Line) -> bool:
    """Whether it has one text only, at its start."""
    return len(line.filled) == 1 and line.filled[0] is line.cells[0]


def _is_bold(cell: _Cell) -> bool:
    element = cell.element
    if element.tag == "th" or _BOLD.search(element.getparent().get("style", "")):
        return True
    return any(
        (each.tag in ("b", "strong") or _BOLD.search(each.get("style", "")))
        and text_of(each) == text_of(element)
        for each in element.iter("*")
    )


def _count_header_lines(lines: list[_Line]) -> int:
    count = 0
    for line in lines[:MAX_HEADER_ROWS]:
        if _is_label(line) and line.element.getparent().tag != "thead":
            break
        if line.filled and not _is_marked_header(line) and not _looks_like_header(lines, count):
            break
        count += 1
    return count


def _looks_like_header(lines: list[_Line], at: int) -> bool:
    """For a table that does not mark its header, or marks only a part of it."""
    line, below = lines[at], [each for each in lines[at + 1 : at + 30] if len(each.filled) > 1]
    corner = line.cells[0]
    if not below or (corner.element.tag == "th" and corner.text and at == 0):
        return False
    is_bold = all(map(_is_bold, line.filled)) and not all(map(_is_bold, below[0].filled))
    has_open_corner = not corner.text and bool(below[-1].cells[0].text)
    if _has_figures(line):
        return at == 0 and (is_bold or has_open_corner)
    figures_follow = sum(map(_has_figures, below)) >= len(below) * (1 if len(line.filled) == 2 else 0.5)
    if at == 0:
        return is_bold or has_open_corner or figures_follow
    # A further line belongs to the header if it divides a merged cell, or gives periods or units.
    above = next((each for each in reversed(lines[:at]) if each.filled), line)
    divides = any(above.cells.count(cell) > 1 and cell is not above.cells[0] for cell in above.filled)
    continues = has_open_corner or corner is above.cells[0] or bool(SCALE.search(corner.text))
    return figures_follow and (continues or (divides and (is_bold or len(above.filled) < len(line.filled))))


class _Columns:
    """Financial statements give "$", ")" and mere spacing columns of their own. These are closed up."""

    def __init__(self, lines: list[_Line], header_count: int) -> None:
        """The first lines are closed up at once, and decide for any that follow."""
        self._width = max(len(line.cells) for line in lines)
        self._names = dict(enumerate(lines[header_count - 1].cells if header_count else ()))
        self._closed: list[int] = []
        for line in lines[:header_count]:
            self._pad(line)
        self.close_up(lines[header_count:])
        for column in range(self._width - 1, 0, -1):
            if _are_one_column(lines, header_count, column):
                self._closed.append(column)
                _close(lines, column)

    def close_up(self, lines: list[_Line]) -> None:
        for line in lines:
            self._pad(line)
            for left, right in pairwise(line.filled):
                if left.text in _CURRENCIES and self._is_one_figure(right, line, left, right):
                    left.text, right.text = "", left.text + right.text
                elif right.text in _ENDINGS and self._is_one_figure(left, line, left, right):
                    left.text, right.text = left.text + right.text, ""
        for column in self._closed:
            _close(lines, column)

    def _pad(self, line: _Line) -> None:
        line.cells += [_BLANK] * (self._width - len(line.cells))

    def _is_one_figure(self, figure: _Cell, line: _Line, left: _Cell, right: _Cell) -> bool:
        """False where a sign has a column with a name of its own, such as "Unit"."""
        one, other = (self._names.get(line.cells.index(cell), _BLANK) for cell in (left, right))
        return _is_figure(figure.text) and (one is other or not (one.text and other.text))


def _close(lines: list[_Line], column: int) -> None:
    for line in lines:
        left, right = line.cells[column - 1], line.cells.pop(column)
        if left.text and right.text and left is not right:  # Only in lines that had no say.
            is_sign = left.text in _CURRENCIES or right.text in _ENDINGS
            right = _Cell(("" if is_sign else "; ").join([left.text, right.text]), right.element)
        if right.text:
            line.cells[column - 1] = right


def _are_one_column(lines: list[_Line], header_count: int, column: int) -> bool:
    pairs = [(line.cells[column - 1], line.cells[column]) for line in lines]
    if any(left.text and right.text and left is not right for left, right in pairs):
        return False
    named = [(left, right) for left, right in pairs[:header_count] if left.text or right.text]
    if named and all(left is right for left, right in named):
        return True
    return all(left is right or not right.text for left, right in pairs) or not any(
        left.text for left, _ in pairs
    )


def _is_later_header(line: _Line) -> bool:
    """Some tables start again with other years or other names."""
    if len(line.filled) < 2 or _has_figures(line) or line.element.getparent().tag == "tfoot":
        return False
    has_only_periods = not line.cells[0].text and all(_PERIOD.fullmatch(cell.text) for cell in line.filled)
    return has_only_periods or _is_marked_header(line)


def _names_group(line: _Line) -> bool:
    """As against a note, or a row whose figures are missing."""
    cell = line.cells[0]
    if len(cell.text) > 120 or line.element.getparent().tag == "tfoot":
        return False
    if _span(cell.element, "colspan") > 1 or len(line.element) == 1 or cell.text.endswith(":"):
        return True
    is_row_name = cell.element.tag == "th" and cell.element.get("scope") == "row"
    return not is_row_name and (_is_bold(cell) or bool(_PERIOD.fullmatch(cell.text)))


class _Groups:
    """The labels under which the next row stands. Labels that look alike are of one level."""

    def __init__(self) -> None:
        self._open: list[tuple[object, str]] = []  # The look and the text of each, outermost first.
        self._has_rows = False
        self._section: object = None

    @property
    def names(self) -> list[str]:
        return [name for _, name in self._open]

    def enter(self, line: _Line) -> None:
        section = identity_of(line.element.getparent())
        if self._has_rows and section != self._section:
            self._open = []
        self._section = section

    def open(self, line: _Line) -> None:
        cell = line.cells[0]
        is_period = bool(_PERIOD.fullmatch(cell.text))
        look = (
            cell.element.tag,
            cell.element.get("class"),
            _is_bold(cell),
            cell.text.endswith(":"),
            is_period,
        )
        looks = [each for each, _ in self._open]
        if self._has_rows:
            del self._open[looks.index(look) if look in looks else -1 :]
        self._open.append((look, cell.text))
        self._has_rows = False

    def passed(self, line: _Line) -> None:
        self._has_rows = True
        if self._open and _SUM.match(line.cells[0].text) and not _PERIOD.fullmatch(self._open[-1][1]):
            self._open.pop()


def _names(lines: list[_Line]) -> list[str]:
    """Each column's name, from all the lines of a header."""
    columns = zip_longest(*([cell.text for cell in line.cells] for line in lines), fillvalue="")
    return [shorten(" ".join(dict.fromkeys(filter(None, column))), 150) for column in columns]


def _texts(line: _Line) -> list[str]:
    """A merged cell stands in each of its places. A long one is not repeated along the row."""
    texts = []
    for column, cell in enumerate(line.cells):
        is_repeat = column > 0 and cell is line.cells[column - 1]
        is_from_above = cell.text and cell.element.getparent() is not line.element
        if is_repeat and len(cell.text) >= 60:
            texts.append("")
        else:
            texts.append(shorten(cell.text, 200) if is_from_above else cell.text)
    return texts
