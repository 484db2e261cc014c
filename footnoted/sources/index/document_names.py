"""How far a query names a document, by its path or by its title."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from footnoted.language.words import terms, words

MOST_WORDS = 100
LONGEST_RUN = 3  # So many words may be written as one in a file's name: BANKOFAMERICA.
# From this weight on, the best match counts in full. A year that many names hold stays below it.
CLEARLY_NAMED = 0.3

# Where a name leaves out a space: 2023Q2, Q22023, report2019, AnnualReport.
_JOINT = re.compile(
    r"(?<=\d{4})(?=[^\W\d])|(?<=[QH]\d)(?=\d{4})|(?<=[^\W\d]{3})(?=\d)|(?<=[a-z]{2})(?=[A-Z])"
)


class Name(NamedTuple):
    terms: str
    length: int  # In words that carry meaning.


class Holder(NamedTuple):
    """A name that has a term."""

    file: int
    number: int  # Among that file's names.
    length: int


def names_of(path: str, title: str, language: str) -> list[Name]:
    """What a document is known by. Its path starts at the folder that the user named."""
    file = PurePosixPath(path)
    texts = [f"{file.parent} {file.stem}"] if title == file.name else [f"{file.parent} {file.stem}", title]
    return [
        Name(" ".join(_spellings(text, language)), len(set(terms(spaced(text), language))) or 1)
        for text in texts
    ]


def naming(
    query: str, language: str, holders_of: Callable[[str], Sequence[Holder]], documents: int
) -> dict[int, float]:
    """From 0 to 1 for each file. It grows with the share of a name that is given, and with its rarity."""
    given: dict[Holder, dict[str, float]] = defaultdict(dict)
    for term, run in _spellings(query, language).items():
        if holders := holders_of(term):
            files = len({holder.file for holder in holders})
            rarity = math.log((documents + 1) / files, documents + 1) / len(run)
            for holder in holders:
                given[holder] |= {word: max(rarity, given[holder].get(word, 0)) for word in run}
    weights: dict[int, float] = defaultdict(float)
    for name, rarities in given.items():
        weight = sum(rarities.values()) * min(1, len(rarities) / name.length)
        weights[name.file] = max(weights[name.file], weight)
    best = max([CLEARLY_NAMED, *weights.values()])
    return {file: weight / best for file, weight in weights.items()}


def spaced(name: str) -> str:
    return _JOINT.sub(" ", name)


def _spellings(text: str, language: str) -> dict[str, list[str]]:
    """Each term with the words that make it. "Best Buy" also gives that of BESTBUY, and "10-K" of 10K."""
    found = words(spaced(text))[:MOST_WORDS]
    runs = (
        found[at : at + size] for size in range(LONGEST_RUN, 0, -1) for at in range(len(found) - size + 1)
    )
    return {term: run for run in runs for term in terms("".join(run), language)}
