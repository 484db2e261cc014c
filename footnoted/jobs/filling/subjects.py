"""What a row is about, and how much of that a search engine may be told."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from footnoted.jobs.filling.records import Row, Sheet
from footnoted.jobs.filling.row_names import RowNames
from footnoted.language.keywords import query_of
from footnoted.language.text import shorten

CONTEXT_CHARACTERS = 600
CONTEXT_WORDS = 4  # Of the filled cells, in a query.
SHORT_WORDS = 3
NAME_WORDS = 8

# Such a header marks a number that is the user's own, which no search engine knows.
_OWN_NUMBER = re.compile(r"(?i:^(?:no|nr|number|ref|key|code|#)\W*$|(?<![a-z])(?:uu|gu)?id\W*$)|[a-z]I[Dd]$")


@dataclass(frozen=True)
class Subject:
    name: str
    heading: str
    given: Mapping[str, str]
    row_names: RowNames | None  # All of the table's. A document's row has none: all that it says counts.
    private: frozenset[str] = frozenset()  # The columns of `given` that must not shape a search.
    aliases: tuple[str, ...] = ()  # If its name is an ID, the cells that sources may call it by.

    @property
    def is_document(self) -> bool:
        return self.row_names is None

    @property
    def public(self) -> Self:
        return replace(
            self, given={name: cell for name, cell in self.given.items() if name not in self.private}
        )

    @property
    def label(self) -> str:
        names = [alias for alias in self.aliases if _is_a_name(alias)][:2]
        return f"{', '.join(names)} ({self.name})" if names else self.name

    @property
    def description(self) -> str:
        given = "; ".join(f"{name.rstrip('?:')}: {shorten(value, 120)}" for name, value in self.given.items())
        return f"{self.heading}: {self.name}" + (f" ({shorten(given, CONTEXT_CHARACTERS)})" if given else "")

    @property
    def searchable(self) -> str:
        """Short words such as a country tell namesakes apart. Figures and notes may be private."""
        cells = list(self.public.given.values())
        name = [first for first in cells[:1] if first in self.aliases and _is_a_name(first)]
        telling = [cell for cell in cells if cell not in name and _is_short_text(cell)]
        told = f"{' '.join(name)} {query_of(telling, CONTEXT_WORDS)}".strip()
        return (
            told
            if told and self.aliases and _OWN_NUMBER.search(self.heading)
            else f"{self.name} {told}".strip()
        )


def subjects_of(sheet: Sheet, private: list[frozenset[str]]) -> list[Subject]:
    """One for each row. `private` has each row's private columns."""
    if sheet.rows[0].document:
        return [Subject(row.name, sheet.heading, row.given, None) for row in sheet.rows]
    has_ids = _OWN_NUMBER.search(sheet.heading) or 2 * sum(_is_code(row.name) for row in sheet.rows) > len(
        sheet.rows
    )
    rows = [
        (row, own, _aliases(row, own) if has_ids else ())
        for row, own in zip(sheet.rows, private, strict=True)
    ]
    row_names = RowNames((row.name, aliases) for row, _, aliases in rows)
    return [
        Subject(row.name, sheet.heading, row.given, row_names, own, aliases) for row, own, aliases in rows
    ]


def _aliases(row: Row, private: frozenset[str]) -> tuple[str, ...]:
    cells = (cell for column, cell in row.given.items() if column not in private)
    return tuple(
        cell for cell in cells if len(cell.split()) <= NAME_WORDS and re.search(r"[^\W\d_]{2}", cell)
    )


def _is_code(name: str) -> bool:
    return bool(re.search(r"\d", name)) and (" " not in name or name == name.upper())


def _is_short_text(cell: str) -> bool:
    return cell.replace(" ", "").isalpha() and len(cell) > 1 and len(cell.split()) <= SHORT_WORDS


def _is_a_name(cell: str) -> bool:
    """Neither a note nor an amount."""
    parts = cell.split()
    is_title = 2 * sum(not part[0].islower() for part in parts) >= len(parts)
    is_amount = re.search(r"\d{3}|\d[.,]\d|@|://", cell) or not cell[0].isalpha()
    return not is_amount and (len(parts) <= SHORT_WORDS or is_title)
