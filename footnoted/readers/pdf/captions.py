"""What a printed table's rows carry: its title, scale and column names, also from the page before."""

import re
from dataclasses import dataclass, field

from footnoted.language.scales import NEW_PART
from footnoted.language.text import shorten
from footnoted.readers.document import Document, Row
from footnoted.readers.document import Table as WholeTable
from footnoted.readers.pdf.grid import Grid
from footnoted.readers.pdf.paragraphs import Spelling
from footnoted.readers.pdf.rows import Outline, rows_of
from footnoted.readers.pdf.shapes import Line
from footnoted.readers.pdf.tables import Table
from footnoted.readers.tables.cells import (
    CURRENCY,
    caption_from,
    is_amount,
    is_numbered_caption,
    is_period,
    kept_apart,
    states_scale,
)

MAX_NAME = 150

_BRACKETED = re.compile(r"\([^()]{1,120}\)")
_CONTINUED = re.compile(r"(?i)\b(?:continued|cont[’']?d|cont\.|fortsetzung|suite|continuación)")


@dataclass
class _Context:
    """What the rows of one table carry."""

    caption: str
    names: list[str]
    grid: Grid
    page: int
    table: WholeTable
    outline: Outline = field(default_factory=Outline)


class Tables:
    """Adds a document's tables in turn. It is told of the text between them."""

    def __init__(self, document: Document, spelling: Spelling) -> None:
        self._document = document
        self._spelling = spelling
        self._above: list[tuple[str, int]] = []  # The paragraphs since the last table, with their pages.
        self._last: _Context | None = None
        self._standing_scale = ""

    def note(self, text: str, page: int) -> None:
        """A scale under a title, with prose after it, holds for a whole part, as for a report's notes."""
        if NEW_PART.match(text):
            self._standing_scale = ""
        if len(text) > 200 and (scale := self._scale_above()):
            self._standing_scale = scale
        self._above.append((text, page))

    def add(self, table: Table) -> None:
        document = self._document
        context = self._last = self._context(table)
        self._above = []
        if table.header:
            document.add_row(context.table, Row(context.names, "header"))
        margin = context.grid.columns[0].left
        for row in rows_of(table.body, context.grid, table.sheet.dividers):
            cells = [self._spelling.joined(kept_apart(lines)) for lines in row.cells]
            if row.is_subheading and not row.is_blank:
                context.outline.open(shorten(cells[0], MAX_NAME), row.first, margin)
                document.add_row(context.table, Row(cells, "label"))
            else:
                groups = context.outline.over(cells[0], row.first, margin)
                document.add_row(context.table, Row(cells, groups=groups))

    def _context(self, table: Table) -> _Context:
        page, last = table.sheet.number, self._last
        # A scale that is centred over the columns holds for them all.
        scales = [line for line in table.header if len(line.cells) == 1 and _is_just_a_scale(line.text)]
        table.header = [line for line in table.header if line not in scales]
        grid = Grid(table.body or scales, table.header)
        names = self._names(table, grid)
        caption = caption_from(
            [text for text, _ in self._above if not text.isdigit() or is_period(text)]
            + [line.text for line in scales]
        )

        if last and self._may_go_on(table, last) and grid.fits(last.grid):
            if self._header_is_a_row(table, names, last):
                table.body, table.header, names = table.header + table.body, [], []
            if names in ([], last.names):
                self._go_on(last, table, grid)
                return last

        if last and (table.is_stacked or (not self._above and page <= last.page + 1)):
            caption = self._under(last, caption, names)
            names = _completed(names, last)
        has_money = any(sign in line.text for line in table.body for sign in CURRENCY)
        if self._standing_scale and has_money and not states_scale(" ".join([caption, *names])):
            caption = f"{caption} {self._standing_scale}".strip()
        return _Context(caption, names, grid, page, self._document.start_table(caption, names))

    def _go_on(self, last: _Context, table: Table, grid: Grid) -> None:
        last.page = table.sheet.number
        if len(grid.columns) == len(last.grid.columns):
            last.grid = grid
        if subheading := self._subheading_above(table, last):
            table.body.insert(0, subheading)

    def _names(self, table: Table, grid: Grid) -> list[str]:
        if not table.header:
            return []
        columns = grid.names(table.header, table.sheet.rules)
        return [self._spelling.joined(parts) for parts in columns]

    def _on(self, page: int) -> list[str]:
        return [text for text, its_page in self._above if its_page == page]

    def _may_go_on(self, table: Table, last: _Context) -> bool:
        """The last table ended its page and this one opens the next, but for a footer or a repeated title."""
        page = table.sheet.number
        if page != last.page + 1 or table.is_stacked or len(self._above) > 5:
            return False
        footer, title = self._on(last.page), self._on(page)
        if any(_CONTINUED.search(text) for text in title):
            return True
        if sum(map(len, footer)) > 150 or any(
            text.endswith(":") or is_numbered_caption(text) for text in footer
        ):
            return False
        return all(text in last.caption for text in title) or bool(self._subheading_above(table, last))

    def _subheading_above(self, table: Table, last: _Context) -> Line | None:
        """The one short line with which a page may open, above the rows that go on there."""
        lines = table.sheet.lines
        if (
            table.header
            or not table.body
            or len(lines) < 2
            or lines[1] is not table.body[0]
            or lines[0].text in last.caption
        ):
            return None
        text = lines[0].text
        is_title = (
            is_numbered_caption(text) or _CONTINUED.search(text) or lines[0].height > 1.1 * lines[1].height
        )
        return (
            lines[0]
            if lines[0].right < lines[1].cells[-1].left and text[-1] != "." and not is_title
            else None
        )

    def _header_is_a_row(self, table: Table, names: list[str], last: _Context) -> bool:
        """In a table of words, the first row on a new page looks like a header."""
        if len(table.header) != 1 or names == last.names or table.header[0].is_bold:
            return False
        has_amounts = any(is_amount(cell.text) for row in table.body for cell in row.cells[1:])
        return len(table.header[0].cells) == len(last.grid.columns) and not has_amounts

    def _under(self, last: _Context, title: str, names: list[str]) -> str:
        """The caption of a table that stands directly under another, whose scale it shares."""
        is_same_kind = (
            _without_digits(names[1:]) == _without_digits(last.names[1:]) and names[:1] == last.names[:1]
        )
        if not title and is_same_kind:
            return last.caption
        if states_scale(" ".join([title, *names])):
            return title
        scales = filter(states_scale, _BRACKETED.findall(" ".join([last.caption, *last.names[:1]])))
        return f"{title} {next(scales, '')}".strip()

    def _scale_above(self) -> str:
        """If the last few lines are a title and a scale: those two."""
        recent = self._above[-4:]
        for at in range(1, len(recent)):
            text, page = recent[at]
            scale = next(filter(states_scale, _BRACKETED.findall(text)), "")
            if scale and text.endswith(scale) and len(text) < 200:
                return f"[page {page}: {scale[1:-1]}]"
        return ""


def _is_just_a_scale(text: str) -> bool:
    return bool(_BRACKETED.fullmatch(text)) and states_scale(text)


def _without_digits(names: list[str]) -> list[str]:
    return [re.sub(r"\d", "", name) for name in names]


def _completed(names: list[str], last: _Context) -> list[str]:
    """A new date may head the lower half of a table, whose columns keep the names that they had."""
    new = set(filter(None, names[1:]))
    if len(new) != 1 or len(names) != len(last.names) or len(names) < 3 or not all(names[1:]):
        return names
    # What all the old names opened with was the upper half's date.
    words = [name.split(" ") for name in last.names[1:]]
    shared = 0
    while all(len(each) > shared + 1 and each[shared] == words[0][shared] for each in words):
        shared += 1
    label = new.pop()
    if is_period(label) and not is_period(" ".join(words[0][:shared])):
        shared = 0
    return [names[0] or last.names[0], *(" ".join([label, *each[shared:]]) for each in words)]
