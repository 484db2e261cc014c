"""A copy of a Word file with a comment on each problem, and nothing else changed."""

import copy
import io
import re
from collections.abc import Sequence

import docx
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from footnoted.jobs.verification.records import PROBLEMS, Verification, VerifiedClaim, title_of
from footnoted.readers.word.elements import Element
from footnoted.report.formats.tree import clean
from footnoted.report.links import FileLinks

END_WORDS = 3  # So many words of each end find a sentence in its paragraph.


def docx_file(result: Verification) -> bytes:
    document = docx.Document(io.BytesIO(result.original))
    paragraphs = list(document.element.body.iter(qn("w:p")))  # An `anchor` is a position among these.
    searched: dict[int, int] = {}  # By passage, how far its claims have come.
    for claim in result.claims:
        passage = result.passages[claim.passage]
        element = paragraphs[passage.anchor]
        is_cell = passage.kind == "cell"
        element = _in_row(element, passage.cell[2], passage.text) if is_cell else element
        text = "".join(map(_text, _runs(element)))
        start, end = (0, len(text)) if is_cell else _span(claim.text, text, searched.get(claim.passage, 0))
        searched[claim.passage] = end
        if claim.verdict in PROBLEMS and (runs := _runs_between(element, start, end)):
            paragraph = Paragraph(element, document)
            anchors = [Run(runs[0], paragraph), Run(runs[-1], paragraph)]
            document.add_comment(
                anchors, clean(_comment(claim, result.links)), author="footnoted", initials="fn"
            )
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def _comment(claim: VerifiedClaim, links: FileLinks) -> str:
    quote = f"{claim.source}: “{claim.quote}”" if claim.quote else ""
    return "\n".join(
        filter(None, (f"{title_of(claim.verdict)}: {claim.reason}", quote, links.shown(claim.url)))
    )


def _in_row(first: Element, column: int, text: str) -> Element:
    """The paragraph with which a cell opens, given the first of its row. Columns may have been closed up."""
    opening = "".join(re.findall(r"\w+", text)[:1])
    cells = first.xpath("ancestor::w:tr[1]//w:tc")
    paragraphs = (one for cell in [*cells[column:], *cells[:column]] for one in cell.iter(qn("w:p")))
    return next((one for one in paragraphs if opening in "".join(map(_text, _runs(one)))), first)


def _runs(paragraph: Element) -> list[Element]:
    """Those in links and tracked insertions too."""
    return [run for run in paragraph.iter(qn("w:r")) if run.find(qn("w:t")) is not None]


def _text(run: Element) -> str:
    return "".join(part.text or "" for part in run.findall(qn("w:t")))


def _span(sentence: str, text: str, start: int) -> tuple[int, int]:
    """Where the sentence stands, though marks may lie between its words; or else the rest of the text."""

    def pattern(words: Sequence[str]) -> re.Pattern[str]:
        return re.compile(r"[\W\d]*?".join(map(re.escape, words)))

    words = re.findall(r"\w+", sentence)
    first = pattern(words[:END_WORDS]).search(text, start)
    last = pattern(words[-END_WORDS:]).search(text, first.start() if first else start)
    return first.start() if first else min(start, max(0, len(text) - 1)), last.end() if last else len(text)


def _runs_between(paragraph: Element, start: int, end: int) -> list[Element]:
    """A comment holds whole runs, so the runs at its two ends are split."""
    for cut in (start, end):
        position = 0
        for run in _runs(paragraph):
            text = _text(run)
            is_plain = len([part for part in run if part.tag != qn("w:rPr")]) == 1
            if is_plain and position < cut < position + len(text):
                run.addnext(twin := copy.deepcopy(run))
                for half, words in ((run, text[: cut - position]), (twin, text[cut - position :])):
                    half.find(qn("w:t")).text = words
                    half.find(qn("w:t")).set(qn("xml:space"), "preserve")
            position += len(text)
    chosen, position = [], 0
    for run in _runs(paragraph):
        if position < end and position + len(_text(run)) > start:
            chosen.append(run)
        position += len(_text(run))
    return chosen
