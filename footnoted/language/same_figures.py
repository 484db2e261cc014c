"""Whether a figure is one that a passage states, in any spelling, scale or honest rounding."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from footnoted.language.dates import Date, split_dates
from footnoted.language.figures import Figure, figures_in, plain
from footnoted.language.languages import may_be_english
from footnoted.language.scales import Header, gives_scale, read_header, sums_of_money
from footnoted.language.sentences import ends_sentence, is_row
from footnoted.language.words import STOP_WORDS

USUAL_SCALES = (3, 6, 9)
LONGEST_PERIOD = 5  # In years. A longer range, such as a life, does not speak of each year in it.

FALLING = re.compile(
    r"\b(?:f[ae]ll|drop|declin|decreas|shr[aiu]nk|contract|los[ste]|down|lower|less|reduc|cut|negative|below"
    r"|deficit|minus|fewer|short|smaller|cheaper|outflow)|\(\W?[\d.,]+ ?%?\)",
    re.I,
)
_BARE = re.compile(r"[-$€£¥₹\d., ]+")
_SPACED = re.compile(r"\d+(?: [1-9]\d\d)+")
_PERIOD = re.compile(
    r"(?<![\d.,$€£])(?:(1\d{3}|20\d\d)(?: ?[-–—] ?| to | through | until )|between (?:FY ?)?(\d{4}) and )"
    r"(?:FY ?)?(\d{4}|(?<=[-–—])\d\d)(?![-.,]?\d)",
    re.I,
)

Match = Literal["stated", "unit missing", "scale missing"]


@dataclass(frozen=True)
class Stated:
    """A figure of the evidence, with the header that it stands under."""

    figure: Figure
    header: Header
    in_table: bool

    @property
    def powers(self) -> tuple[int, ...]:
        """The scales that its header may give it."""
        return self.header.powers if is_bare(self.figure) else ()

    @property
    def lacks_scale(self) -> bool:
        """Tables often leave their scale to a line that we may not have. Prose does not."""
        return self.in_table and is_bare(self.figure) and not self.header.powers


@lru_cache(maxsize=1024)
def read_passage(text: str) -> tuple[tuple[Date, ...], tuple[Stated, ...]]:
    """The dates and figures of one fact's evidence. A header holds for that fact alone."""
    header, english = read_header(text), may_be_english(text)
    dates: list[Date] = []
    stated: list[Stated] = []
    years: set[int] = set()
    lines = plain(text).splitlines()
    # Where a scale is for the money in sentences, it leaves their counts and prices as they are.
    is_for_money = header.powers and any(sums_of_money(line) for line in lines if ends_sentence(line))
    for line in lines:
        found, rest = split_dates(line)
        dates += found
        figures = figures_in(rest, english)
        figures += [part for figure in figures for part in _parts(figure)]
        years.update(_years_within(rest))
        scaled = sums_of_money(line) if is_for_money and not (is_row(line) or gives_scale(line)) else None
        for figure in figures:
            is_exempt = scaled is not None and figure.text not in scaled
            stated.append(Stated(figure, Header() if is_exempt else header, is_row(line)))
    years.update(year for date in dates for year, _, _ in date.readings if year)
    for year in sorted(years):
        stated.append(Stated(Figure(str(year), (Decimal(year),), kind="year"), Header(), False))
    return tuple(dates), tuple(stated)


def _parts(figure: Figure) -> list[Figure]:
    """One space parts thousands, but also a PDF's columns, and a count from a model: 30 737 jets."""
    parts = figure.text.split() if _SPACED.fullmatch(figure.text) else []
    return [Figure(part, (Decimal(part),)) for part in parts]


def _years_within(text: str) -> Iterator[int]:
    """2021 is one of the years of 2020-2022."""
    for period in _PERIOD.finditer(text):
        first = period[1] or period[2]
        last = int(first[: 4 - len(period[3])] + period[3])
        if last - int(first) <= LONGEST_PERIOD:
            yield from range(int(first) + 1, last)


def is_bare(figure: Figure) -> bool:
    return not figure.power and bool(_BARE.fullmatch(figure.text))


def under(header: Header, figure: Figure) -> Figure:
    """A claim's figure as its own row or column names it: 4,200 under "Sales ($M)"."""
    if not is_bare(figure) or figure.kind != "amount":
        return figure
    unit = figure.unit or next(iter(header.units), "")
    return replace(_scaled(figure, header.powers[0]) if header.powers else figure, unit=unit)


def find(figure: Figure, evidence: Sequence[Stated]) -> Iterator[tuple[Match, Stated]]:
    """The evidence's figures that it may be, whatever their sign, the surest first."""
    unitless = replace(figure, unit="")
    for stated in evidence:
        if any(_same(figure, reading) for reading in _readings(stated)):
            yield "stated", stated
    parts = [next((one for one in evidence if _same(part, one.figure)), None) for part in _parts(figure)]
    if parts and parts[0] and all(parts):
        yield "stated", parts[0]
    for stated in evidence:
        if _may_have_unit(stated, figure.unit) and any(_same(unitless, one) for one in _readings(stated)):
            yield "unit missing", stated
    for stated in evidence:
        if stated.lacks_scale and figure.power and stated.figure.unit in ("", figure.unit):
            guesses = (replace(_scaled(stated.figure, power), unit="") for power in USUAL_SCALES)
            if any(_same(unitless, guess) for guess in guesses):
                yield "scale missing", stated


def rounds_to(value: Decimal, figure: Figure) -> bool:
    """Whether the figure is `value` rounded to the digits shown, or as its "about" or "over" allows."""
    said = figure.values[0]
    if abs(value - said) <= _last_place(said) / 2:
        return True
    step = _last_place(said.normalize())
    if figure.hedge == "about":
        return abs(value - said) <= min(step / 2, said * Decimal("0.15"))
    beyond = value - said if figure.hedge == "over" else said - value
    return bool(figure.hedge) and 0 <= beyond < min(step, said / 2)


def _last_place(value: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(value.as_tuple().exponent))


def _scaled(figure: Figure, power: int) -> Figure:
    return replace(figure, values=tuple(value.scaleb(power) for value in figure.values), power=power)


def _readings(stated: Stated) -> Iterator[Figure]:
    figure = stated.figure
    units = stated.header.units if is_bare(figure) and not figure.unit else ()
    for reading in (figure, *(_scaled(figure, power) for power in stated.powers)):
        yield reading
        yield from (replace(reading, unit=unit) for unit in units)


def _may_have_unit(stated: Stated, unit: str) -> bool:
    """A bare 40 may be dollars, but "40 seats" is not."""
    figure = stated.figure
    if not unit or figure.unit or figure.kind != "amount":
        return False
    return stated.in_table or (unit not in ("%", "points") and figure.noun in ("", *STOP_WORDS))


def _same(figure: Figure, other: Figure) -> bool:
    if other.kind in ("year", "decade"):
        if figure.kind == "decade":
            return figure.value <= other.value < figure.value + (100 if figure.value % 100 == 0 else 10)
        if figure.noun in ("century", "centuries") and other.value // 100 + 1 == figure.value:
            return True
    if figure.unit != other.unit and (figure.unit or other.unit in ("%", "points")):
        return False
    if any(value in other.values for value in figure.values):
        return True
    # "$383.3 billion" says by its form that it is rounded, as "about 1,200" does in words.
    shows_rounding = figure.hedge or (
        figure.power and (len(figure.values[0].as_tuple().digits) > 1 or "0." in figure.text)
    )
    if not shows_rounding or "year" in (figure.kind, other.kind):
        return False
    return any(rounds_to(value, figure) for value in other.values)
