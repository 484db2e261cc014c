"""What a PDF page draws besides its text: thin lines, filled shapes and pictures."""

import ctypes
from importlib import import_module
from math import hypot
from typing import Any

from footnoted.readers.colours import shade_of
from footnoted.readers.pdf.objects import SAME, Matrix, Texts, box_around, matrix_of, objects_of
from footnoted.readers.pdf.shapes import Box, Cover, Rule

MAX_SHAPES = 20_000  # A page with more is a map or a plot.
MAX_SEGMENTS = 2_000
THICKEST_RULE = 3.2  # pdfium's bounds of a stroke are twice its width.


class Drawings:
    def __init__(self, page: Any, quarter_turns: int) -> None:
        self.rules: list[Rule] = []
        self.dividers: list[Box] = []  # The upright lines.
        self.fills: list[Cover] = []
        self.pictures: list[Cover] = []
        self.texts: list[tuple[int, Texts]] = []  # With their order of painting.
        self.shapes = 0  # Where a page has very many and no text, its letters were turned into outlines.
        self._raw: Any = import_module("pypdfium2.raw")
        self._quarter_turns = quarter_turns
        self._floats = [ctypes.c_float() for _ in range(4)]
        self._colour = [ctypes.c_uint() for _ in range(4)]
        for order, drawn in enumerate(objects_of(page)):
            if isinstance(drawn, Texts):
                self.texts.append((order, drawn))
            elif drawn.kind == self._raw.FPDF_PAGEOBJ_IMAGE:
                box = self._bounds(drawn.handle, drawn.matrix)
                self.pictures.append(Cover(box, order, address=ctypes.addressof(drawn.handle.contents)))
            elif drawn.kind == self._raw.FPDF_PAGEOBJ_PATH and self.shapes < MAX_SHAPES:
                self.shapes += 1
                self._path(drawn.handle, drawn.matrix, order)
        self.rules = _joined(self.rules)
        self.picture_area = sum(picture.box.area for picture in self.pictures)

    def _path(self, path: Any, matrix: Matrix, order: int) -> None:
        raw, fills, strokes = self._raw, ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, fills, strokes)
        segments = raw.FPDFPath_CountSegments(path)
        # One path may hold many separate lines. Five points are one rectangle.
        has_parts = 4 <= segments <= MAX_SEGMENTS and segments != 5
        boxes = self._parts(path, segments, matrix) if has_parts else [self._bounds(path, matrix)]

        level, upright = [], []
        for box in (box.turned(self._quarter_turns) for box in boxes):
            width, height = box.right - box.left, box.top - box.bottom
            if width > 2 and height <= min(THICKEST_RULE, width / 2):
                level.append(Rule(box.left, box.right, (box.bottom + box.top) / 2))
            elif height > 7 and width <= THICKEST_RULE:
                upright.append(box)
        if level or upright:
            shade, opacity = self._paint(path, of_outline=bool(strokes.value))
            if shade < 190 and opacity > 60:  # Shading, a highlight and a chart's faint grid are no rules.
                self.rules += level
                self.dividers += upright

        if fills.value:
            self._fill(path, boxes or [self._bounds(path, matrix)], order, of_outline=False)
        elif self._pen(path, matrix) > THICKEST_RULE:  # A felt-tip.
            self._fill(path, [self._bounds(path, matrix)], order, of_outline=True)

    def _fill(self, path: Any, boxes: list[Box], order: int, of_outline: bool) -> None:
        if boxes := [box for box in boxes if min(box.right - box.left, box.top - box.bottom) > THICKEST_RULE]:
            shade, opacity = self._paint(path, of_outline)
            self.fills += [Cover(box, order, shade) for box in boxes if opacity > 230]

    def _parts(self, path: Any, segments: int, outer: Matrix) -> list[Box]:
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
        matrix = matrix_of(path, outer)
        return [box_around(points, matrix) for points in parts if len(points) > 1]

    def _paint(self, path: Any, of_outline: bool) -> tuple[int, int]:
        """Its shade and its opacity."""
        raw = self._raw
        get_colour = raw.FPDFPageObj_GetStrokeColor if of_outline else raw.FPDFPageObj_GetFillColor
        colour = [part.value for part in self._colour] if get_colour(path, *self._colour) else [0] * 4
        return shade_of(colour), colour[3]

    def _pen(self, path: Any, outer: Matrix) -> float:
        """The width of its outline."""
        self._raw.FPDFPageObj_GetStrokeWidth(path, width := self._floats[0])
        return width.value * hypot(*matrix_of(path, outer)[:2])

    def _bounds(self, drawn: Any, matrix: Matrix) -> Box:
        self._raw.FPDFPageObj_GetBounds(drawn, *self._floats)
        left, bottom, right, top = self._floats
        if matrix is SAME:
            return Box(left.value, right.value, bottom.value, top.value)
        return box_around([(left.value, bottom.value), (right.value, top.value)], matrix)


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
