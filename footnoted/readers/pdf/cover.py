"""Which heading of a first page is the document's title, if any is."""

import re
from dataclasses import dataclass

from footnoted.readers.pdf.shapes import is_finished, word_count

STANDS_OUT = 1.05  # Type that is larger by less than this looks the same.
PROSE_WORDS = 8
LETTERHEAD_LINES = 3  # In a stack of so many headings, a first one in capitals tells who issues the form.

_LABEL = re.compile(r"[^\W\d]+ (?!(?:19|20)\d\d)\d\S*")  # "Form 10-K", "Exhibit 99.1"


@dataclass(frozen=True)
class _Heading:
    text: str
    height: float


class Cover:
    """It is told of the first page's headings and paragraphs, in order."""

    def __init__(self) -> None:
        self._stacks: list[list[_Heading]] = [[]]  # Each is a run of headings with no prose between them.

    def heading(self, text: str, height: float) -> None:
        self._stacks[-1].append(_Heading(text, height))

    def paragraph(self, text: str) -> None:
        if is_finished(text) and word_count(text) >= PROSE_WORDS:
            self._stacks.append([])

    @property
    def title(self) -> str:
        """The largest heading. In doubt there is none, since the file's name then tells more."""
        stack = max(self._stacks, key=lambda stack: max((one.height for one in stack), default=0))
        if not stack:
            return ""
        largest = max(stack, key=lambda one: one.height)
        has_rival = any(
            one.text != largest.text and one.height * STANDS_OUT > largest.height for one in stack
        )
        is_letterhead = len(stack) >= LETTERHEAD_LINES and largest is stack[0] and largest.text.isupper()
        return "" if has_rival or is_letterhead or _LABEL.fullmatch(largest.text) else largest.text
