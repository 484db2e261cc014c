"""Word documents. The XML is read directly: python-docx skips tracked insertions and unpacks every image."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from footnoted.errors import UnreadableError
from footnoted.readers.body import Body, raised

Element = Any

MAX_UNPACKED_BYTES = 20_000_000
MAX_NODES = 600_000
MAX_PARTS = 10_000

_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-", "sym": "\ufffd"}


def read_word(data: bytes) -> Body:
    if data.count(b"PK\x01\x02") > MAX_PARTS:
        raise UnreadableError(f"too large: an archive of over {MAX_PARTS:,} files")
    body = Body()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        main = next((name for name in names if re.fullmatch(r"word/document\d*\.xml", name)), None)
        if main is None:
            raise UnreadableError("an archive or Office file, but no Word document")
        styles = {}
        if "word/styles.xml" in names:
            for style in _part(archive, "word/styles.xml").iterfind("{*}style"):
                outline = _value(style, "{*}pPr/{*}outlineLvl") not in (None, "9")
                name = "heading" if outline else _value(style, "{*}name") or ""
                styles[style.get(_qualified(style, "styleId"))] = name.lower()
        _read_part(_part(archive, main), styles, body)
        for name, heading in (("word/footnotes.xml", "Footnotes"), ("word/endnotes.xml", "Endnotes")):
            if name in names and (notes := _part(archive, name)).find(".//{*}t") is not None:
                body.heading(heading)
                _read_part(notes, styles, body)
    if not body.sentences and any(name.startswith("word/media/") for name in names):
        raise UnreadableError("scanned: no text layer")
    return body


def _part(archive: zipfile.ZipFile, name: str) -> Element:
    from lxml import etree

    entry = archive.getinfo(name)
    if entry.flag_bits & 1:
        raise UnreadableError("locked with a password")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("broken: not packed as Word packs it")
    with archive.open(entry) as file:
        xml = file.read(MAX_UNPACKED_BYTES + 1)
    if len(xml) > MAX_UNPACKED_BYTES or xml.count(b"<") - xml.count(b"</") + xml.count(b"=") > MAX_NODES:
        raise UnreadableError("too large once unpacked")
    root = etree.fromstring(
        xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    )
    etree.strip_elements(root, "{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt")
    return root


def _read_part(root: Element, styles: dict[str, str], body: Body) -> None:
    for element in _inside(root, "p", "tbl"):
        if element.tag.endswith("}tbl"):
            rows = list(_rows(element))
            if len(rows) > 1 and max(map(len, rows)) > 1:
                caption = rows.pop(0)[0] if len(set(rows[0])) == 1 else ""
                body.table(rows, caption, max(1, len(element.findall("{*}tr/{*}trPr/{*}tblHeader"))))
            else:
                _read_part(element, styles, body)
            continue

        text = _text(element)
        style = styles.get(_value(element, "{*}pPr/{*}pStyle") or "", "")
        level = _value(element, "{*}pPr/{*}numPr/{*}ilvl")
        if style.startswith(("heading", "title")):
            body.heading(text)
            body.title = body.title or (text if style == "title" else "")
        elif level or style.startswith(("list bullet", "list number")):
            body.item(text, int(level[0]) + 1 if level else 1)
        elif not style.startswith("toc"):
            body.paragraph(text)
        for box in _inside(element, "txbxContent"):
            _read_part(box, styles, body)


def _rows(table: Element) -> Iterator[list[str]]:
    above: list[str] = []
    for row in _inside(table, "tr"):
        cells = [""] * min(int(_value(row, "{*}trPr/{*}gridBefore") or 0), 63)
        for cell in _inside(row, "tc"):
            text = " ".join(map(_text, cell.iter("{*}p")))
            if _value(cell, "{*}tcPr/{*}vMerge") in ("", "continue") and len(cells) < len(above):
                text = above[len(cells)]
            cells += [text] * min(int(_value(cell, "{*}tcPr/{*}gridSpan") or 1), max(1, 63 - len(cells)))
        yield (above := cells)


def _text(paragraph: Element) -> str:
    pieces = []
    for run in _inside(paragraph, "r"):
        names = ((child, str(child.tag).rpartition("}")[2]) for child in run)
        text = "".join(
            child.text or "" if name == "t" else _CHARACTERS.get(name, "") for child, name in names
        )
        if not any(
            _value(run, "{*}rPr/{*}" + off) in ("", "1", "true", "on") for off in ("vanish", "strike")
        ):
            pieces.append(raised(text) if _value(run, "{*}rPr/{*}vertAlign") == "superscript" else text)
    return "".join(pieces)


def _inside(element: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, whatever wraps them."""
    for child in element.iterchildren("{*}*"):
        if child.tag.rpartition("}")[2] in names:
            yield child
        else:
            yield from _inside(child, *names)


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else str(found.get(_qualified(found, "val"), ""))


def _qualified(element: Element, attribute: str) -> str:
    return f"{element.tag.partition('}')[0]}}}{attribute}"
