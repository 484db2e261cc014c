"""Rows that add up the rows beside them, told by arithmetic alone: "North district" has no label to go by.

Any long column has a few such sums by chance. So each is weighed by how unlikely it is, which grows with its
digits, and each stretch of rows that belongs to no sum counts against them all.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

LEAST_ODDS = 1_000  # Against chance.
ROUNDED_FROM = 100  # A sum of so many units of its last digit may be off by two, since cells are rounded.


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
