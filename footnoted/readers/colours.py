"""When text is lost in the colour behind it, and what a quote shows in its place."""

import re
from collections.abc import Sequence

Colour = tuple[int, int, int]  # Red, green and blue, up to 255.

WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
BAR = "█"  # Stands for text under a bar, so that the words on either side do not read as neighbours.

FAINTEST_CONTRAST = 14
PALEST_BAR = 200  # A paler box blots text out without drawing the eye.


def from_hex(text: str | None) -> Colour | None:
    if not text or not re.fullmatch("#?[0-9A-Fa-f]{6}", text):
        return None
    red, green, blue = bytes.fromhex(text[-6:])
    return red, green, blue


def shade_of(colour: Sequence[int]) -> int:
    """From 0 for black to 255 for white."""
    red, green, blue = colour[:3]
    return (30 * red + 59 * green + 11 * blue) // 100


def lost_in(behind: Colour, text: str) -> tuple[str, str]:
    """What a person sees in the place of text of the same colour, and what Source Notes call it."""
    if shade_of(behind) < PALEST_BAR:
        return re.sub(r"\S(?:.*\S)?", BAR, text, flags=re.S), "blacked-out text"
    return "\t", "white text"  # A gap, which keeps the digits around it apart.


def are_alike(one: Sequence[int] | None, other: Sequence[int] | None) -> bool:
    """A colour that is not known is like no other."""
    if one is None or other is None:
        return False
    return all(abs(a - b) < FAINTEST_CONTRAST for a, b in zip(one, other, strict=True))
