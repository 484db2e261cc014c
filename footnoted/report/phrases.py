"""The headings, marks and notes that code puts in a report, in the report's language where we have it."""

from functools import cache
from pathlib import Path

from footnoted.errors import Message

TRANSLATIONS = Path(__file__).with_name("translations")
LANGUAGES = {
    "ar": "Arabic",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "ja": "Japanese",
    "pt": "Portuguese",
    "ru": "Russian",
    "zh": "Chinese",
}
_OWN_NAMES = {
    "deutsch": "de",
    "español": "es",
    "français": "fr",
    "português": "pt",
    "русский": "ru",
    "中文": "zh",
    "日本語": "ja",
    "العربية": "ar",
}


class Phrases:
    """`say("References")` gives "Quellen". A phrase without a translation stays English."""

    def __init__(self, language: str) -> None:
        self._table = _table(code_of(language))

    def __call__(self, english: str | Message, **fields: object) -> str:
        if isinstance(english, Message):
            return self(english.phrase, **english.fields)
        fields = {name: self(one) if isinstance(one, Message) else one for name, one in fields.items()}
        phrase = self._table.get(english, english)
        return phrase.format(**fields) if fields else phrase

    def count(self, number: int, noun: str) -> str:
        return self("{n} " + (noun if number == 1 else f"{noun}s"), n=f"{number:,}")


def code_of(language: str) -> str:
    """The code of a language that we have phrases for, given its code or name; otherwise empty."""
    wanted = language.lower().replace("_", "-").partition("-")[0]
    known = (code for code, name in LANGUAGES.items() if wanted in (code, name.lower()))
    return next(known, _OWN_NAMES.get(wanted, ""))


def language_name(language: str) -> str:
    return language if "-" in language else LANGUAGES.get(code_of(language), language)


def in_any_language(*english: str) -> list[str]:
    return list(dict.fromkeys(_table(code).get(text, text) for text in english for code in LANGUAGES))


@cache
def _table(code: str) -> dict[str, str]:
    if code in ("", "en"):
        return {}
    lines = (TRANSLATIONS / f"{code}.txt").read_text("utf-8").splitlines()
    return dict(line.split(" | ") for line in lines)
