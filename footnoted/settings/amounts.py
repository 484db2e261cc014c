"""Amounts as people type them. Each function returns NaN, or None, for what it cannot read for sure."""

import math
import re

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_SECONDS = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86_400),
}
_AGE = re.compile(
    r"(?:(?:the )?(?:last|past) )?(\d{1,4}|an?|one)?[ -]?"
    r"(d|days?|w|wks?|weeks?|m|mos?|months?|y|yrs?|years?)(?: ago)?"
)


def _tidy(value: object) -> str:
    """Without the marks between thousands, and with a decimal comma as a point."""
    text = " ".join(str(value).lower().split())
    if len(text) > 100:
        return ""
    text = re.sub(r"(?<![\d.,])(0|\d+(?=,\d\d?(?!\d))),(?=\d)", r"\1.", text)
    return re.sub(r"(?<=\d)[,_ ](?=\d{3}(?!\d))", "", text)


def count(value: object) -> float:
    """16000, 16,000, 16k or 1M."""
    found = re.fullmatch(r"(\d+|\d+\.\d+(?= ?[km]))(?:\.0)? ?([km]?)(?: ?tokens)?", _tidy(value))
    return round(float(found[1]) * {"": 1, "k": 1e3, "m": 1e6}[found[2]], 6) if found else math.nan


def dollars(value: object) -> float:
    """0.5, $0.50, 0,50 USD or 50 cents."""
    if re.search(r"(?<![\d.,])[1-9]\d*,\d{3}(?![\d.])", str(value)):  # A thousand dollars, or one?
        return math.nan
    found = re.fullmatch(rf"(?:us\$|\$|usd)? ?({_NUMBER}) ?(?:\$|usd|dollars?|(c|¢|cents?))?", _tidy(value))
    return float(found[1]) / (100 if found[2] else 1) if found else math.nan


def seconds(value: object) -> float:
    """90, 90s, 10m, 2 hours or 1h30m."""
    text = _tidy(value)
    part = re.compile(rf"({_NUMBER}) ?([a-z]*) ?")
    parts = part.findall(text)
    units = [unit for _, unit in parts]
    if not parts or part.sub("", text) or set(units) - _SECONDS.keys() or ("" in units and len(parts) > 1):
        return math.nan
    return sum(float(number) * _SECONDS[unit] for number, unit in parts)


def age(value: object) -> str | None:
    """30d, 30 days, 6 months ago or past week, as a number and one of the letters d, w, m and y."""
    text = _tidy(value)
    found = _AGE.fullmatch("1d" if text == "yesterday" else text)
    if not found or not (found[1] or (len(found[2]) > 2 and not found[2].endswith("s"))):
        return None
    number = found[1] if found[1] and found[1].isdigit() else "1"
    return number + found[2][0]
