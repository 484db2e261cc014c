"""The proper names of a text, whether another text mentions them, and what a title is about."""

import re
import string
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import regex

from footnoted.language.dates import ENGLISH_MONTHS
from footnoted.language.words import STOP_WORDS, Terms, likeness, term_set

# Capitalised words that name nothing by themselves.
_GENERIC = """according across against along although among another around because despite each either even
every few following hence however instead later like meanwhile moreover neither no not now once only overall
several since still though thus today together two three unlike until upon using within without yes yet
above amid assuming below beyond excluding given including per regarding unless versus via whereas
monday tuesday wednesday thursday friday saturday sunday jan feb apr aug sep sept oct nov dec
mr mrs ms dr prof professor sir president minister prime chief director senator judge general jr sr st
inc ltd corp co company group university college institute school department ministry state national
international north south east west northern southern eastern western new city county act award awards
research data study report work people growth demand
high low medium very ceo cfo tv usd eur gbp ad bc bce ce pm ok q1 q2 q3 q4 h1 h2 fy yoy"""
_COMMON = STOP_WORDS - {"us"} | {*_GENERIC.split(), *map(str.lower, ENGLISH_MONTHS)}
_SAME = """U.S. US USA America American States|U.K. UK Britain British Kingdom England English|France French
|Netherlands Dutch Holland|Switzerland Swiss|Spain Spanish|Denmark Danish|Norway Norwegian|Finland Finnish
|Poland Polish|Ireland Irish|Scotland Scottish|Wales Welsh|Greece Greek|Portugal Portuguese|Peru Peruvian
|Turkey Turkish Turkiye|Thailand Thai|Philippines Filipino|Belgium Belgian|Afghanistan Afghan|USSR Soviet
|EU Europe European"""
_ALIASES = {word: group.split() for group in _SAME.split("|") for word in group.split()}
_ENDINGS = "ians?|eans?|ans?|ese|ish|ic|ia|es|[aeiosy]"
_LINKS = "of|the|for|de|del|der|la|van|von|da|bin|al|&"
_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{M}\d]"
_PART = (
    r"(?:\p{Lu}\.(?:\p{Lu}\.)+|\p{Lu}\.(?= \p{Lu})|(?:Mrs?|Ms|Dr|St)\."
    rf"|(?:[ie]|al-)?\p{{Lu}}{_LETTER}*(?:['’]\p{{Lu}}\w+|(?:&\p{{Lu}}+s?\b)+|-\d{{1,3}}(?:\.\d+)?\b)?)"
)
_NAME = regex.compile(rf"(?<!{_LETTER}|°){_PART}(?:(?:-| (?:(?:{_LINKS}) ){{0,2}}){_PART}){{0,11}}")
_OPENING = re.compile(r"(?:^[\W\d]*|[.!?:;|\n—–]\W*|[\"“‘«(]| ')$")
_ACTS_AS_NAME = re.compile(r"['’]s\b| \(| (?:was born|was founded|said|says|wrote|died|married|et al)\b")
_FISCAL_YEAR = re.compile(r"[FC]Y-?\d{4}")  # It is checked as a figure.
_PASSAGE = 10_000  # characters; a longer text is a whole source
_ASCII_LETTERS = frozenset(string.ascii_letters)
_ACCENTS = re.compile("[\u0300-\u036f]")
_FILE_ENDING = r"\.[A-Za-z]{2,8}$"


@dataclass(frozen=True)
class Name:
    text: str
    words: tuple[str, ...]  # those that tell it from other names, without accents
    doubtful: bool  # it opens a sentence, and nothing after it shows that it is a name
    opens: bool = False  # its first capital may only be that of the sentence


def names_in(text: str) -> list[str]:
    """The proper names of a text as written, in order."""
    lines = [line for line in text.splitlines() if len(line.split()) <= 3 or not is_title(line)]
    names = [name for line in lines for name in find_names(line)]
    inner = {word for name in names for word in name.words[name.doubtful :]}
    return [name.text for name in names if name.words[-1] in inner]


def find_names(text: str) -> Iterator[Name]:
    """Every run of capitalised words that may be a name."""
    for run in _NAME.finditer(text):
        parts = run[0].split(" ")
        opens = bool(_OPENING.search(text, max(0, run.start() - 8), run.start()))
        while parts and (parts[0].islower() or (parts[0].istitle() and parts[0].lower() in STOP_WORDS)):
            parts, opens = parts[1:], False
        name = " ".join(parts)
        words = re.split(r" |-(?!\d)", fold(name))
        telling = tuple(word for word in words if _is_telling(word))
        if telling:
            ordinary = opens and telling[0] == words[0] and words[0][1:].islower()
            yield Name(name, telling, ordinary and not _ACTS_AS_NAME.match(text, run.end()), ordinary)


def is_title(text: str) -> bool:
    """Whether this is a heading in Title Case, where capitals say nothing."""
    long_words = [word for word in re.findall(r"[^\W\d_]{4,}", text) if word not in STOP_WORDS]
    return (
        len(long_words) > 1
        and not text.rstrip('"”) ').endswith(".")
        and not any(map(str.islower, long_words))
    )


def mention(name: Name, text: str) -> int:
    """How far `text` has the name: 2 in full or abbreviated, 1 in part, 0 not at all."""
    text, lower = _fold_source(text) if len(text) > _PASSAGE else _fold_source.__wrapped__(text)
    found = [word for word in name.words if _has_word(word, text, lower)]
    if (len(found) == len(name.words) and _are_close(found, text, lower)) or _has_acronym(name, text):
        return 2
    if name.doubtful and found == list(name.words[1:]) and len(found) > 1 and _are_close(found, text, lower):
        return 1
    return int(any(_stands_alone(word, name, text) for word in found))


def fold(text: str) -> str:
    """Text without accents."""
    return (
        _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
        if not text.isascii()
        else text
    )


@lru_cache(maxsize=128)
def _fold_source(text: str) -> tuple[str, str]:
    folded = fold(text)
    return folded, folded.lower()


def _are_close(words: list[str], text: str, lower: str) -> bool:
    """Whether one passage has all the words. A long source has most first and last names somewhere."""
    if len(words) == 1 or len(text) <= _PASSAGE or " ".join(words).lower() in lower:
        return True
    places = (at for word in words for at in islice(_places(word, text), 10))
    passages = (text[max(0, at - 100) : at + 100] for at in places)
    return any(all(_has_word(word, near, near.lower()) for word in words) for near in passages)


def _is_telling(word: str) -> bool:
    return (
        len(word.rstrip(".")) > 1
        and not word.islower()
        and not _FISCAL_YEAR.fullmatch(word)
        and (word.lower().rstrip(".") not in _COMMON or (word.isupper() and word.lower() in STOP_WORDS))
    )


def _places(word: str, text: str, ending: str = "") -> Iterator[int]:
    """Where the word stands whole. Compiling a pattern for each word would take longer than the search."""
    rest = re.compile(rf"{ending}(?![A-Za-z])")
    at = -1
    while (at := text.find(word, at + 1)) >= 0:
        if text[at - 1 : at] not in _ASCII_LETTERS and rest.match(text, at + len(word)):
            yield at


def _occurs(word: str, text: str, ending: str = "") -> bool:
    return next(_places(word, text, ending), None) is not None


def _has_word(word: str, text: str, lower: str) -> bool:
    """In any case, as a plural or demonym (Italy, Italian), or spelled out if it is an acronym."""
    if any(_occurs(alias, text, r"(?!(?<=\d)\.?\d)") for alias in _ALIASES.get(word, [word])):
        return True
    if model := re.fullmatch(r"([A-Za-z]+)-?([\d.]+)", word):
        return _occurs(model[1].lower(), lower, rf"[-‑ ]?{re.escape(model[2])}(?!\d)\w*")
    letters = re.sub("[.&]", "", word).removesuffix("s")
    if letters.isupper() and letters.isalpha():
        if len(letters) > 3 and _occurs(letters.lower(), lower):
            return True
        gap = rf"[a-z.]*,?[ -]?(?:(?:{_LINKS}|and|on|in) ){{0,2}}"
        in_lower_case = r"[a-z]{2,},?[ -](?:(?:of|and|for|&) )?".join(letters.lower())
        return bool(
            re.search(gap.join(letters) + "(?![A-Z])", text)
            or (len(text) <= _PASSAGE and re.search(rf"\b{in_lower_case}[a-z]{{2}}", lower))
        )
    stem = re.sub(rf"(?<=\w{{4}})(?:{_ENDINGS})$", "", word.lower())
    return _occurs(stem, lower, f"(?:{_ENDINGS})?" if len(stem) > 3 else "s?")


def _has_acronym(name: Name, text: str) -> bool:
    initials = "".join(word[0] for word in re.split("[ -]", fold(name.text)) if word[:1].isupper())
    forms = {initials, initials[name.doubtful :]}
    return any(len(form) > 1 and (_occurs(form, text) or ".".join(form) + "." in text) for form in forms)


def _stands_alone(word: str, name: Name, text: str) -> bool:
    """Whether the word is used for this name: "Smith" and "J. Smith" are Jane Smith, "John Smith" is not."""
    own = re.split("[ -]", fold(name.text))

    def fits(part: str) -> bool:
        part = part.rstrip(".")
        return part.islower() or part.lower() in _COMMON or any(mine.startswith(part) for mine in own)

    return any(
        run.start() <= at < run.end() and all(map(fits, re.split("[ -]", run[0])))
        for at in islice(_places(word, text), 20)
        for run in _NAME.finditer(text, max(0, at - 60), at + 80)
    ) or (name.doubtful and name.words[1:] == (word,) and _occurs(word.lower(), text))


def subject_of(title: str, opening: str) -> str:
    """What a source is about: its bare title or, if that is a meaningless file name, its opening name."""
    plain = re.split(rf" [-–—|] |\(|, |{_FILE_ENDING}", title.replace("_", " "))[0]
    if re.search(_FILE_ENDING, title) and term_set(plain).isdisjoint(term_set(opening[:1000])):
        return next((name.text for name in find_names(opening[:60])), "")
    return plain


def is_heading_for(heading: Terms, topic: Terms) -> bool:
    return likeness(heading, topic) >= 0.6
