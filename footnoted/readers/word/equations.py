"""Word's equations as one line of text, so that 10⁶ is never quoted as 106, nor ¼ as 14."""

import re
from collections.abc import Callable

from footnoted.readers.characters import UNKNOWN, raised
from footnoted.readers.word.elements import Element, find, is_on, name_of, value

_ONE_TERM = re.compile(r"[−-]?(?:[\d.,]+|[^\W\d_]+)[⁰¹²³⁴-⁹⁺⁻]*|\([^()]*\)")
_WRAPPERS = {"oMath", "box", "ins", "moveTo", "sdt", "sdtContent", "hyperlink", "smartTag"}
_ARGUMENTS = {"e", "num", "den", "sub", "sup", "deg", "lim", "fName"}
_NOT_SHOWN = re.compile(r".*Pr|.*(?:Start|End)|proofErr")


class Equations:
    def __init__(self, text_of_run: Callable[[Element], str]) -> None:
        self._text_of_run = text_of_run

    def spell(self, element: Element) -> str:
        name = name_of(element)
        if name == "r":
            return self._text_of_run(element)
        if name in _WRAPPERS or name in _ARGUMENTS:
            return side_by_side([self.spell(child) for child in element.iterchildren("{*}*")])
        if _NOT_SHOWN.fullmatch(name):
            return ""
        return self._structure(element, name)

    def _structure(self, element: Element, name: str) -> str:
        def part(child: str) -> str:
            return "".join(self._each(element, child)).strip()

        def setting(option: str, default: str) -> str:
            found = value(element, f"{name}Pr/{option}")
            return default if found is None else found

        match name:
            case "sSup" | "sSub" | "sSubSup":
                base = part("e")
                if find(element, "e/f") is not None:
                    base = _grouped(base)
                return base + _index(part("sub")) + _power(part("sup"))
            case "sPre":
                return f" {_index(part('sub'))}{_power(part('sup'))}{part('e')}"
            case "f" if setting("type", "bar") == "noBar":
                return f" {part('num')} choose {part('den')} "
            case "f":
                return f" {_grouped(part('num'))}/{_grouped(part('den'))} "
            case "rad":
                degree = part("deg")
                return f"({part('e')})^(1/{_grouped(degree)})" if degree else f"√({part('e')})"
            case "d":
                inner = setting("sepChr", "|").join(each.strip() for each in self._each(element, "e"))
                return setting("begChr", "(") + inner + setting("endChr", ")")
            case "nary":
                return f"{setting('chr', '∫')}{_index(part('sub'))}{_power(part('sup'))} {part('e')}"
            case "func":
                return f" {part('fName')} {part('e')}"
            case "limLow":
                return part("e") + _index(part("lim"))
            case "limUpp":
                return part("e") + _power(part("lim"))
            case "acc" | "bar":
                mark = "\u0305" if name == "bar" else setting("chr", "\u0302")
                return _grouped(part("e")) + mark
            case "borderBox":
                is_struck = any(is_on(setting(f"strike{way}", "0")) for way in ("H", "BLTR", "TLBR"))
                return " " if is_struck else part("e")
            case "groupChr":
                return part("e")
            case "phant":
                return part("e") if is_on(setting("show", "")) else " "
            case "eqArr":
                return "; ".join(self._each(element, "e")).replace("&", "")
            case "oMathPara":
                return "; ".join(self._each(element, "oMath"))
            case "m":
                rows = (", ".join(self._each(row, "e")) for row in element.iterchildren("{*}mr"))
                return "; ".join(rows)
        return UNKNOWN

    def _each(self, element: Element, name: str) -> list[str]:
        return [self.spell(child) for child in element.iterchildren("{*}" + name)]


def side_by_side(parts: list[str]) -> str:
    """What follows an exponent such as ^-2.5 must not read as more of it."""
    text = ""
    for part in parts:
        if part[:1].isalnum() and re.search(r"[\^_][−–+-]?[\w.,]+$", text[-30:]):
            text += " "
        text += part
    return text


def _grouped(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _power(text: str) -> str:
    if re.fullmatch(r"[+−–-]?\d*|[′″∘°*]+", text):
        return raised(text)
    return "^" + _grouped(text)


def _index(text: str) -> str:
    return "_" + _grouped(text) if text else ""
