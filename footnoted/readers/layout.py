"""From words placed on a PDF's pages to its lines, paragraphs, headings and tables."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from footnoted.language.sentences import split_sentences
from footnoted.readers.body import BULLET, Body, garbled, raised

BREAK_HYPHEN = "\ufffe"  # How pdfium marks a hyphen at the end of a line.

_FINISHED = re.compile(r"[.!?:。！？؟][\"”’)\]\d⁰¹²³⁴-⁹]{0,3}$")
_PAGE_NUMBER = re.compile(
    r"(?i)\W{0,3}(?:page |seite )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|von|/) ?\d+)?\W{0,3}"
)
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c"}


@dataclass(slots=True)
class Word:
    """A word, or a run of words with no wide gap between them."""

    text: str
    left: float
    right: float
    bottom: float
    height: float
    opens_line: bool = False


@dataclass(slots=True)
class Line:
    cells: list[Word]
    page: int
    bottom: float
    height: float
    foot: float  # The bottom of its lowest cell.

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right


def lines_of(words: Iterable[Word], page: int) -> list[Line]:
    lines: list[Line] = []
    for run in _runs(words):
        typical = sorted(run, key=lambda word: word.height)[len(run) // 2]
        line = Line(_cells(run, typical), page, typical.bottom, max(typical.height, 0.1), typical.bottom)
        if not _joins_a_row(line, lines):
            lines.append(line)
    return lines


def take_down(pages: list[list[Line]], body: Body) -> None:
    lines = _without_running_heads(pages)
    if not lines:
        return
    sizes: Counter[int] = Counter()
    for line in lines:
        sizes[round(line.height)] += len(line.text)
    large = 1.15 * (sizes.most_common(1)[0][0] + 0.5)
    vocabulary = {word for line in lines for word in re.findall(r"[\w\ufffe-]+", line.text.lower())}

    title_size = large
    for is_table, group in _groups(lines, large):
        body.page = group[0].page
        if is_table:
            body.table(_rows(group, body, vocabulary))
            continue
        text = _joined([line.text for line in group], vocabulary)
        if group[0].height > large and len(text) < 200 and re.search(r"[^\W\d]{3}", text) and text[-1] != ".":
            body.heading(text)
            if group[0].page == 1 and group[0].height > title_size and not garbled(text):
                body.title, title_size = text, group[0].height
        elif bullet := BULLET.match(text):
            body.item(text if bullet[0][:1].isalnum() else text[bullet.end() :])
        else:
            _paragraph(group, text, body)


def _runs(words: Iterable[Word]) -> Iterator[list[Word]]:
    """The words of each line. pdfium also ends a line after every superscript."""
    run: list[Word] = []
    for word in filter(lambda word: word.text, words):
        if run and not _is_beside(word, run[-1]):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _is_beside(word: Word, before: Word) -> bool:
    height = max(word.height, before.height, 0.1)
    gap, rise = (word.left - before.right) / height, abs(word.bottom - before.bottom) / height
    return gap > (-0.5 if word.opens_line else -3) and rise < (0.3 if gap > 0.9 else 0.7)


def _cells(run: list[Word], typical: Word) -> list[Word]:
    gaps = [after.left - before.right for before, after in pairwise(run)]
    wide = 0.9 * typical.height
    # A justified line of prose has wide gaps too, but none that stands out.
    if len(gaps) > 1 and min(gaps) < 2 * wide and sum(word.text.islower() for word in run) > len(run) / 2:
        wide = max(wide, 2 * min(gaps))
    cells: list[list[Word]] = [[run[0]]]
    for gap, word in zip(gaps, run[1:], strict=True):
        before = cells[-1][-1]
        if word.height < 0.85 * typical.height and word.bottom > typical.bottom + 0.2 * typical.height:
            word.text = raised(word.text)
        after_bullet = before is run[0] and BULLET.fullmatch(before.text + " ")
        after_stop = before.text[-1] in ".!?:;" and gap < 2 * wide
        if gap > wide and not after_stop and not after_bullet:
            cells.append([word])
        elif word.opens_line and gap < 0.15 * typical.height and not word.text[0].isdecimal():
            before.text, before.right = before.text + word.text, word.right
        else:
            cells[-1].append(word)
    return [
        Word(
            " ".join(word.text for word in cell), cell[0].left, cell[-1].right, typical.bottom, typical.height
        )
        for cell in cells
    ]


def _joins_a_row(line: Line, lines: list[Line]) -> bool:
    """A table is written cell by cell, so after a cell of several lines the text climbs back to its row."""
    for back in range(min(len(lines), 8), 0, -1):
        row, wrapped = lines[-back], lines[len(lines) + 1 - back :]
        # A taller cell opens above its row, where the row's cells are centred.
        level = -0.3 < (line.bottom - row.bottom) / row.height < (0.3 if wrapped else 2.5)
        if level and all(each.right < line.left for each in lines[-back:]):
            if any(len(each.cells) > 1 or each.right < row.cells[-1].left for each in wrapped):
                continue
            row.cells[-1].text = " ".join([row.cells[-1].text, *(each.text for each in wrapped)])
            row.cells += line.cells
            row.foot = min(each.foot for each in lines[-back:])
            del lines[len(lines) + 1 - back :]
            return True
    return False


def _without_running_heads(pages: list[list[Line]]) -> list[Line]:
    """Page numbers, and what is repeated in the same place at the top or foot of the pages."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"^\d+ | \d+(?: ?(?:of|/) ?\d+)?$", "", line.text), round(line.bottom)

    edges = []
    for lines in filter(None, pages):
        ordered = sorted(lines, key=lambda line: line.bottom)
        for outer, inner in (ordered[:2], ordered[:-3:-1]) if len(lines) > 1 else ():
            if _PAGE_NUMBER.fullmatch(outer.text) or abs(outer.bottom - inner.bottom) > 1.8 * outer.height:
                edges.append(outer)
    counts = Counter(map(key, edges))
    least = 2 if len(pages) < 4 else 3
    dropped = {
        id(line)
        for line in edges
        if _PAGE_NUMBER.fullmatch(line.text) or (counts[key(line)] >= least and len(line.cells) <= 3)
    }
    return [line for lines in pages for line in lines if id(line) not in dropped]


def _groups(lines: list[Line], large: float) -> list[tuple[bool, list[Line]]]:
    """The lines of each table (True) and paragraph (False)."""
    steps = Counter(
        round((a.bottom - b.bottom) / a.height, 1) for a, b in pairwise(lines) if b.text[0].islower()
    )
    leading = min(max(steps.most_common(1)[0][0], 1.0), 2.8) if steps else 1.4
    groups: list[tuple[bool, list[Line]]] = []
    at = 0
    while at < len(lines):
        line = lines[at]
        if (end := _table_end(lines, at)) > at:
            groups.append((True, lines[at:end]))
            at = end
            continue
        if groups and not groups[-1][0] and _continues(groups[-1][1], line, leading, large):
            groups[-1][1].append(line)
        elif (back := _interrupted(groups, line)) is not None:
            groups.append(groups.pop(back))
            groups[-1][1].append(line)
        else:
            groups.append((False, [line]))
        at += 1
    return groups


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.height - other.height) < 0.12 * other.height


def _continues(paragraph: list[Line], line: Line, leading: float, large: float) -> bool:
    last = paragraph[-1]
    if last.text.endswith(BREAK_HYPHEN) and _same_size(last, line):
        return True
    step = (last.bottom - line.bottom) / last.height
    new_column = line.page != last.page or step < 0
    finished = _FINISHED.search(last.text[-5:])
    if not new_column and step > 1.25 * leading:
        return False
    if BULLET.match(line.text) and (
        finished or line.text[0] in "•◦▪‣●○■*\uf0a7\uf0b7" or BULLET.match(paragraph[0].text)
    ):
        return False
    if line.text[0].islower() and not finished:
        return _same_size(last, line) or not new_column
    if not _same_size(last, line) or (new_column and finished):
        return False
    if line.height > large:
        return not new_column and not line.text[0].isdecimal()
    # A line that had room for the next word was ended on purpose.
    width = max(each.right - each.left for each in (*paragraph[-2:], line))
    word = 1 if _UNSPACED.match(line.text) else len(line.text.split(" ")[0]) + 4
    return width > 10 * last.height and last.right - last.left + 0.6 * word * last.height > 0.93 * width


def _interrupted(groups: list[tuple[bool, list[Line]]], line: Line) -> int | None:
    """The paragraph that this line goes on with, past footnotes or a figure at the end of a column."""
    if line.text[0].islower():
        for back in range(-2, -min(len(groups), 8) - 1, -1):
            is_table, lines = groups[back]
            last = lines[-1]
            if not is_table and len(lines) > 1 and _same_size(last, line):
                moved_on = line.page == last.page + 1 or (
                    line.page == last.page and line.bottom > last.bottom
                )
                return back if moved_on and not _FINISHED.search(last.text[-5:]) else None
    return None


def _table_end(lines: list[Line], start: int) -> int:
    """Where a table that opens at `start` ends: rows of cells in line, and the short lines between them."""
    if len(lines[start].cells) < 2:
        return start
    row, end, rows = lines[start], start + 1, 1
    for at in range(start + 1, len(lines)):
        line, above = lines[at], lines[at - 1]
        foot = min(above.foot, row.foot) if row.page == above.page else above.foot
        step = (foot - line.bottom) / above.height if line.page == above.page else 1
        if abs(step) > 4.5 or at - end > 5:
            break
        if len(line.cells) > 1 and _in_line(row, line):
            row, end, rows = line, at + 1, rows + 1
        elif len(line.cells) == 1 and line.left > row.cells[0].right and step < 1.5 and at == end:
            end = at + 1
        elif line.right > row.cells[1].left or line.height > 1.1 * row.height or step > 2.5:
            break
    return end if rows > 1 else start


def _in_line(one: Line, other: Line) -> bool:
    gaps = [(before.right, after.left) for before, after in pairwise(one.cells[:20])]
    return any(
        a.right < right and b.left > left for a, b in pairwise(other.cells[:20]) for left, right in gaps
    )


def _rows(lines: list[Line], body: Body, vocabulary: set[str]) -> Iterator[list[str]]:
    """Each cell goes to the column that it stands in, so that an empty cell shifts nothing."""
    columns = max(lines, key=lambda line: len(line.cells)).cells[:100]
    rows: list[tuple[int, list[list[str]]]] = []
    for line in lines:
        wraps = len(line.cells) == 1 and (line.left > columns[0].right or line.text[0].islower())
        if not wraps or not rows:
            rows.append((line.page, [[] for _ in columns]))
        for at, cell in enumerate(line.cells):
            if len(line.cells) != len(columns):
                overlaps = [min(cell.right, each.right) - max(cell.left, each.left) for each in columns]
                at = overlaps.index(max(overlaps))
            rows[-1][1][at].append(cell.text)
    for page, cells in rows:
        body.page = page
        yield [_joined(parts, vocabulary) for parts in cells]


def _paragraph(lines: list[Line], text: str, body: Body) -> None:
    """A sentence that runs over a page is cited by the page on which it opens."""
    if lines[0].page == lines[-1].page:
        body.paragraph(text)
        return
    pages = [line.page for line in lines for character in line.text if character.isalnum()]
    by_page: dict[int, list[str]] = {}
    position = 0
    for sentence in split_sentences(text):
        by_page.setdefault(pages[min(position, len(pages) - 1)] if pages else lines[0].page, []).append(
            sentence
        )
        position += sum(map(str.isalnum, sentence))
    for page, sentences in by_page.items():
        body.page = page
        body.paragraph(" ".join(sentences))


def _joined(lines: list[str], vocabulary: set[str]) -> str:
    def mend(found: re.Match[str]) -> str:
        """A hyphen stays where the document spells the word with one, or uses only its halves."""
        head, tail = found.groups()
        halves = len(head) > 3 and len(tail) > 3 and {head.lower(), tail.lower()} <= vocabulary
        compound = f"{head}-{tail}".lower() in vocabulary or halves or "-" in head + tail
        keep = (
            not tail[:1].islower()
            or head[-1].isdigit()
            or head.isupper()
            or (compound and (head + tail).lower() not in vocabulary)
        )
        return f"{head}-{tail}" if keep else head + tail

    spaced = (" " * (not _UNSPACED.match(line)) + line for line in lines)
    text = "".join(spaced).strip()
    if BREAK_HYPHEN in text:
        text = re.sub(r"(?<![\w-])([\w-]++)\ufffe ?([\w-]*)", mend, text).replace(BREAK_HYPHEN, "-")
    # Old TeX fonts set an accent and its letter as two glyphs.
    text = re.sub(r"([¨´ˆ˜ˇ])([aeiouncAEIOU])", lambda found: found[2] + _ACCENTS[found[1]], text)
    return unicodedata.normalize("NFC", text)
