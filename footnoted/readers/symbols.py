"""Fonts that draw other signs than the letters stored: an "m" in the Symbol font shows as "µ"."""

import re
from functools import lru_cache

UNKNOWN = "\ufffd"  # A sentence that holds this is left out, and counted as garbled.

# Word and many PDFs store such a font's codes in a private part of Unicode, from here on.
_PRIVATE = 0xF000

_SYMBOL_ROWS = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?",
    0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    0x60: "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
    0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    0xE0: "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\ufffd⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
}
SYMBOL = {start + at: sign for start, row in _SYMBOL_ROWS.items() for at, sign in enumerate(row)}

# Of the picture fonts, only the ticks, boxes, arrows and bullets are known.
_WINGDINGS = {
    **dict(zip(b"\xfb\xfc\xfd\xfexo\xa8pqr", "✗✓☒☑☒☐☐☐☐☐", strict=True)),
    **dict(zip(b"\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xef\xf0\xf1\xf2", "←→↑↓" * 3, strict=True)),
    **dict(zip(b"JKL(*\xab", "☺😐☹☎✉★", strict=True)),
    **dict.fromkeys(b"lnuv\x9e\x9f\xa0\xa7\xd8", "•"),
}
# LibreOffice draws both fonts with one of its own, and keeps their codes. A code that both use is unknown.
_OPEN_SYMBOL = {
    **{code: sign for code, sign in SYMBOL.items() if code not in _WINGDINGS or code < 0x40},
    **{code: sign for code, sign in _WINGDINGS.items() if code > 0xA0},
}
_CODES_BY_FONT = {
    r"opensymbol": _OPEN_SYMBOL,
    r"symbol(?:mt|ps|std)?|standardsym\w*": SYMBOL,
    r"wingdings": _WINGDINGS,
    r"wingdings2": dict(zip(b"OPQRST\xa3\x97", "✗✓☒☑☒☒☐•", strict=True)),
    r"webdings": dict(zip(b"arc", "✓✗☐", strict=True)),
    r"(?:itc)?zapfdingbats\w*|monotypesorts": dict(zip(b"345678lno", "✓✔✕✖✗✘●■☐", strict=True)),
    r"wingdings3|mtextra|marlett|bookshelfsymbol\d": {},
}


@lru_cache(maxsize=256)
def codes_of(font: str) -> dict[int, str] | None:
    """What each code shows in this font. None for an ordinary font, which shows what is stored."""
    # A PDF names a font like "ABCDEF+Wingdings-Regular".
    family = re.split("[,-]", font.rpartition("+")[2])[0].replace(" ", "").lower()
    return next((codes for name, codes in _CODES_BY_FONT.items() if re.fullmatch(name, family)), None)


def as_shown(text: str, font: str, keep: str = "") -> str:
    """The signs that a person sees. The characters in `keep` are known to be right already."""
    codes = codes_of(font)
    if codes is None:
        return text
    shown = []
    for character in text:
        code = ord(character)
        if _PRIVATE <= code <= _PRIVATE + 0xFF:
            code -= _PRIVATE
        is_right = code > 0xFF or code <= 0x20 or character in keep
        shown.append((chr(code) if code == 0x20 else character) if is_right else codes.get(code, UNKNOWN))
    return "".join(shown)
