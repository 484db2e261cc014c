"""How well a sentence reads when it is quoted alone."""

from functools import lru_cache

import regex

from footnoted.language.names import is_title
from footnoted.language.words import words

_FULL_STOP = regex.compile(r"(?![?？!！])\p{Sentence_Terminal}\W{0,4}(?:\[\w{1,4}\])*$|\p{Thai}$")


@lru_cache(maxsize=8_192)
def readability(text: str) -> float:
    """1 for a whole statement or a row of figures, and less for a menu, headline, question or fragment."""
    length = len(words(text))
    if " | " in text:
        return 1.0 if any(map(str.isdigit, text.partition(" | ")[2])) else 0.5
    if not _FULL_STOP.search(text[-40:]) or text.endswith("..."):
        return 0.2 if length < 8 or is_title(text) or "?" in text[-2:] or "？" in text[-2:] else 0.5
    return min(1.0, length / 7)
