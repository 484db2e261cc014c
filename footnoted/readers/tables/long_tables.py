"""What code finds over all the rows of a table that is too long for a model to be shown whole.

The findings join the document's sentences, so that they are picked, cited and audited like any other.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from footnoted.evidence.records import Finding, Sentence
from footnoted.language.sentences import MAX_SENTENCE
from footnoted.language.text import counted, shorten
from footnoted.readers.characters import clean
from footnoted.readers.document import Row, Table
from footnoted.readers.tables.cells import Numbers, decimal_marks, is_just_a_total, names_a_total, numbers_in

LONG = 40  # Rows.
MOST_COLUMNS = 200
MOST_TIES = 3
ROW_CHARACTERS = 160

_MAY_BE_NAME = re.compile("max|min|all|summa", re.I)

LEAST_ODDS = 1_000  # Against chance.
ROUNDED_FROM = 100  # A sum of so many units of its last digit may be off by two, since cells are rounded.


@dataclass
class _Table:
    header: list[str]
    rows: list[list[str]]


class _Found(NamedTuple):
    kind: Finding
    text: str
    column: str = ""
    extreme: str = ""
    row: int | None = None  # The first that holds the extreme.


class LongTable:
    """Its findings are worked out before its rows become sentences, which spares memory."""

    def __init__(self, rows: list[Row], names: list[str]) -> None:
        self._rows = rows
        self._found, self.size = _findings(_Table(names, [row.cells for row in rows]))
        self._named = {id(rows[found.row]) for found in self._found if found.row is not None}
        self._models: dict[int, Sentence] = {}  # By row, its first sentence.
        self._ends: list[Sentence] = []

    def note(self, row: Row, sentence: Sentence) -> None:
        self._ends[1:] = [sentence] if self._ends else [sentence, sentence]
        if id(row) in self._named:
            self._models[id(row)] = sentence

    def findings(self, lead_in: str, position: int) -> Iterator[Sentence]:
        """`position` is that of the first among the document's sentences."""
        for at, found in enumerate(self._found if self._ends else (), position):
            first, last = self._ends
            whole = replace(first, place=_span(first.place, last.place), lead_in=lead_in)
            # A finding is cited by the row that it names. A garbled row is not brought back in one.
            if model := whole if found.row is None else self._models.get(id(self._rows[found.row])):
                yield replace(
                    model,
                    text=f"[Found by code in all {self.size:,} rows] {found.text}",
                    paragraph=-at,  # That of no other sentence.
                    finding=found.kind,
                    column=found.column,
                    extreme=found.extreme,
                    holder="" if model is whole else model.text.partition("|")[0].strip(),
                )


def long_table(table: Table, names: list[str]) -> LongTable | None:
    rows = [row for row in table.rows if row.kind == "data" and any(map(str.isalnum, "".join(row.cells)))]
    return LongTable(rows, names) if len(rows) > LONG else None


def _span(first: str, last: str) -> str:
    """From "Row 2" and "Row 90" comes "Row 2 to 90"."""
    return first if first == last else f"{first} to {last.rpartition(' ')[2]}"


def _findings(table: _Table) -> tuple[list[_Found], int]:
    """With the number of rows that they cover."""
    width = max(map(len, table.rows))
    marks = decimal_marks(clean(cell) for row in table.rows[:1000] for cell in row)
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
        cell = clean(table.rows[holders[0]][at])
        is_outermost = abs(extreme) == max(map(abs, extremes.values()))
        if is_outermost and any(row in unplaced for row in holders):
            reason = "the table has subtotals, and not all of them can be told from its other rows"
            yield _Found("no order", f"No {kind} {name} can be given: {reason}.", name)
        else:
            text = _with_rows(f"{kind.title()} {subject}: {cell}", table, holders)
            yield _Found(kind, text, name, cell, holders[0])


def _column(table: _Table, at: int) -> list[str]:
    return [clean(cells[at]) if at < len(cells) else "" for cells in table.rows]


def _with_rows(opening: str, table: _Table, holders: Sequence[int]) -> str:
    rows = [
        shorten(clean(" | ".join(table.rows[row]).rstrip("| ")), ROW_CHARACTERS)
        for row in holders[:MOST_TIES]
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
    rows = enumerate([cell for cell in row[:3] if cell] for row in table.rows)
    labels = {row: cells for row, cells in rows if any(map(names_a_total, cells))}
    named, likely = {row for row, cells in labels.items() if is_just_a_total(cells[0])}, set(labels)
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


# Rows that add up the rows beside them, told by arithmetic alone: "North district" has no label to go by.
# Any long column has a few such sums by chance. So each is weighed by how unlikely it is, which grows with
# its digits, and each stretch of rows that belongs to no sum counts against them all.


class Group(NamedTuple):
    total: int
    terms: Sequence[int]


class _Choice(NamedTuple):
    """Some groups, as a chain from the last one back to the first."""

    weight: float
    span: range = range(0)  # The terms, and then their total.
    earlier: "_Choice | None" = None


def groups_in(column: Mapping[int, Decimal]) -> list[Group]:
    """The totals of a column by row, at every level, whether they stand above their terms or below."""
    ratios = {value: value.as_integer_ratio() for value in set(column.values())}
    scale = math.lcm(*(denominator for _, denominator in ratios.values()))
    whole = {value: numerator * scale // denominator for value, (numerator, denominator) in ratios.items()}
    rows = [row for row, value in column.items() if value]
    groups: list[Group] = []
    while len(rows) > 2:
        values = [whole[column[row]] for row in rows]
        below, above = _likeliest(values), _likeliest(values[::-1])
        choice, order = (below, rows) if below.weight >= above.weight else (above, rows[::-1])
        if choice.weight < math.log(LEAST_ODDS):
            break
        while choice.earlier:
            groups.append(Group(order[choice.span[-1]], order[choice.span.start : choice.span[-1]]))
            choice = choice.earlier
        # Without these totals, one of the next level is the plain sum of the rows beside it.
        totals = {group.total for group in groups}
        rows = [row for row in rows if row not in totals]
    return groups


def _likeliest(values: Sequence[int]) -> _Choice:
    """The groups, each closed by its total, that together are least likely to be chance."""
    gap = math.log(len(values))
    best = _Choice(0.0)
    leaders = [best]  # By position, the best choice among the rows before it.
    ending = {0: best}  # By position, the best choice whose last total stands just before it.

    def up_to(position: int) -> _Choice:
        apart = leaders[position]._replace(weight=leaders[position].weight - gap)
        return max(ending.get(position, apart), apart, key=lambda choice: choice.weight)

    for at, sums in enumerate(_sums(values)):
        for start, weight in sums:
            earlier = up_to(start)
            if at + 1 not in ending or earlier.weight + weight > ending[at + 1].weight:
                ending[at + 1] = _Choice(earlier.weight + weight, range(start, at + 1), earlier)
                best = max(best, ending[at + 1], key=lambda choice: choice.weight)
        leaders.append(best)
    return up_to(len(values))


def _sums(values: Sequence[int]) -> Iterator[list[tuple[int, float]]]:
    """For each value, where the runs start that add up to it, and the logarithm of the odds against that."""
    starts: dict[int, int] = {}  # By the sum of all values before a position.
    running, counts = 0, Counter(values)
    for at, value in enumerate(values):
        size, found = abs(value), []
        if at and value == values[at - 1]:  # A group of one proves nothing, but may stand among others.
            found.append((at - 1, 0.0))
        elif at > 1 and abs(values[at - 1]) < size > abs(values[at - 2]):
            for error in (0,) if size < ROUNDED_FROM else (0, 1, -1, 2, -2):
                start = starts.get(running - value + error, at)
                if at - start > max(1, abs(error)) and size > max(map(abs, values[start:at])):
                    found.append(
                        (start, _weight(value, values[start:at], error, len(values) / counts[value]))
                    )
        yield found
        starts[running] = at
        running += value


def _weight(total: int, terms: Sequence[int], error: int, rarity: float) -> float:
    """Round numbers add up to one another easily, and so do the few prices of a list that repeats them."""
    weight = math.log(abs(total) // math.gcd(total, *terms)) - math.log(1 + 4 * abs(error))
    return min(weight, (len(terms) - 1) * math.log(rarity))
