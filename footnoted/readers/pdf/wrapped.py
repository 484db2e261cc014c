"""Rows that were drawn cell by cell: after a cell of several lines, the text climbs back up to the next."""

import re
from dataclasses import replace
from itertools import pairwise

from footnoted.readers.html.formulas import superscript
from footnoted.readers.pdf.runs import with_signs_attached
from footnoted.readers.pdf.shapes import Line, Word, overlap, word_count
from footnoted.readers.tables.cells import is_amount, kept_apart

TALLEST_ROW = 14  # In lines. A longer climb is one to the next column of text.
HALF_A_LINE = 0.65  # With some slack: cells may be centred in their row.


_MARK = re.compile(r"\(?[\da-z]{1,2}\)?")


def with_rows_joined(lines: list[Line]) -> list[Line]:
    return [line for band in _bands(lines) for line in (_joined(band) if len(band) > 1 else band)]


def _bands(lines: list[Line]) -> list[list[Line]]:
    """A band is the lines that climbs tie together. Most bands are a single line."""
    bands: list[list[Line]] = []
    for line in lines:
        if bands and not line.opens_column and (start := _band_reached(line, bands)) is not None:
            bands[start:] = [[*(each for band in bands[start:] for each in band), line]]
        else:
            bands.append([line])
    return bands


def _band_reached(line: Line, bands: list[list[Line]]) -> int | None:
    """The earliest band that this line stands beside."""
    last = bands[-1][-1]
    slack = HALF_A_LINE * min(line.height, last.height)
    if line.baseline < last.baseline - slack:
        is_inside = line.baseline > min(each.baseline for each in bands[-1]) - slack
        return len(bands) - 1 if is_inside and len(bands[-1]) < 200 else None
    if line.left < last.cells[-1].right - 0.5 * line.height:
        return None
    start = len(bands) - 1
    while start and min(each.baseline for each in bands[start - 1]) < line.baseline + slack:
        if len(bands) - start > TALLEST_ROW or bands[start][0].opens_column:
            return None
        if bands[start - 1][-1].baseline < bands[start][0].baseline:
            break  # That one lies in an earlier column.
        start -= 1
    return start if line.baseline - last.baseline < 1.3 * TALLEST_ROW * line.height else None


def _joined(band: list[Line]) -> list[Line]:
    if _are_tables_side_by_side(band):
        for before, line in pairwise(band):
            line.opens_column = line.baseline > before.baseline
        return band
    pieces = [cell for line in band for cell in line.cells]
    height = _usual_height(band)
    for piece in pieces:
        if piece.height < 0.8 * height and _MARK.fullmatch(piece.text):
            piece.text = superscript(piece.text, "")

    columns: list[list[Word]] = []
    for piece in sorted(pieces, key=lambda cell: cell.left):
        if columns and any(overlap(piece, other) > 0 for other in columns[-1]):
            columns[-1].append(piece)
        else:
            columns.append([piece])
    if _are_columns_of_text(columns):
        return band
    levels = [_levels(column) for column in columns]
    if all(len(level) == 1 for column in levels for level in column):
        cells = with_signs_attached([_cell([piece for [piece] in column]) for column in levels])
        top, foot = max(line.baseline for line in band), min(line.foot for line in band)
        return [replace(band[0], cells=cells, baseline=top, foot=foot, height=height)]

    # Some piece spans others, as in a header of several rows. Data and prose are left as they were drawn.
    rows = _levels(pieces)
    has_data = sum(any(is_amount(piece.text) for piece in row) for row in rows) > 1
    if has_data or any(word_count(piece.text) > 9 for row in rows for piece in row):
        return band
    return [
        Line(
            sorted(row, key=lambda cell: cell.left),
            row[0].baseline,
            row[0].height,
            row[0].baseline,
            page=band[0].page,
        )
        for row in rows
    ]


def _are_tables_side_by_side(band: list[Line]) -> bool:
    rows = [line for line in band if len(line.cells) > 1 and not is_amount(line.cells[0].text)]
    rows = [line for line in rows if is_amount(line.cells[-1].text)]
    return len({round(line.baseline) for line in rows}) > 1 and max(line.left for line in rows) > min(
        line.right for line in rows
    )


def _are_columns_of_text(columns: list[list[Word]]) -> bool:
    widths = [max(piece.right for piece in column) - column[0].left for column in columns]
    is_even = min(widths) > max(0.8 * max(widths), 10 * columns[0][0].height)
    return len(columns) == 1 or (is_even and min(map(len, columns)) > 1)


def _levels(pieces: list[Word]) -> list[list[Word]]:
    """From the top down."""
    levels: list[list[Word]] = []
    for piece in sorted(pieces, key=lambda piece: -piece.baseline):
        if levels and levels[-1][0].baseline - piece.baseline < 0.3 * piece.height:
            levels[-1].append(piece)
        else:
            levels.append([piece])
    return levels


def _usual_height(band: list[Line]) -> float:
    return max(band, key=lambda line: len(line.text)).height


def _cell(pieces: list[Word]) -> Word:
    text = " ".join(kept_apart([piece.text for piece in pieces]))
    left, right = min(piece.left for piece in pieces), max(piece.right for piece in pieces)
    return replace(pieces[-1], text=text, left=left, right=right)
