"""Whether a figure is a cited one, an honest rounding of one, or the result of a sum on them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import permutations

from footnoted.language.figures import Figure
from footnoted.language.languages import language_of

_CHANGE = (
    r"by (?:about |nearly |over )?\W?\d\S*|more|less|fewer|higher|lower|up|down"
    r"|increase|decrease|rise|drop|fall|gain|growth|rose|grew|fell"
)
_CUES = {
    "sum": r"total\w*|combined|together|altogether|in all|sum|between them",
    "difference": rf"{_CHANGE}|gap|difference|margin|longer|shorter|older|younger|later|earlier|after|apart",
    "ratio": r"times|\w*fold|\d+ ?[x×]|ratio|per|each|average",
    "change": rf"{_CHANGE}|increased|decreased|declined?|dropped|cheaper|larger|smaller|faster|slower",
    "share": r"of|share|rate|margin",
}
_MOST_OPERANDS = 24


def matches(figure: Figure, other: Figure) -> bool:
    if other.kind in ("year", "decade"):
        if figure.kind == "decade":
            return figure.value <= other.value < figure.value + (100 if figure.value % 100 == 0 else 10)
        if figure.noun in ("century", "centuries") and other.value // 100 + 1 == figure.value:
            return True
    if figure.unit != other.unit and (figure.unit or other.unit in ("%", "points")):
        return False
    if any(value in other.values for value in figure.values):
        return True
    rounded = figure.hedge and "year" not in (figure.kind, other.kind)
    return bool(rounded) and any(_rounds_to(value, figure) for value in other.values)


def _rounds_to(value: Decimal, figure: Figure) -> bool:
    """Whether "about", "over" or "under" the figure is an honest way to say `value`."""
    said = figure.values[0]
    step = Decimal(1).scaleb(int(said.normalize().as_tuple().exponent))
    if figure.hedge == "about":
        return abs(value - said) <= min(step / 2, said * Decimal("0.15"))
    return 0 <= (value - said if figure.hedge == "over" else said - value) < min(step, said / 2)


def redo_sum(figure: Figure, claimed: list[Figure], stated: list[Figure], text: str) -> str:
    """The sum that gives the figure from cited ones, if the claim announces one and chance is unlikely."""
    if figure.kind not in ("amount", "word") or not figure.value:
        return ""
    usable = [other for other in stated if other.kind in ("amount", "year") or figure.unit == "%"]
    operands = list({(other.value, other.unit): other for other in usable if other.kind != "label"}.values())
    shown = [other for other in operands if any(matches(own, other) for own in claimed)]
    before, _, after = text.partition(figure.text)
    nearby = before[-50:] + figure.text + after[:30]
    cued = {name for name, cue in _CUES.items() if re.search(rf"\b(?:{cue})\b", nearby, re.I)}
    said = figure.values[0]
    step = Decimal(1).scaleb(min(0, int(said.as_tuple().exponent)))
    for pool, allowed in ((shown, cued if language_of(text) == "English" else set(_CUES)), (operands, cued)):
        results = {
            abs(result): working
            for name, result, working in _sums(figure, pool[:_MOST_OPERANDS])
            if name in allowed
        }
        for result, working in results.items():
            divided = "/" in working and abs(result - said) <= step / 2
            if result == said or divided or (figure.hedge == "about" and _rounds_to(result, figure)):
                # Many results of about this size would make a hit likely for any figure.
                rivals = sum(said / 2 < other < said * 3 / 2 for other in results) - 1
                if rivals * max(step, 2 * abs(result - said)) <= said / 10:
                    return f"{working} = {result:,.2f}".removesuffix(".00")
    return ""


def _sums(figure: Figure, operands: list[Figure]) -> Iterator[tuple[str, Decimal, str]]:
    alike = [other for other in operands if other.unit == figure.unit and other.kind != "year"]
    if len(alike) > 2:
        yield (
            "sum",
            sum((other.value for other in alike), Decimal()),
            " + ".join(other.text for other in alike),
        )
    for first, second in permutations(operands, 2):
        a, b = first.value, second.value
        if first.unit != second.unit or not b or (first.kind == "year") != (second.kind == "year"):
            continue
        if first.kind == "year":
            if figure.noun in ("year", "years") and a > b:
                yield "difference", a - b, f"{first.text} - {second.text}"
            continue
        if figure.unit == first.unit:
            yield "sum", a + b, f"{second.text} + {first.text}"
        if figure.unit == first.unit.replace("%", "points") and a > b:
            yield "difference", a - b, f"{first.text} - {second.text}"
        if figure.unit == "%":
            yield "change", (a - b) / b * 100, f"100 × ({first.text} - {second.text}) / {second.text}"
            if a < b and first.unit != "%":
                yield "share", a / b * 100, f"100 × {first.text} / {second.text}"
        elif not figure.unit and a > b != 1:
            yield "ratio", a / b, f"{first.text} / {second.text}"
