"""Pieces of formatted text, joined so that no figure changes."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from footnoted.language.sentences import split_sentences
from footnoted.readers import characters
from footnoted.readers import document as whole
from footnoted.readers.characters import raised
from footnoted.readers.colours import BAR, Colour, are_alike, lost_in
from footnoted.readers.document import Block, Document, in_parts, retouched
from footnoted.readers.html.tree import UNKNOWN

UNREAD_SIGNS = "sentences with a formula, symbol or command that could not be read"

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Look(NamedTuple):
    is_unseen: bool = False  # Struck out or hidden.
    shift: int = 0  # Above or below the line, by its sign.
    font: str = ""  # Named only if it draws other signs than letters.
    is_bold: bool = False
    ink: Colour | None = None
    behind: Colour | None = None

    @property
    def is_lost(self) -> bool:
        return are_alike(self.ink, self.behind)


PLAIN = Look()


def joined(runs: Iterable[tuple[str, Look]], leave_out: Callable[[str], None]) -> str:
    seen = []
    for text, look in runs:
        if look.behind and look.is_lost and text.strip() and not look.is_unseen:
            text, reason = lost_in(look.behind, text)
            leave_out(reason)
            seen.append((text, 0))
        elif not look.is_unseen:
            seen.append((_in_font(text, look.font), look.shift))
        elif text.strip():
            leave_out("struck-out or hidden text")
            if text != text.strip():
                seen.append(("\n", 0))  # The space that it held still parts its neighbours.

    parts: list[str] = []
    for shift, group in groupby(seen, lambda run: run[1]):
        text = "".join(run[0] for run in group)
        if shift and (core := text.strip()):
            follows_digit = bool(parts) and parts[-1][-1:].isdigit()
            lowered = core.translate(_LOWERED) if follows_digit else core
            text = text.replace(core, raised(core) if shift > 0 else lowered)
        is_touching = parts and not shift and parts[-1][-1:].isdecimal() and text[:1].isdecimal()
        parts.append(f" {text}" if is_touching else text)
    return retouched(whole.joined([text for text, _ in seen]), on_one_line("".join(parts)))


def on_one_line(text: str) -> str:
    """With only a space between them, 12 above 450 would read as 12 450."""
    if "\n" not in text and "\t" not in text and BAR not in text:
        return text.strip()
    text = re.sub(rf"{BAR}(?:\s*+{BAR})++", BAR, text)  # One for all the runs under it.
    text = re.sub(r"\t(?<!\s\t)\s*+(?=[.,;:](?!\d))", "", text)
    return " ".join(re.sub(r"(?<=\d) *+[\n\t]\s*+(?=\d)", "; ", text).split())


def without_unknown(text: str, document: Document) -> str:
    if UNKNOWN not in text:
        return text
    document.leave_out(UNREAD_SIGNS)
    return " ".join(sentence for sentence in split_sentences(text) if UNKNOWN not in sentence)


def add_readable(block: Block, document: Document, omission: str = UNREAD_SIGNS) -> None:
    """Its sentences that hold something unknown are set aside, so that nobody quotes them."""
    if UNKNOWN not in block.text:
        document.add(block)
        return
    document.leave_out(omission)
    sentences = in_parts(block.text, split_sentences(block.text))
    document.add(replace(block, text=whole.joined([one for one in sentences if UNKNOWN not in one], " ")))
    rest = whole.joined([one for one in sentences if UNKNOWN in one], " ")
    shown = retouched(rest, rest.replace(UNKNOWN, characters.UNKNOWN))
    document.add(replace(block, text=shown, furniture=block.furniture or "aside"))


def sign_font(name: str) -> str:
    name = name.strip("'\" ")
    return "" if characters.codes_of(name) is None else name


def _in_font(text: str, font: str) -> str:
    return characters.as_shown(text, font).replace(characters.UNKNOWN, UNKNOWN) if font else text
