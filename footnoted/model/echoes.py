"""Telling JSON that a model repeats from a page or document from JSON that it wrote itself."""

import html
import re
import unicodedata
from itertools import accumulate

_ESCAPE = re.compile(r"\\++(?:u([0-9a-fA-F]{4})|[nrt]|)")
_PIECE = re.compile(r"[^\W_]+|[][{}]")


class Echoes:
    """`json in echoes` says whether the data holds that object, in any spacing, quoting or order of keys."""

    def __init__(self, data: str) -> None:
        plain = _plain(data)
        self.are_possible = "{" in plain
        pieces = _PIECE.findall(plain) if self.are_possible else []
        self._openings = [at for at, piece in enumerate(pieces) if piece == "{"]
        # A sum of hashes is the same in any order, and is had at once for any stretch.
        self._sums = list(accumulate(map(hash, pieces), initial=0))

    def __contains__(self, json: str) -> bool:
        if not self.are_possible:
            return False
        pieces = _PIECE.findall(_plain(json))
        size, total, sums = len(pieces), sum(map(hash, pieces)), self._sums
        return any(at + size < len(sums) and sums[at + size] - sums[at] == total for at in self._openings)


def _plain(text: str) -> str:
    """Without the escapes of JSON strings and HTML, or the variant letters that a model would not copy."""
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", text)
    return unicodedata.normalize("NFKC", html.unescape(text)).casefold()
