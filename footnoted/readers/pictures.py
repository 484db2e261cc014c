"""Which files are pictures, and whether the `ocr` extra is there to read them."""

from functools import cache
from importlib.util import find_spec

from footnoted.readers.file import File

CURE = 'to read scans, run pip install ".[ocr]" in a clone of footnoted'
SUFFIXES = ".png .jpg .jpeg .tif .tiff .webp .bmp"

_STARTS = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"II*\0", b"MM\0*")


@cache
def can_be_read() -> bool:
    return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))


def is_picture(file: File) -> bool:
    """Pictures on the web are left alone."""
    data = file.data if file.is_local else b""
    is_bitmap = data.startswith(b"BM") and data[6:10] == bytes(4)
    return data.startswith(_STARTS) or data[8:15] == b"WEBPVP8" or is_bitmap
