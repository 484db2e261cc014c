"""Joining lines into one text, with the words that were broken at their ends made whole."""

import re
import unicodedata
from collections.abc import Iterable

from footnoted.readers.pdf.shapes import BREAK_HYPHEN, STRUCK, UNSPACED

_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c"}
_BROKEN_WORD = re.compile(r"(?<![\w-])([\w-]++)\ufffe ?([\w-]*)")


class Spelling:
    def __init__(self, texts: Iterable[str]) -> None:
        self._vocabulary = set(re.findall(r"[\w\ufffe-]+", " ".join(set(" ".join(texts).lower().split()))))

    def joined(self, lines: Iterable[str]) -> str:
        spaced = (line if UNSPACED.match(line) else f" {line}" for line in lines if line != STRUCK)
        text = "".join(spaced).strip()
        if text.isascii():
            return text
        if BREAK_HYPHEN in text:
            text = _BROKEN_WORD.sub(self._mended, text).replace(BREAK_HYPHEN, "-")
        # Old TeX fonts set an accent and its letter as two glyphs.
        text = re.sub(r"([¨´ˆ˜ˇ])([aeiouncAEIOU])", lambda found: found[2] + _ACCENTS[found[1]], text)
        return unicodedata.normalize("NFC", text)

    def _mended(self, found: re.Match[str]) -> str:
        """A hyphen stays where the document spells the word with one, or uses only its halves."""
        head, tail = found.groups()
        known = self._vocabulary
        halves = len(head) > 3 and len(tail) > 3 and {head.lower(), tail.lower()} <= known
        compound = f"{head}-{tail}".lower() in known or halves or "-" in head + tail
        keep = (
            not tail[:1].islower()
            or head[-1].isdigit()
            or head.isupper()
            or (compound and (head + tail).lower() not in known)
        )
        return f"{head}-{tail}" if keep else head + tail
