"""The passages of a Word file, with its hyperlinks, footnotes and endnotes."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from footnoted.jobs.verification.marks import link, literal
from footnoted.jobs.verification.records import Passage

Element = Any  # python-docx gives its elements no useful types.

_FIELD_LINK = re.compile(r'HYPERLINK\s+"([^"]+)"')
_DELETED = (qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), qn("w:drawing"), qn("w:pict"))
_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}


def paragraphs_of(document: Any) -> list[Element]:
    """A passage's `anchor` is a position in this list."""
    return list(document.element.body.iter(qn("w:p")))


def of_word(data: bytes) -> Iterator[Passage]:
    document = docx.Document(io.BytesIO(data))
    targets = _link_targets(document.part)
    styles = {style.style_id: style for style in document.styles}
    numbers: Counter[str] = Counter()
    tables: dict[Element, int] = {}
    for anchor, paragraph in enumerate(paragraphs_of(document)):
        text = _text(paragraph, targets)
        style = styles.get(paragraph.style)
        name = (style.name or "") if style is not None else ""
        listed = paragraph.xpath("./w:pPr/w:numPr/w:numId/@w:val") or (
            style.element.xpath("./w:pPr/w:numPr/w:numId/@w:val") if style is not None else []
        )
        if (cell := next(paragraph.iterancestors(qn("w:tc")), None)) is not None:
            row, table = next(cell.iterancestors(qn("w:tr"))), next(cell.iterancestors(qn("w:tbl")))
            before = sum(other.grid_span for other in cell.itersiblings(qn("w:tc"), preceding=True))
            place = (
                tables.setdefault(table, len(tables) + 1),
                len(list(row.itersiblings(qn("w:tr"), preceding=True))),
            )
            yield Passage("cell", text, cell=(*place, before), anchor=anchor)
        elif not text.strip():
            continue
        elif level := re.fullmatch(r"(?i)heading (\d)|title", name):
            yield Passage("heading", text, int(level[1] or 1), anchor=anchor)
        elif listed and listed[0] != "0":
            depth = 1 + int(next(iter(paragraph.xpath("./w:pPr/w:numPr/w:ilvl/@w:val")), 0))
            numbers[listed[0]] += depth == 1
            yield Passage("item", text, numbers[listed[0]] * (depth == 1), depth, anchor=anchor)
        else:
            yield Passage("code" if "code" in name.lower() else "text", text, anchor=anchor)
    yield from _other_parts(document)


def _other_parts(document: Any) -> Iterator[Passage]:
    """Notes, headers and footers. A note's `anchor` is the paragraph that refers to it."""
    anchors = {
        f"{kind}-{id}": anchor
        for anchor, paragraph in enumerate(paragraphs_of(document))
        for kind in ("footnote", "endnote")
        for id in paragraph.xpath(f".//w:{kind}Reference/@w:id")
    }
    for relation in document.part.rels.values():
        kind = relation.reltype.rpartition("/")[2].removesuffix("s")
        if kind not in ("footnote", "endnote", "header", "footer") or relation.is_external:
            continue
        targets, part = _link_targets(relation.target_part), parse_xml(relation.target_part.blob)
        if kind in ("header", "footer"):
            yield from (Passage("margin", _text(one, targets), anchor=0) for one in part.iter(qn("w:p")))
        for note in part.iter(qn(f"w:{kind}")):
            text = " ".join(_text(paragraph, targets) for paragraph in note.iter(qn("w:p")))
            if text.strip():
                key = f"{kind}-{note.get(qn('w:id'))}"
                yield Passage("text", f"[^{key}]: {text}", anchor=anchors.get(key, 0))


def _link_targets(part: Any) -> dict[str, str]:
    return {id: relation.target_ref for id, relation in part.rels.items() if relation.is_external}


def _text(element: Element, targets: Mapping[str, str]) -> str:
    """A link is an element of its own, or a field: an instruction and then its words, between marks."""
    pieces: list[str] = []
    fields: list[tuple[int, list[str]]] = []  # Where each open field's words start, and its instruction.
    for child in element:
        if child.tag == qn("w:r"):
            for mark in child.iter(qn("w:fldChar"), qn("w:instrText")):
                step = mark.get(qn("w:fldCharType"))
                if step == "begin":
                    fields.append((len(pieces), []))
                elif fields and step is None:
                    fields[-1][1].append(mark.text or "")
                elif fields and step == "end":
                    start, instruction = fields.pop()
                    pieces[start:] = [_linked("".join(pieces[start:]), "".join(instruction))]
            pieces.append(_run(child))
        elif child.tag == qn("w:hyperlink"):
            place = child.get(qn("w:anchor"))
            target = targets.get(child.get(qn("r:id")), "") + (f"#{place}" if place else "")
            pieces.append(link(_text(child, targets), target))
        elif child.tag not in _DELETED:
            pieces.append(_linked(_text(child, targets), child.get(qn("w:instr"), "")))
    return "".join(pieces).replace("</sup><sup>", "")


def _linked(words: str, instruction: str) -> str:
    return link(words, target[1]) if (target := _FIELD_LINK.search(instruction)) else words


def _run(run: Element) -> str:
    def is_set(name: str) -> str:
        found = run.find(f"{qn('w:rPr')}/{qn(name)}")
        value = "" if found is None else found.get(qn("w:val"), "on")
        return "" if value in ("0", "false") else value

    if is_set("w:vanish") or is_set("w:strike") or is_set("w:dstrike"):
        return ""
    text = ""
    for part in run:
        if (kind := part.tag.rpartition("}")[2]) in ("footnoteReference", "endnoteReference"):
            text += f"[^{kind.removesuffix('Reference')}-{part.get(qn('w:id'))}]"
        text += literal(part.text or "") if kind == "t" else _CHARACTERS.get(kind, "")
    is_raised = text.strip() and "[^" not in text and is_set("w:vertAlign") == "superscript"
    return f"<sup>{text}</sup>" if is_raised else text
