"""Tick boxes that a page only draws, as a form does once it is printed."""

from footnoted.readers.pdf.annotations import CROSSED, UNTICKED
from footnoted.readers.pdf.drawings import Drawings, Small
from footnoted.readers.pdf.shapes import Box, Word

MOST_SHAPES = 1_000  # A page with more is a plot.
SMALLEST, LARGEST = 5.5, 22

_TYPED_BOXES = "☐□❑❒○"
_TYPED_MARKS = frozenset("xX×✓✔✕✖✗✘√●•■")


def drawn_ticks(
    words: list[Word], drawings: Drawings, fields: list[Box], added: list[Box]
) -> tuple[list[Word], list[tuple[str, Box]]]:
    """The words without the marks that were typed into boxes, and each box with what it shows.

    `fields` are a form's own, which say what they hold. What was `added` on top of the page may be a mark.
    """
    shapes = drawings.small if len(drawings.small) <= MOST_SHAPES else []
    marks = [*(shape.box for shape in shapes), *added]
    for word in words:
        if word.text and word.text[0] in _TYPED_BOXES:
            box = Box(
                word.left, word.left + 0.8 * word.height, word.baseline - 1, word.baseline + 0.8 * word.height
            )
            if any(_is_in(mark, box) for mark in marks):
                word.text = CROSSED + word.text[1:]
            fields = [*fields, box]

    found: list[tuple[Small, bool]] = []
    typed: set[int] = set()
    frames = [shape for shape in [*shapes, *_of_four_lines(drawings)] if _may_be_a_box(shape)]
    for shape in sorted(frames, key=lambda shape: (-round(shape.box.area / 20), shape.is_solid)):
        box = shape.box
        if any(map(box.meets, fields)) or any(_is_in(box, other.box) for other, _ in found):
            continue
        level = [word for word in words if box.bottom < word.baseline + 0.3 * word.height < box.top]
        inside = [word for word in level if word.left < box.right - 1 and box.left + 1 < word.right]
        is_labelled = any(word not in inside and box.top - box.bottom > 0.55 * word.height for word in level)
        if is_labelled and all(word.text in _TYPED_MARKS for word in inside):
            typed.update(map(id, inside))
            others = [
                one.box for one in shapes if one is not shape and (one.is_solid or not _are_same(one, shape))
            ]
            is_marked = any(_is_in(mark, box) for mark in [*others, *added])
            found.append((shape, shape.is_solid or bool(inside) or is_marked))
    entries = [
        (CROSSED if is_marked else UNTICKED, one.box) for one, is_marked in found if _is_choice(one, found)
    ]
    return [word for word in words if id(word) not in typed] if typed else words, entries


def _is_choice(shape: Small, found: list[tuple[Small, bool]]) -> bool:
    """A solid square or a circle may be a bullet or a chart's key. Of choices, only some are marked."""
    if not (shape.is_solid or shape.is_round):
        return True
    near = [
        is_marked
        for other, is_marked in found
        if other.is_round == shape.is_round
        and abs(other.box.area - shape.box.area) < 0.4 * shape.box.area
        and (abs(other.box.left - shape.box.left) < 2 or abs(other.box.bottom - shape.box.bottom) < 2)
        and not (shape.is_round and other.is_solid)
    ]
    return len(set(near)) == 2 and not (shape.is_round and shape.is_solid)


def _may_be_a_box(shape: Small) -> bool:
    width, height = shape.box.right - shape.box.left, shape.box.top - shape.box.bottom
    return shape.is_closed and SMALLEST < height < LARGEST and abs(width - height) < 0.2 * height


def _of_four_lines(drawings: Drawings) -> list[Small]:
    short = [rule for rule in drawings.rules if SMALLEST < rule.right - rule.left < LARGEST][:MOST_SHAPES]
    boxes = [
        Box(middle - half, middle + half, low.level, high.level)
        for low in short
        for high in short
        if abs(low.left - high.left) < 1 and SMALLEST < high.level - low.level < low.right - low.left + 1
        for middle, half in [((low.left + low.right) / 2, (high.level - low.level) / 2)]
    ]

    def has_side(box: Box, x: float) -> bool:
        side = Box(x - 1, x + 1, box.bottom + 2, box.top - 2)
        return any(side.meets(one) and one.top - one.bottom < LARGEST for one in drawings.dividers)

    return [
        Small(box, is_closed=True) for box in boxes if has_side(box, box.left) and has_side(box, box.right)
    ]


def _is_in(mark: Box, box: Box) -> bool:
    """A tick by hand juts out of its box, so its middle decides."""
    x, y = (mark.left + mark.right) / 2, (mark.bottom + mark.top) / 2
    return box.left < x < box.right and box.bottom < y < box.top + 1 and mark.area < 6 * box.area


def _are_same(one: Small, other: Small) -> bool:
    """An outline may be drawn twice, or doubled."""
    return one.is_closed and one.box.area > 0.6 * other.box.area
