"""Token counts without a tokenizer. They err high, since small vocabularies spend more."""

import re

_LETTERS_AND_SPACES = re.compile(r"[A-Za-z ]+")


def estimate(text: str) -> int:
    rest = _LETTERS_AND_SPACES.sub("", text)
    digits_and_marks = len(rest.encode("ascii", "ignore"))
    other_bytes = len(rest.encode(errors="replace")) - digits_and_marks
    # Accents mark a language whose words split into more pieces than English ones.
    letters_a_token = 2.8 if other_bytes * 50 > len(text) else 4.0
    return int((len(text) - len(rest)) / letters_a_token + digits_and_marks + other_bytes * 0.85) + 1


def clip(text: str, tokens: int) -> str:
    """The start of `text` that fits in `tokens`."""
    while text and (size := estimate(text)) > tokens:
        text = text[: max(0, len(text) * tokens // size - 2)]
        text += "…"
        if len(text) <= 2:
            return ""
    return text
