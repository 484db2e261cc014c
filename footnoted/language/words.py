"""Words and their stems, in any script."""

import re
import unicodedata
from functools import lru_cache

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_WORD = regex.compile(rf"([{_UNSPACED}]+)|([\p{{L}}\p{{N}}\p{{M}}--[{_UNSPACED}]]+)", regex.V1)
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0655]")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")

_PRONOUN = re.compile(r"\W*(?:It|Its|They|Their|He|His|She|Her|This|These|That|Those|Such|Both)\b")

COPY_SHARE = 0.8
COMPARED_CHARACTERS = 200_000

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be been before being between both but by can could
    did do does during each for from had has have he her him his how i if in into is it its many me more most
    much my of on one or other our over s she should so some such than that the their them then there these
    they this those through to under us was we were what when where whether which while who whom whose why
    will with would you your""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """Lower-case words without accents. Scripts that do not space their words give character pairs."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()
    found: list[str] = []
    for run, word in _WORD.findall(plain):
        found += [word] if word else [run[at : at + 2] for at in range(max(1, len(run) - 1))]
    return found


def terms(text: str) -> list[str]:
    """The words that carry meaning, without their common English endings."""
    return [_stem(word) for word in words(text) if word not in STOP_WORDS]


@lru_cache(maxsize=32_768)
def _stem(word: str) -> str:
    return _ENDING.sub("", word)


def coverage(text: str, by: str) -> float:
    """The share of the terms of `text` that also occur in `by`."""
    wanted = set(terms(text))
    return len(wanted.intersection(terms(by))) / len(wanted) if wanted else 0.0


def is_copy(text: str, other: str) -> bool:
    """Whether the shorter text shares most of its five-word runs with the longer."""

    def runs(text: str) -> set[int]:
        found = words(text[:COMPARED_CHARACTERS])
        return {hash(tuple(found[at : at + 5])) for at in range(len(found) - 4)}

    ours, theirs = runs(text), runs(other)
    return len(ours & theirs) >= COPY_SHARE * min(len(ours), len(theirs)) > 0


def opens_with_pronoun(sentence: str) -> bool:
    """Whether an English sentence leans on the one before it for its subject."""
    return bool(_PRONOUN.match(sentence))
