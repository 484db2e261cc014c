"""Outlines: the sections that the model writes, from a built-in or the user's YAML file."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from footnoted.errors import UsageError
from footnoted.language.text import one_line
from footnoted.system.files import read_yaml

BUILT_IN = Path(__file__).parent / "outlines"
WRITTEN_BY_CODE = ("source notes", "references", "not established")
AUTO = "auto"
MOST_SECTIONS = 30
SHAPE = "An outline is `sections:` and a list, each with a `title` and, if you like, `guidance` and `words`."


@dataclass(frozen=True)
class Section:
    title: str = ""  # Empty for a text that needs no headings.
    guidance: str = ""
    words: int = 250
    optional: bool = False  # Left out when the question is a narrow one.
    built_in: bool = False
    is_drafted: bool = False  # A model laid it out, so its title is a claim like any other.
    parts: tuple[str, ...] = ()  # The parts of the research that it draws on.
    needs: tuple[str, ...] = ()  # What else to look up for it.
    facts: tuple[str, ...] = ()  # The facts that its brief cites, and those found for its needs.


def load_outline(name: str) -> list[Section]:
    """Empty for "auto", where the question shapes the sections."""
    if name.lower() == AUTO:
        return []
    built_in = sorted(path.stem for path in BUILT_IN.glob("*.yaml"))
    if name.lower() in built_in:
        return list(_built_in(name.lower()))
    if not Path(name).is_file():
        raise UsageError(f"No outline {name}. Use auto, {', '.join(built_in)} or a YAML file.")
    return _users_own(Path(name))


@cache
def _built_in(name: str) -> tuple[Section, ...]:
    import yaml

    entries = yaml.safe_load((BUILT_IN / f"{name}.yaml").read_bytes())["sections"]
    return tuple(Section(**one | {"guidance": one_line(one["guidance"])}, built_in=True) for one in entries)


def _users_own(path: Path) -> list[Section]:
    entries = read_yaml(path)
    if isinstance(entries, dict):
        if unknown := entries.keys() - {"sections"}:
            raise UsageError(f"{path} has the unknown key {min(unknown)}. {SHAPE}")
        entries = entries.get("sections")
    sections = [_section(entry, path) for entry in entries if entry] if isinstance(entries, list) else []
    sections = [section for section in sections if section.title.lower() not in WRITTEN_BY_CODE]
    if not 0 < len(sections) <= MOST_SECTIONS:
        raise UsageError(f"{path} must list 1 to {MOST_SECTIONS} sections. {SHAPE}")
    return sections


def _section(entry: Any, path: Path) -> Section:
    fields = {k: v for k, v in entry.items() if v} if isinstance(entry, dict) else {"title": entry}
    if "length" in fields:
        fields["words"] = fields.pop("length")
    if unknown := fields.keys() - {"title", "guidance", "words", "optional"}:
        raise UsageError(f"A section in {path} has the unknown key {min(unknown)}. {SHAPE}")
    if "title" not in fields or not all(isinstance(value, str) for value in fields.values()):
        raise UsageError(f"A section in {path} lacks a title, or has a list where text belongs. {SHAPE}")
    title = one_line(fields["title"])
    words = re.sub(r"[,. ](?=\d{3}\b)|\s*words$", "", fields.get("words", str(Section.words)).lower())
    if not re.fullmatch(r"[1-9][0-9]{0,3}", words):
        raise UsageError(f"The length of {title} in {path} must be a number of words, from 1 to 9,999.")
    optional = fields.get("optional", "").lower() in ("true", "yes")
    return Section(title, one_line(fields.get("guidance", "")), int(words), optional)
