"""The schema that asks for a reply, and reading one."""

import json
import re
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import ValidationError

from footnoted.model.replies import MOST_CHARACTERS, Reply

R = TypeVar("R", bound=Reply)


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


def without_thinking(text: str) -> str:
    return text.rpartition("</think>")[2].partition("<think>")[0].strip()


def parse(text: str, shape: type[R]) -> R | None:
    """The first JSON object in `text` that has this shape, whatever fence or preamble is around it."""
    decoder = json.JSONDecoder(strict=False)
    for brace in re.finditer(r'\{(?=\s*")', text):
        try:
            return shape.model_validate(decoder.raw_decode(text, brace.start())[0])
        except (json.JSONDecodeError, ValidationError, RecursionError):
            continue
    return None
