"""Text that is in a PDF but that nobody sees, such as white on white."""

import ctypes
from contextlib import closing
from importlib import import_module
from typing import Any

from footnoted.readers.printed.shapes import STRUCK, Word

PIXELS = 1_200  # On the page's longer side.
FAINTEST_CONTRAST = 12  # Of 255.


def blank_unseen(words: list[Word], page: Any) -> bool:
    """Blank the faint words that leave no trace on a picture of the page. Tells whether there were any."""
    raw: Any = import_module("pypdfium2.raw")
    x, y = ctypes.c_int(), ctypes.c_int()
    found = False
    with closing(page.render(scale=PIXELS / max(*page.get_size(), 1), grayscale=True)) as bitmap:
        width, height, pixels = bitmap.width, bitmap.height, bytes(bitmap.buffer)

        def pixel(page_x: float, page_y: float) -> tuple[int, int]:
            raw.FPDF_PageToDevice(page.raw, 0, 0, width, height, 0, page_x, page_y, x, y)
            return min(max(x.value, 0), width), min(max(y.value, 0), height)

        for word in words:
            if word.is_faint:
                left, top = pixel(word.left, word.baseline + 0.6 * word.height)
                right, bottom = pixel(word.right, word.baseline - 0.1 * word.height)
                starts = range(top * bitmap.stride, bottom * bitmap.stride, bitmap.stride)
                size = bitmap.n_channels
                shades = b"".join(
                    pixels[start + left * size : start + right * size : size] for start in starts
                )
                if not shades or max(shades) - min(shades) < FAINTEST_CONTRAST:
                    word.text, found = STRUCK, True
    return found
