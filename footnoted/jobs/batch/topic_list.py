"""A list of topics as people save it: one a line, or a table's `topic` column."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from footnoted.errors import UnreadableError, UsageError
from footnoted.language.text import one_line
from footnoted.readers.sheets.delimited import csv_rows, unclosed_quote, unguarded, without_fences
from footnoted.system.files import read_file

MOST_BYTES = 10_000_000
HEADER_ROWS = 50
NAMES = ("topic", "topics")
ONE_COLUMN = "\x1f"  # A separator that no text holds: a lone column's commas belong to its topics.

_NOT_A_LIST = re.compile(r"\.(?:xls[xmb]?|od[st]|numbers|pages|docx?|rtf|pdf|jsonl?|html?|xml|zip|gz)")
_BULLET = re.compile(r"(?:[-*•–]|\d{1,6}[.)]) ")


def read_list(path: Path) -> tuple[list[str], list[str]]:
    """The topics, and the headers of a table's other columns."""
    if _NOT_A_LIST.fullmatch(suffix := path.suffix.lower()):
        raise UsageError(f"Cannot read topics from a {suffix} file. Save it as CSV, or as plain text.")
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise UsageError(f"{path} is over {MOST_BYTES // 1_000_000} MB. Split it into shorter lists.")
    text = without_fences(read_file(path))
    if "\0" in text:
        raise UsageError(f"{path} is not a text file. Save it as CSV, or as UTF-8 text.")
    try:
        found = _column(text, path, is_table=suffix in (".csv", ".tsv"))
    except UnreadableError:
        raise UsageError(f"A cell in {path} never ends. Look for a missing quotation mark.") from None
    topics, others = found or (_lines(text), [])
    if not topics:
        raise UsageError(f"{path} holds no topic. Write one a line, or under a header named topic.")
    return topics, others


def _lines(text: str) -> list[str]:
    lines = [line for line in map(one_line, text.splitlines()) if line and not re.match(r"#+( |$)", line)]
    if all(map(_BULLET.match, lines)):
        return [line.partition(" ")[2] for line in lines]
    return lines


def _column(text: str, path: Path, is_table: bool) -> tuple[list[str], list[str]] | None:
    """The cells under the topic header and the other headers, or None for text that is no table."""
    headers = [
        (separator, line, cells)
        for separator in (ONE_COLUMN, "\t", ";", ",", "|")
        for line, cells in islice(_rows(text if is_table else text[:20_000], separator), HEADER_ROWS)
        if any(map(_is_name, cells)) and (is_table or _looks_like_table(text, separator, line))
    ]
    if not headers and is_table and text.strip():
        raise UsageError(
            f"{path} has no column named topic. Put that word above the topics, "
            "or save them as a .txt file with one a line."
        )
    if not headers:
        return None
    # A title above the header may read "Topics" too, but it is not as full.
    separator, start, header = max(
        headers, key=lambda h: (sum(map(bool, h[2])), "topic" in map(str.lower, h[2]), len(h[2]))
    )
    column, *others = [at for at, cell in enumerate(header) if _is_name(cell)]
    if others:
        raise UsageError(f"{path} has two columns named topic (line {start}). Rename one.")

    if last_line := unclosed_quote(text, separator):
        raise UsageError(f"A quotation mark on line {last_line} of {path} is never closed. Close it.")
    topics: list[str] = []
    for line, cells in _rows(text, separator):
        if line <= start or cells == header or cells[0].startswith("# "):
            continue
        if any(cells[len(header) :]):
            raise UsageError(
                f"Line {line} of {path} has more cells than the header. "
                f"Put quotation marks around a cell that holds {separator!r}."
            )
        topics += map(unguarded, filter(None, cells[column : column + 1]))
    return topics, [cell for cell in header if cell and not _is_name(cell)]


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the number of its first line."""
    for line, row in csv_rows(text, separator):
        if any(cells := [one_line(cell) for cell in row]):
            yield line, cells


def _is_name(cell: str) -> bool:
    return cell.lower().strip(" :*'") in NAMES


def _looks_like_table(text: str, separator: str, header_line: int) -> bool:
    """In a text file, "Topic, comment and focus" is a topic, unless the lines below are split alike."""
    lines = [line for line in text.split("\n")[header_line - 1 :] if line.strip()]
    if separator == ONE_COLUMN:
        return not any(line.strip() for line in text.split("\n")[: header_line - 1])
    return len(lines) > 1 and all(separator in line for line in lines)
