"""The numbers of an OpenDocument text's clauses and headings, which the file leaves to be counted."""

from collections.abc import Iterator, Sequence

from footnoted.readers.office.archive import Element, attributes_of, tag_of
from footnoted.readers.word.numbering import formatted

LEVELS = 10

_OUTLINE = "\0outline"
_FORMATS = {"": "none", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


class Numbering:
    def __init__(self, roots: Sequence[Element]) -> None:
        self._levels: dict[tuple[str, int], dict[str, str]] = {}
        for style in (one for root in roots for one in root.iter("{*}list-style", "{*}outline-style")):
            name = _OUTLINE if tag_of(style) == "outline-style" else attributes_of(style).get("name", "")
            for level in map(attributes_of, style):
                self._levels[name, int(level.get("level", 1)) - 1] = level
        self._style = ""
        self._counts: list[int] = []
        self._headings: list[int] = []
        self._by_id: dict[str, list[int]] = {}
        self._by_style: dict[str, list[int]] = {}

    def items(self, element: Element, depth: int) -> Iterator[tuple[Element, str]]:
        """A list's items, each with its number. Bullets have none."""
        attributes = attributes_of(element)
        if depth == 0:
            self._style = attributes.get("style-name", "")
            goes_on = attributes.get("continue-numbering") == "true"
            earlier = self._by_style.get(self._style, []) if goes_on else []
            self._counts = self._by_id.get(attributes.get("continue-list", ""), earlier)
            self._by_style[self._style] = self._by_id[attributes.get("id", "\0")] = self._counts
        style, counts = self._style, self._counts
        for item in element:
            # An item that only holds a deeper list shows no number.
            is_counted = tag_of(item) == "list-item" and len(item) and tag_of(item[0]) != "list"
            yield item, self._next(style, counts, depth, item) if is_counted else ""

    def heading(self, element: Element) -> str:
        attributes = attributes_of(element)
        if attributes.get("is-list-header") == "true":
            return ""
        return self._next(_OUTLINE, self._headings, int(attributes.get("outline-level", 1)) - 1, element)

    def _next(self, style: str, counts: list[int], depth: int, element: Element) -> str:
        if not 0 <= depth < LEVELS:
            return ""
        levels = [self._levels.get((style, at), {}) for at in range(depth + 1)]
        del counts[depth + 1 :]
        if len(counts) > depth:
            counts[depth] += 1
        counts += [int(level.get("start-value", 1)) for level in levels[len(counts) :]]
        counts[depth] = int(attributes_of(element).get("start-value", counts[depth]))
        own = levels[depth]
        if not own.get("num-format"):
            return ""
        shown = list(zip(counts, levels, strict=True))[-int(own.get("display-levels", 1)) :]
        numbers = filter(None, (_written(count, level.get("num-format", "")) for count, level in shown))
        return own.get("num-prefix", "") + ".".join(numbers) + own.get("num-suffix", "")


def _written(number: int, format: str) -> str:
    return formatted(number, _FORMATS.get(format, "decimal"))
