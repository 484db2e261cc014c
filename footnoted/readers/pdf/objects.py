"""The objects that a PDF page is drawn from, in the order in which they are painted."""

import ctypes
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from itertools import compress, count, repeat
from typing import Any, NamedTuple

from footnoted.readers.pdf.shapes import Box

MAX_DEPTH = 4

_NOT_DRAWN = (3, 7)  # Render modes.
_FORM = 5  # A kind of object.
_LAYER_TAG = "OC\0".encode("utf-16-le")

Matrix = tuple[float, float, float, float, float, float]
SAME: Matrix = (1, 0, 0, 1, 0, 0)


class Texts(NamedTuple):
    """Text objects with nothing else painted between them."""

    addresses: list[int]
    modes: list[int]  # Whether each is filled, outlined or not drawn.
    matrix: Matrix  # From their space to the page's.
    window: Box  # What the page and the forms around them let show.


class Drawn(NamedTuple):
    """A path or a picture."""

    handle: Any
    kind: int
    matrix: Matrix


def objects_of(page: Any) -> Iterator[Texts | Drawn]:
    """With what a form holds in the form's place."""
    raw: Any = import_module("pypdfium2.raw")

    def visit(addresses: list[int], matrix: Matrix, window: Box, depth: int) -> Iterator[Texts | Drawn]:
        addresses = _shown(addresses)
        modes = modes_of(addresses)
        start = 0
        for at in [*(at for at, mode in enumerate(modes) if mode < 0), len(modes)]:  # Only text has a mode.
            if start < at:
                yield Texts(addresses[start:at], modes[start:at], matrix, window)
            start = at + 1
            if at == len(modes):
                break
            handle = ctypes.cast(addresses[at], raw.FPDF_PAGEOBJECT)
            kind = raw.FPDFPageObj_GetType(handle)
            if kind != _FORM:
                yield Drawn(handle, kind, matrix)
            elif depth < MAX_DEPTH:
                shown = window_of(addresses[at], matrix, window)
                yield from visit(_in_form(addresses[at]), matrix_of(handle, matrix), shown, depth + 1)

    return visit(on_page(page), SAME, sheet_of(page), 0)


def on_page(page: Any) -> list[int]:
    return _each("FPDFPage_GetObject", page.raw, range(_quick("FPDFPage_CountObjects", "ia")(page.raw)))


def forms_among(addresses: list[int]) -> dict[int, list[int]]:
    """With what each holds."""
    kinds = map(_quick("FPDFPageObj_GetType", "ia"), addresses)
    return {one: _in_form(one) for one, kind in zip(addresses, kinds, strict=True) if kind == _FORM}


def layer_marks(addresses: list[int]) -> dict[int, tuple[int, ...]]:
    """For the objects that have any, the addresses of the marks that put them in layers."""
    found: dict[int, tuple[int, ...]] = {}
    for level in count():
        marks = list(map(_quick("FPDFPageObj_GetMark", "aai"), addresses, repeat(level)))
        if layers := set(filter(_is_a_layers, set(marks) - {None})):
            for address, mark in zip(addresses, marks, strict=True):
                if mark in layers:
                    found[address] = (*found.get(address, ()), mark)
        if not (addresses := list(compress(addresses, marks))):
            break
    return found


def modes_of(addresses: list[int]) -> list[int]:
    """Their render modes, which are negative for all but text."""
    return list(map(_quick("FPDFTextObj_GetTextRenderMode", "ia"), addresses))


def is_drawn(opacity: int, mode: int) -> bool:
    return mode not in _NOT_DRAWN and opacity >= 15


def sheet_of(page: Any) -> Box:
    left, bottom, right, top = page.get_bbox()
    return Box(left, right, bottom, top)


def window_of(address: int, matrix: Matrix, window: Box) -> Box:
    """The part of `window` to which the object is clipped, as a cropped figure is. Only boxes count."""
    clip = _quick("FPDFPageObj_GetClipPath", "aa")(address)
    for path in range(_quick("FPDFClipPath_CountPaths", "ia")(clip)):
        corners = _quick("FPDFClipPath_CountPathSegments", "iai")(clip, path)
        if 0 < corners <= 5:
            x, y, points = ctypes.c_float(), ctypes.c_float(), []
            for at in range(corners):
                segment = _quick("FPDFClipPath_GetPathSegment", "aaii")(clip, path, at)
                _quick("FPDFPathSegment_GetPoint", "iaaa")(segment, ctypes.byref(x), ctypes.byref(y))
                points.append((x.value, y.value))
            window = window.shared_with(box_around(points, matrix))
    return window


def owners_of(textpage: Any) -> list[int]:
    """For each character, the address of its text object."""
    owners = _each("FPDFText_GetTextObject", textpage.raw, range(textpage.count_chars()))
    return [owner or 0 for owner in owners]  # The spaces that pdfium adds have none.


def fill_colours(addresses: Sequence[int]) -> list[list[int]]:
    """Their reds, greens, blues and opacities."""
    return _fours("FPDFPageObj_GetFillColor", addresses, "I")


def bounds(addresses: Sequence[int]) -> list[list[float]]:
    """Their left, bottom, right and top edges."""
    return _fours("FPDFPageObj_GetBounds", addresses, "f")


def show(addresses: Iterable[int], is_shown: bool) -> None:
    """On pictures of the page, and in text that is taken from now on. The file stays as it is."""
    list(map(_quick("FPDFPageObj_SetIsActive", "iai"), addresses, repeat(is_shown)))


def matrix_of(handle: Any, outer: Matrix) -> Matrix:
    """From the object's own space to the page's."""
    raw: Any = import_module("pypdfium2.raw")
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, own)
    a, b, c, d, e, f = outer
    return (
        own.a * a + own.b * c,
        own.a * b + own.b * d,
        own.c * a + own.d * c,
        own.c * b + own.d * d,
        own.e * a + own.f * c + e,
        own.e * b + own.f * d + f,
    )


def box_around(points: list[tuple[float, float]], matrix: Matrix) -> Box:
    a, b, c, d, e, f = matrix
    xs = [a * x + c * y + e for x, y in points]
    ys = [b * x + d * y + f for x, y in points]
    return Box(min(xs), max(xs), min(ys), max(ys))


def _in_form(form: int) -> list[int]:
    return _each("FPDFFormObj_GetObject", form, range(_quick("FPDFFormObj_CountObjects", "ia")(form)))


def _shown(addresses: list[int]) -> list[int]:
    states = (ctypes.c_int * len(addresses))()
    places = count(ctypes.addressof(states), ctypes.sizeof(ctypes.c_int))
    list(map(_quick("FPDFPageObj_GetIsActive", "iaa"), addresses, places))
    return list(compress(addresses, states))


def _is_a_layers(mark: int) -> bool:
    name, length = ctypes.create_string_buffer(len(_LAYER_TAG)), ctypes.c_ulong()
    _quick("FPDFPageObjMark_GetName", "iaaia")(mark, name, len(name), ctypes.byref(length))
    return name.raw == _LAYER_TAG


def _each(getter: str, holder: Any, positions: range) -> list[int]:
    return list(map(_quick(getter, "aai"), repeat(ctypes.cast(holder, ctypes.c_void_p).value), positions))


def _fours(getter: str, addresses: Sequence[int], type_code: Any) -> list[list[Any]]:
    """The getter writes four numbers, of four bytes each, for each object."""
    room = ctypes.create_string_buffer(16 * len(addresses))
    start = ctypes.addressof(room)
    places = (range(start + offset, start + len(room), 16) for offset in (0, 4, 8, 12))
    list(map(_quick(getter, "iaaaaa"), addresses, *places))
    numbers = memoryview(room.raw).cast(type_code).tolist()
    return [numbers[at::4] for at in range(4)]


@cache
def _quick(name: str, types: str) -> Any:
    """Browsers draw each letter as an object. With plain addresses, pdfium is asked three times as quickly.

    `types` has an "a" for an address or an "i" for an integer: the result's, then the arguments'.
    """
    signature = ctypes.PYFUNCTYPE(*({"a": ctypes.c_void_p, "i": ctypes.c_int}[code] for code in types))
    return ctypes.cast(getattr(import_module("pypdfium2.raw"), name), signature)
