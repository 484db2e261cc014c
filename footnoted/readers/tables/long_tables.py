"""What code finds over all the rows of a table that is too long for a model to be shown whole.

The findings join the document's sentences, so that they are picked, cited and audited like any other.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from footnoted.evidence.records import Finding, Sentence
from footnoted.language.sentences import MAX_SENTENCE
from footnoted.readers.tables.cells import NO_HEADER
from footnoted.readers.tables.numbers import Numbers, decimal_marks, numbers_in
from footnoted.readers.tables.subtotals import groups_in
from footnoted.text import counted, one_line, shorten

LONG = 40  # Rows.
MOST_COLUMNS = 200
MOST_TIES = 3
ROW_CHARACTERS = 160
PAGE_FURNITURE = 8  # Sentences between the last row of one page and the first of the next.

_TOTAL = (
    r"(?:grand |sub-? ?)?totals?|sum|average|avg|mean|median|min(?:imum)?|max(?:imum)?|overall|all"
    r"|(?:gesamt|zwischen)?summe|(?:ins)?gesamt|(?:sous-)?total(?:e|es| général)?|totaal|summa|razem"
    r"|итого|всего|合计|总计|小计|合計|総計|總計|小計|합계|المجموع|الإجمالي"
)
_IS_TOTAL = re.compile(rf"\W*(?:{_TOTAL})\W*(?:\(.*\))?", re.I)
_MAY_BE_TOTAL = re.compile(rf"\W*(?:{_TOTAL})\b|.*\b(?:sub)?total\W*$", re.I)
_MAY_BE_NAME = re.compile("max|min|all|summa", re.I)


@dataclass
class _Table:
    header: list[str]
    caption: str
    rows: list[str] = field(default_factory=list)  # Cells with tabs between, which takes least memory.
    spans: list[range] = field(default_factory=list)  # Each row's sentences. A garbled row has none.

    def narrow_caption(self, caption: str) -> None:
        """Keep what all rows share, so that no finding on the whole table is put under one group's name."""
        if caption != self.caption:
            parts = caption.split(" — ")
            self.caption = " — ".join(part for part in self.caption.split(" — ") if part in parts)


class _Found(NamedTuple):
    kind: Finding
    text: str
    column: str = ""
    extreme: str = ""
    row: int | None = None  # The first that holds the extreme.


class Tables:
    """A document's tables, gathered row by row as any reader takes them down."""

    def __init__(self) -> None:
        self._tables: list[_Table] = []
        self.has_ended = False

    def add(
        self, cells: list[str], caption: str, header: list[str], taken: list[Sentence], first: int
    ) -> None:
        """The row was just taken down, as the sentences from `first` on."""
        if header == [NO_HEADER]:
            header, caption = [], f"{caption} {NO_HEADER}"
        if not header and NO_HEADER not in caption:  # A header row itself, or the fields of one record.
            return
        if not any(map(str.isalnum, "".join(cells))):  # A rule, or a row of dashes.
            return
        if self.has_ended or not (self._tables and _goes_on(self._tables[-1], header, taken, first)):
            self.has_ended = False
            if self._tables and len(self._tables[-1].rows) <= LONG:
                self._tables.pop()
            self._tables.append(_Table(header, caption))
        self._tables[-1].narrow_caption(caption)
        self._tables[-1].rows.append("\t".join(cells))
        self._tables[-1].spans.append(range(first, len(taken)))

    def with_findings(self, sentences: list[Sentence]) -> list[Sentence]:
        """The sentences with each long table's rows marked, and its findings after them."""
        result: list[Sentence] = []
        done = 0
        for table in self._tables:
            positions = [at for span in table.spans for at in span]
            if len(table.rows) <= LONG or not positions:
                continue
            findings, size = _findings(table)
            number = sentences[positions[0]].paragraph + 1
            for at in positions:
                sentences[at] = replace(sentences[at], table=number, table_rows=size)
            result += sentences[done : positions[-1] + 1]
            done = positions[-1] + 1
            first, last = sentences[positions[0]], sentences[positions[-1]]
            whole = replace(first, place=_span(first.place, last.place), lead_in=_lead_in(table))
            for found in findings:
                # A finding is cited by the row that it names.
                span = table.spans[found.row] if found.row is not None else None
                model = sentences[span[0]] if span else whole
                finding = replace(
                    model,
                    text=f"[Found by code in all {size:,} rows] {found.text}",
                    paragraph=-len(result),  # That of no other sentence.
                    finding=found.kind,
                    column=found.column,
                    extreme=found.extreme,
                    holder=model.text.partition("|")[0].strip() if span else "",
                )
                if span or found.row is None:  # A garbled row is not brought back in a finding.
                    result.append(finding)
        return result + sentences[done:]


def names_a_total(label: str) -> bool:
    return bool(_MAY_BE_TOTAL.match(label))


def _goes_on(table: _Table, header: list[str], taken: list[Sentence], first: int) -> bool:
    """The same header makes the same table, across the names of its groups and the ends of its pages."""
    end = table.spans[-1].stop
    if header != table.header or first == end or not 0 < end < first < len(taken):
        return header == table.header
    before, now = taken[end - 1], taken[first]
    is_next_page = before.page is not None and now.page == before.page + 1 and first - end <= PAGE_FURNITURE
    has_own_header = any(" | " in sentence.text for sentence in taken[end:first])
    return is_next_page or (before.heading == now.heading and first - end <= 3 and not has_own_header)


def _span(first: str, last: str) -> str:
    """From "Row 2" and "Row 90" comes "Row 2 to 90"."""
    return first if first == last else f"{first} to {last.rpartition(' ')[2]}"


def _lead_in(table: _Table) -> str:
    return shorten(" — ".join(filter(None, [table.caption, " | ".join(table.header)])), MAX_SENTENCE)


def _findings(table: _Table) -> tuple[list[_Found], int]:
    """With the number of rows that they cover."""
    width = max(row.count("\t") for row in table.rows) + 1
    marks = decimal_marks(cell for row in table.rows[:1000] for cell in row.split("\t"))
    candidates = ((at, numbers_in(_column(table, at), marks)) for at in range(min(width, MOST_COLUMNS)))
    columns = {at: numbers for at, numbers in candidates if numbers}
    totals, unplaced = _total_rows(table, columns)
    rows = [row for row in range(len(table.rows)) if row not in totals]

    aside = f", apart from {counted(len(totals), 'row')} of totals" if totals else ""
    size = f"The table has {counted(len(rows), 'row')} and {counted(width, 'column')}{aside}."
    found = [_Found("size", size)]
    for at, numbers in columns.items():
        found += _about_column(table, at, numbers, rows, unplaced)
    return found, len(rows)


def _about_column(
    table: _Table, at: int, numbers: Numbers, rows: Sequence[int], unplaced: Collection[int]
) -> Iterator[_Found]:
    name = shorten("".join(table.header[at : at + 1]), 80) or f"column {at + 1}"
    values = {row: value for row in rows if (value := numbers.values[row]) is not None}
    if numbers.obstacle:
        yield _Found("no order", f"No highest or lowest {name} can be given: {numbers.obstacle}.", name)
    if numbers.obstacle or not values:
        return
    missing = len(rows) - len(values)
    remarks = [
        f"{counted(missing, 'row')} without a plain number left out" if missing else "",
        numbers.assumption,
    ]
    subject = name + "".join(f" ({remark})" for remark in remarks if remark)
    extremes: dict[Finding, Decimal] = {"highest": max(values.values()), "lowest": min(values.values())}
    for kind, extreme in extremes.items():
        holders = [row for row, value in values.items() if value == extreme]
        cell = table.rows[holders[0]].split("\t")[at]
        is_outermost = abs(extreme) == max(map(abs, extremes.values()))
        if is_outermost and any(row in unplaced for row in holders):
            reason = "the table has subtotals, and not all of them can be told from its other rows"
            yield _Found("no order", f"No {kind} {name} can be given: {reason}.", name)
        else:
            text = _with_rows(f"{kind.title()} {subject}: {cell}", table, holders)
            yield _Found(kind, text, name, cell, holders[0])


def _column(table: _Table, at: int) -> list[str]:
    rows = (row.split("\t", at + 1) for row in table.rows)
    return [cells[at] if at < len(cells) else "" for cells in rows]


def _with_rows(opening: str, table: _Table, holders: Sequence[int]) -> str:
    rows = [
        shorten(one_line(table.rows[row].replace("\t", " | ")), ROW_CHARACTERS) for row in holders[:MOST_TIES]
    ]
    if len(holders) == 1:
        return f"{opening}, in the row: {rows[0]}"
    whole = f"{opening}, shared by {len(holders):,} rows: {' ; '.join(rows)}"
    if len(holders) <= MOST_TIES and len(whole) <= MAX_SENTENCE - 40:
        return whole
    return f"{opening}, shared by {len(holders):,} rows, of which the first is: {rows[0]}"


def _total_rows(table: _Table, columns: dict[int, Numbers]) -> tuple[set[int], set[int]]:
    """Told by their label or their arithmetic. "Total Wine" needs both, since it may be a shop.

    With them come the rows outside every group of a table that is mostly groups. These may be totals too.
    """
    last = len(table.rows) - 1
    rows = enumerate([cell for cell in row.split("\t", 3)[:3] if cell] for row in table.rows)
    labels = {row: cells for row, cells in rows if any(map(names_a_total, cells))}
    named, likely = {row for row, cells in labels.items() if _IS_TOTAL.fullmatch(cells[0])}, set(labels)
    # One "Total" or "Max" in the thick of a table may be a company or a person.
    repeated = {row for row in named if not _MAY_BE_NAME.fullmatch(labels[row][0])}
    totals = repeated if len(repeated) > 1 else repeated & {0}
    closing = list(takewhile(named.__contains__, range(last, 0, -1)))
    totals.update(closing if repeated.intersection(closing) else ())

    grouped: set[int] = set()
    for numbers in columns.values():
        column = {row: value for row, value in enumerate(numbers.values) if value and row not in totals}
        for group in groups_in(column):
            totals.add(group.total)
            grouped.update(range(min(group.total, *group.terms), max(group.total, *group.terms) + 1))
        totals |= _roughly_totals([value or Decimal() for value in numbers.values], totals, likely)
    return totals, set(range(last + 1)) - grouped if len(grouped) > last / 2 else set()


def _roughly_totals(values: Sequence[Decimal], known: set[int], labelled: set[int]) -> set[int]:
    """The labelled rows that sum up those above them, and a row anywhere that sums up all the others."""
    totals = set()
    terms: dict[int, Decimal] = {}
    whole = since_last = Decimal()
    for row, value in enumerate(values):
        is_candidate = row in labelled and len(terms) > 1
        if row in known or (is_candidate and any(_agree(value, one, True) for one in (since_last, whole))):
            totals.add(row)
            since_last = Decimal()
        elif value:
            terms[row], whole, since_last = value, whole + value, since_last + value
    if len(terms) > LONG / 2:
        largest = max(terms, key=lambda row: abs(terms[row]))
        for row in {0, largest, len(values) - 1} & terms.keys():
            if _agree(terms[row], whole - terms[row], row in labelled):
                totals.add(row)
    return totals


def _agree(stated: Decimal, total: Decimal, is_labelled: bool) -> bool:
    """Displayed cells are rounded, so their sum may be a little off."""
    return bool(stated) and abs(stated - total) * (100 if is_labelled else 10_000) <= abs(total)
