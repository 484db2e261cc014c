"""The colour of LaTeX's text and of what lies behind it. None is one that cannot be told."""

import re
from typing import NamedTuple

from footnoted.readers.colours import BLACK, WHITE, Colour, are_alike, from_hex
from footnoted.readers.text.latex_commands import CLEAR, TABLES

_PAINTS_PAGES = re.compile(
    r"\\(?:pagecolor|use\w*(?:theme|template)|setbeamer|AddTo(?:Shipout|Hook)|backgroundsetup|\w*WallPaper)"
    r"|poster\}|remember picture|\{textblock"
)
_PAINTS_CELLS = re.compile(r"\\(?:row|cell|column)color")
_FULL = {"rgb": 1, "RGB": 255, "gray": 1}


class _Pen(NamedTuple):
    ink: Colour | None
    behind: Colour | None
    is_clear: bool = False


class Colours:
    def __init__(self, source: str) -> None:
        self._pens = [_Pen(None, None) if _PAINTS_PAGES.search(source) else _Pen(BLACK, WHITE)]
        self._paints_cells = bool(_PAINTS_CELLS.search(source))
        self.named: dict[str, Colour | None] = {"white": WHITE, "black": BLACK}

    @property
    def hiding(self) -> Colour | None:
        """The colour behind the text at hand, if it is lost in it."""
        ink, behind, is_clear = self._pens[-1]
        return WHITE if is_clear else behind if are_alike(ink, behind) else None

    def open_group(self, environment: str = "") -> None:
        pen = self._pens[-1]
        is_painted = self._paints_cells if environment in TABLES else environment not in ("", *CLEAR)
        self._pens.append(_Pen(None, None, pen.is_clear) if is_painted else pen)

    def close_group(self) -> None:
        del self._pens[max(1, len(self._pens) - 1) :]

    def apply(self, command: str, model: str, value: str) -> None:
        """Until the end of the group."""
        pen = self._pens[-1]
        if command.endswith("transparent"):
            self._pens[-1] = pen._replace(is_clear=bool(re.fullmatch(r"0|0?\.0+[0-4]?", value)))
        elif command == "colorbox":
            self._pens[-1] = pen._replace(behind=self.colour(model, value))
        else:
            self._pens[-1] = pen._replace(ink=self.colour(model, value))

    def colour(self, model: str, value: str) -> Colour | None:
        if model == "HTML":
            return from_hex(value)
        if model in _FULL:
            numbers = re.findall(r"\d{1,3}(?:\.\d+)?|\.\d+", value) * (3 if model == "gray" else 1)
            parts = [float(number) * 255 / _FULL[model] for number in numbers]
        elif (mix := re.fullmatch(r"(\w+)!(\d{1,3})", value)) and (base := self.named.get(mix[1])):
            parts = [255 - (255 - part) * int(mix[2]) / 100 for part in base]
        else:
            return self.named.get(value)
        return (round(parts[0]), round(parts[1]), round(parts[2])) if len(parts) == 3 else None
