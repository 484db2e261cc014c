"""Which cells are numbers. One that would show or mean anything else as a number stays text."""

import re
from typing import NamedTuple

MOST_DIGITS = 15  # What a spreadsheet keeps.

_NUMBER = re.compile(
    r"(?P<sign>[-−]?)(?P<currency>[$€£¥₹]?)"
    r"(?P<whole>0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?P<decimals>\.\d+)?"
    r"(?P<unit> ?[^\d\s\"\\.,+-][^\s\"\\]*)?",
    re.ASCII,
)


class Number(NamedTuple):
    value: int | float  # As it is written: 12 for 12%.
    format: str  # The spreadsheet format that shows it as it was written.
    is_percentage: bool


def number_in(text: str, column: str) -> Number | None:
    """A unit other than % must be the column's own, or 2 GW would sort below 50 MW."""
    if not (found := _NUMBER.fullmatch(text)):
        return None
    sign, currency, whole, decimals, unit = found.groups("")
    digits = whole.replace(",", "") + decimals
    is_percentage = unit.strip() == "%"
    is_own_unit = re.search(rf"(?<!\w){re.escape(unit.strip())}(?!\w)", column)
    if len(digits.replace(".", "")) > MOST_DIGITS or (unit and not (is_percentage or is_own_unit)):
        return None
    size = float(digits) if decimals else int(digits)
    shape = ("#,##0" if "," in whole else "0") + re.sub(r"\d", "0", decimals)
    after = unit if is_percentage or not unit else f'"{unit}"'
    before = f'"{currency}"' if currency else ""
    return Number(-size if sign else size, before + shape + after, is_percentage)
