"""The schema that asks for a reply, and reading one."""

import html
import json
import math
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from itertools import accumulate, islice
from typing import Any, TypeVar

from footnoted.model.replies import MOST_CHARACTERS, Reply

R = TypeVar("R", bound=Reply)

MOST_STARTS = 100  # Each try may read to the end of the reply, so their number is bounded.
MOST_DIGITS = 15

_ESCAPE = re.compile(r"\\++(?:u([0-9a-fA-F]{4})|[nrt]|)")
_PIECE = re.compile(r"[^\W_]+|[][{}]")


def strict_schema(shape: type[Reply], bounds: Mapping[str, int]) -> dict[str, Any]:
    """The schema as strict mode wants it. `bounds` resizes top-level lists; a bound of 0 omits a field."""
    full = _schema_of(shape)

    def tighten(node: dict[str, Any], bounds: Mapping[str, int]) -> dict[str, Any]:
        if "$ref" in node:
            node = full["$defs"][node["$ref"].rpartition("/")[2]]
        node = {key: value for key, value in node.items() if key not in ("title", "default", "$defs")}
        if node["type"] == "object":
            fields = {name: tighten(v, {}) for name, v in node["properties"].items() if bounds.get(name) != 0}
            for name in fields.keys() & bounds.keys():
                fields[name] |= dict.fromkeys(fields[name].keys() & {"minItems", "maxItems"}, bounds[name])
            node |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        elif node["type"] == "array":
            node["items"] = tighten(node["items"], {})
        elif node["type"] == "string" and "enum" not in node:
            node.setdefault("maxLength", MOST_CHARACTERS)
        return node

    return tighten(full, bounds)


@cache
def _schema_of(shape: type[Reply]) -> dict[str, Any]:
    return shape.model_json_schema()


def parse(text: str, shape: type[R], shown: str = "") -> R | None:
    """The JSON object in `text` that has this shape, whatever fence or preamble is around it.

    `shown` is the data in the prompt. An object that only repeats some of that is never the reply.
    """
    decoder = json.JSONDecoder(
        strict=False,
        parse_int=_sane_integer,
        parse_float=_sane_float,
        parse_constant=_sane_float,
        object_pairs_hook=lambda pairs: dict(
            reversed(pairs)
        ),  # A quote that ends its string cannot overrule.
    )
    objects = []
    for brace in islice(re.finditer(r'\{(?=\s*")', text), MOST_STARTS):
        with suppress(ValueError, RecursionError):
            objects.append((brace.start(), *decoder.raw_decode(text, brace.start())))

    echoes = Echoes(shown)
    echoed = {start for start, _, end in objects if text[start:end] in echoes}
    replies: list[R] = []
    read_to = 0
    for start, value, end in objects:
        # With braces left over, an echo inside an object may be what closed it.
        ends_in_an_echo = "}" in text[end:] and any(start < at < end for at in echoed)
        if start >= read_to and start not in echoed and not ends_in_an_echo:
            with suppress(ValueError, RecursionError):
                replies.append(shape.model_validate(value))
                read_to = end
    # Of two that differ, either may be pieced together from the data.
    is_in_doubt = echoes.are_possible and any(reply != replies[0] for reply in replies)
    return replies[0] if replies and not is_in_doubt else None


def _sane_integer(digits: str) -> int | None:
    return int(digits) if len(digits) <= MOST_DIGITS else None


def _sane_float(digits: str) -> float | None:
    """1e999 and NaN are read as null."""
    return number if math.isfinite(number := float(digits)) and abs(number) < 10**MOST_DIGITS else None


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
