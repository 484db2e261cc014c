"""A spreadsheet's count of days as the date or time that it displays."""

from collections.abc import Sequence
from datetime import datetime, timedelta

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_LAST_DAY = 2_957_000


def date_text(days: float, tokens: Sequence[str], from_1904: bool) -> str:
    """Empty if the number is no date. Names of months and days are English, whatever the viewer's are."""
    if not 0 <= days < _LAST_DAY:
        return ""
    if any(token[0] in "egb" for token in tokens):  # Eras and other calendars.
        tokens = ["yyyy", "-", "mm", "-", "dd"]
    decimals = min(3, tokens.count("0"))
    seconds = round(days * 86_400, decimals)
    # Excel counts a 29 February 1900, which never was.
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 if days >= 60 else 31)
    moment = start + timedelta(seconds=seconds)
    fraction = iter(f"{moment.microsecond:06}")
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & set(tokens) else moment.hour

    parts = []
    for at, token in enumerate(tokens):
        code, width = token[0], len(token)
        if token in ("am/pm", "a/p"):
            parts.append(token.upper().split("/")[moment.hour >= 12])
        elif code == "[":
            parts.append(str(int(seconds // _SECONDS_IN[token[1]])).zfill(width - 2))
        elif code == "y":
            parts.append(str(moment.year)[-2 if width <= 2 else 0 :])
        elif code == "m" and width > 2:
            parts.append(_MONTHS[moment.month - 1][: {3: 3, 5: 1}.get(width)])
        elif code in "da" and width > 2:
            parts.append(_WEEKDAYS[moment.weekday()][: 3 if width == 3 else None])
        elif code in "mdhs":
            month_or_minute = moment.minute if _means_minutes(tokens, at) else moment.month
            number = {"m": month_or_minute, "d": moment.day, "h": hour, "s": moment.second}[code]
            parts.append(str(number).zfill(min(width, 2)))
        else:
            parts.append(next(fraction, "0") if token == "0" else token.removeprefix('"'))
    return "".join(parts).strip()


def _means_minutes(tokens: Sequence[str], at: int) -> bool:
    """An m is minutes after hours or before seconds, and otherwise the month."""

    def codes(part: Sequence[str]) -> list[str]:
        return [token.lstrip("[")[0] for token in part if token[0] in "[ymdhs"]

    return codes(tokens[:at])[-1:] == ["h"] or codes(tokens[at + 1 :])[:1] == ["s"]
