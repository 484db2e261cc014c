"""The dates of a text, in the usual orders and the major languages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_MONTH_NAMES = """\
january jan januar jänner janvier janv enero janeiro gennaio januari stycznia ocak январь января يناير जनवरी
february feb februar février febrero fevereiro febbraio februari lutego şubat февраль февраля فبراير फरवरी
march mar märz mars marzo março maart maret marca mart март марта مارس मार्च
april apr avril abril aprile kwietnia nisan апрель апреля أبريل अप्रैल
may mai mayo maio maggio mei maj maja mayıs май мая مايو मई
june jun juni juin junio junho giugno czerwca haziran июнь июня يونيو जून
july jul juli juillet julio julho luglio lipca temmuz июль июля يوليو जुलाई
august aug août agosto augustus augusti agustus sierpnia ağustos август августа أغسطس अगस्त
september sep sept septembre septiembre setembro settembre września eylül сентябрь сентября سبتمبر सितंबर
october oct okt oktober octobre octubre outubro ottobre października ekim октябрь октября أكتوبر अक्टूबर
november nov novembre noviembre novembro listopada kasım ноябрь ноября نوفمبر नवंबर
december dec dez dezember décembre diciembre dezembro dicembre grudnia aralık декабрь декабря ديسمبر दिसंबर"""
MONTHS = {name: month for month, line in enumerate(_MONTH_NAMES.splitlines(), 1) for name in line.split()}
MONTHS |= {name[:-1] + "е": month for name, month in MONTHS.items() if name[-1] in "яа"}  # Russian "in May"
ENGLISH_MONTHS = {line.split()[0].title() for line in _MONTH_NAMES.splitlines()}

_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()  # noqa: SIM905
_ORDINALS += [*(f"twenty{last}" for last in _ORDINALS[:9]), "thirtieth", "thirtyfirst"]

_DAY = r"(3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er|º| (?:st|nd|rd|th)\b)?"
_DAYS = rf"{_DAY}(?:\.? ?(?:[-–—&]|to|and|bis|au|al) ?{_DAY})?"
# A contract writes "the 11th day of January", or "the eleventh (11th) day of", often on a blank's line.
_OF = r"[ _]+(?:day[ _]+)?of[ _]+(?:the month of )?"
_SPELLED_DAY = (  # "A third of May's sales" is no date.
    r"\b(?<!\ba )(?<!one[ -])"
    rf"(?:(?:twenty|thirty)[- ]{{0,2}})?(?:{'|'.join(_ORDINALS[:20])}|thirtieth)"
)
_BEFORE = re.compile(
    rf"(?:(?:{_SPELLED_DAY} \()?(?<![\d.,:]){_DAYS}(?:\.? ?|-| de |\)?{_OF})|({_SPELLED_DAY}){_OF})$", re.I
)
_AFTER = re.compile(
    rf"(?:(?:\.?[ _]+| the (?=\d\d?[snrt])){_DAYS}(?![^\W_]|%|[.,:]\d{{1,3}}\b))?"
    r"(?:(?:\.?[ _]*,?[ _]*|-| of | del? |,? (?:in the year(?: of our lord)?|A\.D\.),? )([12]\d{3})(?!\d))?",
    re.I,
)
_PREPOSITION = re.compile(r"\b(?:in|since|until|from|to|and|early|late|mid|last|next|this)[ -]$", re.I)
_WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0963]){2,}")
_NUMERIC = re.compile(
    r"(?<![\d.])(?:([12]\d{3})[-/.](\d\d?)[-/.](\d\d?)(?:T[\d:.+Z-]+)?"
    r"|(\d\d?)[-/.](\d\d?)[-/.]([12]\d{3}|(?<=/)\d\d)"
    r"|(?:(\d{4}) ?[年년] ?)?(\d\d?) ?[月월](?: ?(\d\d?) ?[日号일])?"
    r"|((?:19[1-9]|20[1-9])\d)-(0[1-9]))(?!\d)"
)


@dataclass(frozen=True)
class Date:
    text: str
    readings: tuple[tuple[int, int, int], ...]  # year, month, day; 0 if not given. 03/04/2020 has two.
    sure: bool = True  # a month's name alone may be a person's


def split_dates(text: str) -> tuple[list[Date], str]:
    """The dates of a text, and the text with a mark in the place of each."""
    dates, rest, position = [], [], 0
    for start, end, date in sorted([*_in_digits(text), *_in_words(text)], key=lambda found: found[:2]):
        dates.append(date)
        if date.sure:
            rest += [text[position:start], " § "]
            position = max(position, end)
    return dates, "".join(rest) + text[position:]


def is_stated(date: Date, stated: list[Date], years: set[int]) -> bool:
    """Whether a stated date has the same parts. One without a year may take any of `years`."""
    return any(
        month == other_month
        and day in (0, other_day)
        and (year in (0, other_year) or (not other_year and year in years))
        for year, month, day in date.readings
        for other in stated
        for other_year, other_month, other_day in other.readings
    )


def _in_digits(text: str) -> Iterator[tuple[int, int, Date]]:
    for found in _NUMERIC.finditer(text):
        parts = [int(part or 0) for part in found.groups()]
        if found[4]:
            first, second, year = parts[3:6]
            years = [year] if year > 99 else [2000 + year, 1900 + year]
            readings = [(year, *order) for year in years for order in ((second, first), (first, second))]
        else:
            year, month, day = parts[:3] if found[1] else parts[6:9] if found[8] else [*parts[9:], 0]
            readings = [(year, month, day)]
        if possible := tuple(
            (year, month, day) for year, month, day in readings if month <= 12 and day <= 31
        ):
            yield *found.span(), Date(found[0], possible)


def _in_words(text: str) -> Iterator[tuple[int, int, Date]]:
    for word in _WORD.finditer(text):
        month = MONTHS.get(word[0].lower())
        after = month and _AFTER.match(text, word.end())
        if not month or not after or (word[0] in ("may", "march", "mar") and not after[3]):
            continue
        window = max(0, word.start() - 60), word.start()
        before = None if after[1] else _BEFORE.search(text, *window)
        start = before.start() if before else word.start()
        sure = bool(before or after[0] or (word[0] in ENGLISH_MONTHS and _PREPOSITION.search(text, *window)))
        days = [int(day) for day in (before or after).group(1, 2) if day]
        if before and (spelled := re.sub("[- ]", "", before[3] or "").lower()) in _ORDINALS:
            days = [_ORDINALS.index(spelled) + 1]
        for day in days or [0]:
            reading = int(after[3] or 0), month, day
            yield start, after.end(), Date(text[start : after.end()], (reading,), sure)
