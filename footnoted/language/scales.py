"""The scale and unit that a table's header or caption gives to its bare figures: "($ in millions)"."""

import re
from dataclasses import dataclass

from footnoted.language.dates import split_dates
from footnoted.language.figures import LONE_MARK, plain, power_of, unit_of

_BRACKETED = re.compile(r"\([^()\n]{1,120}\)")
_PHRASE = re.compile(
    r"(?:(?:dollars|euros|pounds|[$€£¥₹]) )?\b(?:in|en) (?:\W?(?:us\W?|u\.s\. )?\$ ?)?"
    r"(?:thousands?|millions?|billions?|percent|tausend|millionen|milliers|millones|mio|mrd)\b[^\d\n]{0,30}"
    r"|单位[:：][^\d\n]{1,10}",
    re.I,
)
_YEAR_OR_NOTE = re.compile(r"(?<!\d)(?:19|20)\d\d\b|\(\d\)|\b[QH][1-4]\b|\bFY ?\d\d\b", re.I)
_EXCEPTION = re.compile(r"\bexcept\b|\bper[ -]share\b|\bunless\b", re.I)


@dataclass(frozen=True)
class Header:
    powers: tuple[int, ...] = ()  # Of ten: 6 for millions.
    units: tuple[str, ...] = ()
    has_exceptions: bool = False  # "except per share amounts"


def read_header(text: str) -> Header:
    text = plain(text)
    places = [cell for line in text.splitlines() if " | " in line for cell in line.split(" | ")]
    places += [*_BRACKETED.findall(text), *_PHRASE.findall(text)]
    marks: set[str] = set()
    for place in places:
        # Beside a figure, "million" belongs to that figure alone.
        if not re.search(r"[1-9]", _YEAR_OR_NOTE.sub("", split_dates(place)[1])):
            found = LONE_MARK.findall(place.lower())
            marks.update(mark for mark in found if len(mark) > 1 or any(map(unit_of, found)))  # (m): metres
    powers = sorted({power_of(mark) for mark in marks} - {0})
    units = sorted({unit_of(mark) for mark in marks} - {""})
    return Header(tuple(powers), tuple(units), bool(_EXCEPTION.search(text)))


def gives_scale(text: str) -> bool:
    return bool(read_header(text).powers)
