"""A column of cells as numbers that can be compared. One cell cannot tell what 1,234 is; its table can."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_CURRENCY = r"[A-Z]{0,3}[$€£¥₹₩₽₺₪₫฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|Rs\.?|kr\.?|Fr\."
_CELL = re.compile(
    rf"(?P<before>[(+−–-]? ?(?:(?P<currency>{_CURRENCY}) ?)?[(+−–-]? ?)"
    r"(?P<digits>\d(?:[\d.,'’ ]{0,40}\d)?|[.,]\d{1,30})(?:[eE](?P<power>[+-]?\d\d?))?"
    r"(?P<after>\)? ?(?P<unit>[^\d\s()*†‡\[+-][^\d\s()*†‡\[]{0,11})?\)?-?)(?: ?(?:[*†‡]+|\[\w{1,3}\]))?"
)
_PLAIN_DECIMAL = re.compile(r"\d{1,15}\.(?:\d\d?|\d{4,20})")  # Three decimals might be thousands.
_FOOTNOTE_MARK = re.compile("(?<=[%)])[⁰¹²³⁴⁵⁶⁷⁸⁹]+$")
# By decimal mark. India groups by twos above the thousands.
_DIGITS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,'’ ]\d{2,3})*[,'’ ]\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,\d+)?"),
}
_PLAIN = {".": str.maketrans("", "", ",'’ "), ",": str.maketrans(",", ".", ".'’ ")}


class _Written(NamedTuple):
    digits: str
    power: str
    is_negative: bool
    unit: str
    marks: tuple[str, ...]  # The decimal marks under which the digits are well formed.


@dataclass(frozen=True)
class Numbers:
    values: list[Decimal | None]  # One for each cell.
    obstacle: str = ""  # Why the values cannot be compared.
    assumption: str = ""


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell leaves no doubt about."""
    return {one.marks[0] for cell in cells if (one := _written(cell)) and len(one.marks) == 1}


def numbers_in(cells: Sequence[str], table_marks: set[str]) -> Numbers | None:
    """Nothing if it is no column of numbers. `table_marks` decide where the column's own cells do not."""
    sample = [cell for cell in cells[:: len(cells) // 500 + 1] if any(map(str.isalnum, cell))]
    if len(sample) > 20 and not any(map(_written, sample)):
        return None
    written = [_written(cell) for cell in cells]
    found = [one for one in written if one]
    # Words such as "n/a" or "pending" may be many, but they repeat.
    words = {cell for cell, one in zip(cells, written, strict=True) if not one}
    if len(found) < 2 or len(words) > len(found):
        return None

    units = Counter(one.unit for one in found)
    if len(units) == 2 and "" in units and any(re.fullmatch(_CURRENCY, unit) for unit in units):
        del units[""]  # Accounts print the currency in a few rows only.
    own_marks = {one.marks[0] for one in found if len(one.marks) == 1}
    obstacle = assumption = ""
    if len(units) > 1:
        obstacle = "its cells are in different units"
    elif len(own_marks) > 1:
        obstacle = "its cells mix decimal points and decimal commas"

    marks = own_marks or table_marks
    if len(marks) == 1:
        (mark,) = marks
    else:
        # Every mark here has three digits after it. Decimals would stand in all cells, or vary in length.
        separators = {next((sign for sign in ".," if sign in one.digits), "") for one in found}
        mark = "," if separators == {".", ""} else "."
        if separators >= {".", ","}:
            obstacle = obstacle or "its cells mix decimal points and decimal commas"
        elif mark == "," or separators == {","}:
            assumption = f"taking the {'point' if mark == ',' else 'comma'} to separate thousands"
    values = [_value(one, mark) if one else None for one in written]
    return Numbers(values, obstacle, assumption)


@lru_cache(maxsize=16_384)
def _written(cell: str) -> _Written | None:
    if cell.isdecimal() and len(cell) < 30:
        return _Written(cell, "", False, "", (".", ","))
    if _PLAIN_DECIMAL.fullmatch(cell):
        return _Written(cell, "", False, "", (".",))
    found = _CELL.fullmatch(_FOOTNOTE_MARK.sub("", cell))
    if not found:
        return None
    around = found["before"] + found["after"]
    marks = tuple(mark for mark, form in _DIGITS.items() if form.fullmatch(found["digits"]))
    if not marks or ("(" in around) != (")" in around):
        return None
    is_negative = any(sign in found["before"] for sign in "(-−–") or around.endswith("-")
    unit = (found["currency"] or "") + (found["unit"] or "").removesuffix("-")
    return _Written(found["digits"], found["power"] or "", is_negative, unit, marks)


@lru_cache(maxsize=16_384)  # Cells that repeat share one number, which saves memory too.
def _value(written: _Written, mark: str) -> Decimal:
    if written.digits.isdecimal() and not (written.is_negative or written.power):
        return Decimal(written.digits)
    digits = written.digits.translate(_PLAIN[mark if mark in written.marks else written.marks[0]])
    return Decimal(f"{'-' if written.is_negative else ''}{digits}E{written.power or 0}")
