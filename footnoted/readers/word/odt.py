"""OpenDocument texts, as they read with all tracked changes accepted."""

from footnoted.readers.body import Body
from footnoted.readers.office.archive import Element, attributes_of, tag_of
from footnoted.readers.office.opendocument import DRAWINGS, Styles, TableReader, open_document
from footnoted.readers.office.runs import PLAIN, Look, without_unknown
from footnoted.readers.tables.cells import caption_from
from footnoted.readers.tables.finding import take_down_sheet
from footnoted.readers.word.odt_numbering import Numbering

_NOT_TEXT = ("tracked-changes", "annotation", "forms", "table-of-content", "title", "desc")


def read_odt(data: bytes) -> Body:
    archive, body = open_document(data), Body()
    content, shared = archive.tree("content.xml"), archive.tree("styles.xml")
    styles = Styles(body.leave_out)
    styles.learn(shared)
    styles.learn(content)
    for change in content.iterfind(".//{*}changed-region/{*}deletion"):
        styles.deletions.add(attributes_of(change.getparent()).get("id", ""))
        body.leave_out("tracked deletions")
    reader = _Reader(body, styles, Numbering([shared, content]))
    for text in content.iterfind("{*}body/{*}text"):
        reader.blocks(text)
    if reader.notes:
        body.heading("Footnotes")
    for note in reader.notes:
        reader.blocks(note)
    return body


class _Reader:
    def __init__(self, body: Body, styles: Styles, numbering: Numbering) -> None:
        self._body, self._styles, self._numbering = body, styles, numbering
        self.notes: list[Element] = []
        self._above: list[str] = []  # The paragraphs since the last table, for the next one's caption.

    def blocks(self, parent: Element, depth: int = 0, label: str = "") -> None:
        """`label` is the number of the list item that these are the content of."""
        for element in parent:
            tag, attributes = tag_of(element), attributes_of(element)
            if attributes.get("display") in ("none", "condition") and tag == "section":
                self._body.leave_out("struck-out or hidden text")
            elif tag in ("p", "h"):
                self._paragraph(element, depth, label)
                label = ""
            elif tag == "list":
                for item, number in self._numbering.items(element, depth):
                    self.blocks(item, depth + 1, number)
            elif tag == "table":
                self._table(element)
            elif tag in ("image", "object"):
                self._body.leave_out("pictures" if tag == "image" else "embedded objects")
            elif tag not in _NOT_TEXT:
                self.blocks(element, depth)

    def _paragraph(self, element: Element, depth: int, label: str) -> None:
        body, attributes = self._body, attributes_of(element)
        is_heading = tag_of(element) == "h"
        if is_heading and not depth:
            label = self._numbering.heading(element)
        if text := without_unknown(self._styles.text([element], self._around(element)), body):
            text = f"{label} {text}"
        style = attributes.get("style-name", "")
        if "Title" in (style, self._styles.properties(style).get("parent-style-name")):
            body.title, is_heading = body.title or text.strip(), True
        if is_heading:
            body.heading(text)
        elif depth:
            body.item(text, depth)
        else:
            body.paragraph(text)
        if text:
            self._above = [] if is_heading else [*self._above[-5:], text.strip()]
        self._asides(element)

    def _around(self, element: Element) -> Look:
        """What lies behind a text box or an inner table is not known."""
        is_inset = any(tag_of(holder) in (*DRAWINGS, "table") for holder in element.iterancestors())
        return PLAIN if is_inset else self._styles.paper

    def _asides(self, parent: Element) -> None:
        """Text boxes and inner tables follow what holds them, and footnotes wait for the end."""
        for child in parent:
            if tag_of(child) == "note-body":
                self.notes.append(child)
            elif tag_of(child) in DRAWINGS:
                self.blocks(child)
            elif tag_of(child) == "table":
                self._table(child)
            elif tag_of(child) != "annotation":
                self._asides(child)

    def _table(self, table: Element) -> None:
        reader = TableReader(self._styles, self._around(table))
        for element in table.iter("{*}table-column", "{*}table-row"):
            if next(element.iterancestors("{*}table")) is table:
                reader.add(element)
        if reader.has_comments:
            self._body.leave_out("comments")
        take_down_sheet(reader.sheet, self._body, caption=caption_from(self._above))
        self._above = []
        self._asides(table)
