"""What a PDF page draws besides its text: thin lines, and pictures."""

import ctypes
from collections.abc import Iterator
from importlib import import_module
from itertools import repeat
from typing import Any

from footnoted.readers.printed.shapes import Box, Rule

MAX_OBJECTS = 20_000  # A page with more is a map or a plot.
MAX_DEPTH = 4
MAX_SEGMENTS = 2_000
THICKEST_RULE = 3.2  # pdfium's bounds of a stroke are twice its width.

_Matrix = tuple[float, float, float, float, float, float]
_SAME: _Matrix = (1, 0, 0, 1, 0, 0)


class Drawings:
    def __init__(self, page: Any, quarter_turns: int) -> None:
        self.rules: list[Rule] = []
        self.dividers: list[Box] = []  # The upright lines.
        self.picture_area = 0.0
        self.shapes = 0  # Where a page has very many and no text, its letters were turned into outlines.
        self._raw: Any = import_module("pypdfium2.raw")
        self._quarter_turns = quarter_turns
        self._floats = [ctypes.c_float() for _ in range(4)]
        self._colour = [ctypes.c_uint() for _ in range(4)]
        self._objects_left = MAX_OBJECTS
        self._visit(_all_but_text(page), _SAME, 0)
        self.rules = _joined(self.rules)

    def _visit(self, objects: Iterator[Any], matrix: _Matrix, depth: int) -> None:
        raw = self._raw
        for each in objects:
            kind = raw.FPDFPageObj_GetType(each)
            self._objects_left -= kind != raw.FPDF_PAGEOBJ_TEXT
            if self._objects_left < 0:
                return
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self.shapes += 1
                self._path(each, matrix)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                box = self._bounds(each, matrix)
                self.picture_area += (box.right - box.left) * (box.top - box.bottom)
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < MAX_DEPTH:
                inner = (
                    raw.FPDFFormObj_GetObject(each, at) for at in range(raw.FPDFFormObj_CountObjects(each))
                )
                self._visit(inner, self._matrix_of(each, matrix), depth + 1)

    def _path(self, path: Any, matrix: _Matrix) -> None:
        segments = self._raw.FPDFPath_CountSegments(path)
        # One path may hold many separate lines. Five points are one rectangle.
        has_parts = 4 <= segments <= MAX_SEGMENTS and segments != 5
        boxes = self._parts(path, segments, matrix) if has_parts else [self._bounds(path, matrix)]
        level, upright = [], []
        for box in boxes:
            width, height = box.right - box.left, box.top - box.bottom
            if width > 2 and height <= min(THICKEST_RULE, width / 2):
                level.append(Rule(box.left, box.right, (box.bottom + box.top) / 2))
            elif height > 7 and width <= THICKEST_RULE:
                upright.append(box)
        if (level or upright) and self._is_inked(path):
            self.rules += level
            self.dividers += upright

    def _parts(self, path: Any, segments: int, outer: _Matrix) -> list[Box]:
        raw, (x, y) = self._raw, self._floats[:2]
        parts: list[list[tuple[float, float]]] = []
        for at in range(segments):
            segment = raw.FPDFPath_GetPathSegment(path, at)
            kind = raw.FPDFPathSegment_GetType(segment)
            if kind == raw.FPDF_SEGMENT_BEZIERTO:
                return []
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            if kind == raw.FPDF_SEGMENT_MOVETO or not parts:
                parts.append([])
            parts[-1].append((x.value, y.value))
        matrix = self._matrix_of(path, outer)
        return [self._box(points, matrix) for points in parts if len(points) > 1]

    def _is_inked(self, path: Any) -> bool:
        """A table's shading, a highlight and a chart's faint grid are no rules."""
        fills, strokes = ctypes.c_int(), ctypes.c_int()
        self._raw.FPDFPath_GetDrawMode(path, fills, strokes)
        get_colour = (
            self._raw.FPDFPageObj_GetStrokeColor if strokes.value else self._raw.FPDFPageObj_GetFillColor
        )
        if not get_colour(path, *self._colour):
            return False
        red, green, blue, opacity = (part.value for part in self._colour)
        return 0.3 * red + 0.6 * green + 0.1 * blue < 190 and opacity > 60

    def _bounds(self, drawn: Any, matrix: _Matrix) -> Box:
        self._raw.FPDFPageObj_GetBounds(drawn, *self._floats)
        left, bottom, right, top = self._floats
        if matrix is _SAME:
            return Box(left.value, right.value, bottom.value, top.value).turned(self._quarter_turns)
        return self._box([(left.value, bottom.value), (right.value, top.value)], matrix)

    def _box(self, points: list[tuple[float, float]], matrix: _Matrix) -> Box:
        a, b, c, d, e, f = matrix
        xs = [a * x + c * y + e for x, y in points]
        ys = [b * x + d * y + f for x, y in points]
        return Box(min(xs), max(xs), min(ys), max(ys)).turned(self._quarter_turns)

    def _matrix_of(self, drawn: Any, outer: _Matrix) -> _Matrix:
        """From the object's own space to the page's."""
        own = self._raw.FS_MATRIX()
        self._raw.FPDFPageObj_GetMatrix(drawn, own)
        a, b, c, d, e, f = outer
        return (
            own.a * a + own.b * c,
            own.a * b + own.b * d,
            own.c * a + own.d * c,
            own.c * b + own.d * d,
            own.e * a + own.f * c + e,
            own.e * b + own.f * d + f,
        )


def _all_but_text(page: Any) -> Iterator[Any]:
    """Browsers draw each letter as an object. Plain addresses pass over those three times as quickly."""
    raw: Any = import_module("pypdfium2.raw")
    address, number = ctypes.c_void_p, ctypes.c_int
    object_at = ctypes.cast(raw.FPDFPage_GetObject, ctypes.PYFUNCTYPE(address, address, number))
    kind_of = ctypes.cast(raw.FPDFPageObj_GetType, ctypes.PYFUNCTYPE(number, address))
    pages = repeat(ctypes.cast(page.raw, address).value)
    kinds = map(kind_of, map(object_at, pages, range(raw.FPDFPage_CountObjects(page.raw))))
    text = raw.FPDF_PAGEOBJ_TEXT
    return (raw.FPDFPage_GetObject(page.raw, at) for at, kind in enumerate(kinds) if kind != text)


def _joined(rules: list[Rule]) -> list[Rule]:
    """A line is often drawn in pieces, one for each cell or word. Gives them from the bottom up."""
    joined: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: (round(rule.level), rule.left)):
        last = joined[-1] if joined else None
        if last and round(last.level) == round(rule.level) and rule.left < last.right + 0.8:
            last.right = max(last.right, rule.right)
        else:
            joined.append(rule)
    return sorted(joined, key=lambda rule: rule.level)
