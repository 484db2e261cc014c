"""Word documents. The XML is read directly: python-docx skips tracked insertions and unpacks every image."""

import re
from functools import partial

from footnoted.errors import UnreadableError
from footnoted.readers.document import Block, Document, joined
from footnoted.readers.office.archive import Archive, link_id
from footnoted.readers.office.charts import add_chart
from footnoted.readers.office.drawn_text import add_paragraphs
from footnoted.readers.spans import numbered, retouched
from footnoted.readers.tables.cells import kept_apart
from footnoted.readers.tables.rows import add_table, caption_above
from footnoted.readers.word.elements import ANCHOR, Element, anchor_of, find, inside, name_of, whole_number
from footnoted.readers.word.embedded import add_embedded
from footnoted.readers.word.numbering import Numbering
from footnoted.readers.word.runs import Runs, id_of_note
from footnoted.readers.word.styles import Backgrounds, Settings, Styles
from footnoted.readers.word.tables import lines_of

MAX_DEPTH = 2

_UNREAD = {
    **dict.fromkeys(["blip", "imagedata"], "pictures"),
    "OLEObject": "embedded objects",
    "commentReference": "comments",
    "delText": "tracked deletions",
}


def read_word(data: bytes, depth: int = 0) -> Document:
    """`depth` is how many Word files it stands in."""
    archive, document = Archive(data), Document()
    main = archive.named(r"word/document\d*\.xml")[0]
    content = _part(archive, main, document, is_anchored=True)
    styles = Styles(archive.tree("word/styles.xml"))
    margins = {name: archive.tree(name) for name in archive.named(r"word/(head|foot)er\d*\.xml")}
    backgrounds = Backgrounds(styles, content, list(margins.values()))
    numbering = Numbering(archive.tree("word/numbering.xml"))

    def reader_of(part: str) -> _Reader:
        runs = Runs(styles, backgrounds, document, archive.addresses(part))
        return _Reader(archive, part, styles, numbering, runs, document, depth)

    reader_of(main).read(content)
    for name, heading in (("word/footnotes.xml", "Footnotes"), ("word/endnotes.xml", "Endnotes")):
        notes = _part(archive, name, document)
        if notes.find(".//{*}t") is not None:
            document.heading(heading)
            reader_of(name).read_notes(notes)
    for name, margin in margins.items():
        _remove_what_is_not_text(margin)
        runs = Runs(styles, backgrounds, Document(), archive.addresses(name))  # What it lacks is no loss.
        for paragraph in margin.iter("{*}p"):
            text = runs.text(paragraph, styles.of_paragraph(paragraph))
            document.add(Block("paragraph", text, furniture="margin"))
    if not document.length and archive.named("word/media/.*"):
        raise UnreadableError("scanned: no text layer")
    return document


class _Reader:
    def __init__(
        self,
        archive: Archive,
        part: str,
        styles: Styles,
        numbering: Numbering,
        runs: Runs,
        document: Document,
        depth: int,
    ) -> None:
        self._depth = depth
        self._archive = archive
        self._related = {key: name for key, (_, name) in archive.related(part).items()}
        self._styles = styles
        self._numbering = numbering
        self._runs = runs
        self._document = document
        self._note = ""  # The id of the one that is being read.

    def read_notes(self, root: Element) -> None:
        for note in inside(root, "footnote", "endnote"):
            self._note = id_of_note(note)
            self.read(note)

    def read(self, root: Element) -> None:
        for element in inside(root, "p", "tbl", "altChunk"):
            if name_of(element) == "tbl":
                self._table(element)
            elif name_of(element) == "altChunk":
                self._embedded(element)
            else:
                self._paragraph(element)

    def _paragraph(self, paragraph: Element) -> None:
        settings = self._styles.of_paragraph(paragraph)
        text = self._numbered_text(paragraph, settings)
        style = settings.get("name", "")
        depth = self._numbering.depth(settings)
        # Contracts set whole clauses in heading styles, to have them numbered.
        is_heading = style.startswith(("heading", "title")) or settings.get("outlineLvl", "9") != "9"
        block = Block("code" if "code" in style else "paragraph", text, anchor=anchor_of(paragraph))
        if self._note:
            block.kind, block.id = "note", self._note
        elif is_heading and not (depth is not None and text.endswith((".", ";", ":"))):
            block.kind, block.level = "heading", whole_number(style.removeprefix("heading"), 1)
            self._document.title = self._document.title or (text if style == "title" else "")
        elif depth is not None or style.startswith(("list bullet", "list number")):
            block.kind, block.level = "item", (depth or 0) + 1
        elif style.startswith("toc"):
            block.furniture = "menu"
        self._document.add(block)
        self._insets(paragraph)

    def _insets(self, holder: Element) -> None:
        """What a paragraph or a row holds beside its own text."""
        for inset in inside(holder, "txbxContent", "tbl", "chart", "relIds", "altChunk"):
            match name_of(inset):
                case "txbxContent":
                    self.read(inset)
                case "tbl":
                    self._table(inset)
                case "altChunk":
                    self._embedded(inset)
                case "chart":
                    add_chart(self._linked(inset, "id"), self._document, caption_above(self._document))
                case _:  # SmartArt.
                    add_paragraphs(self._linked(inset, "dm"), self._document)

    def _embedded(self, link: Element) -> None:
        name = self._related.get(link_id(link), "")
        data = self._archive.read(name) if name in self._archive and self._depth < MAX_DEPTH else b""
        add_embedded(data, name, self._document, partial(read_word, depth=self._depth + 1))

    def _linked(self, link: Element, name: str) -> Element:
        return self._archive.tree(self._related.get(link_id(link, name), ""))

    def _numbered_text(self, paragraph: Element, settings: Settings) -> str:
        number = self._numbering.count(settings)
        text = self._runs.text(paragraph, settings)
        if not number or not text:
            return text
        # "4.2." would end a sentence, and "4" before "100 shares" would read as one figure.
        if re.fullmatch(r"[a-zA-Z]\.", number):  # Without its stop, "a" would read as a word.
            number = f"{number[0]})"
        elif re.search(r"\..*\.$|[^\d.]\.$|\D\d+\.$|\d{3}\.$", number):
            number = number.removesuffix(".")
        return numbered(f"{number})" if number[-1].isdigit() and text[0].isdigit() else number, text)

    def _table(self, table: Element) -> None:
        widths = [sum(1 for _ in inside(row, "tc")) for row in inside(table, "tr")]
        if max(widths, default=0) < 2 or (len(widths) == 1 and _holds_long_text(table)):
            self.read(table)  # It only arranges the page.
            return
        lines = list(lines_of(table, self._cell_text, self._is_bold))
        add_table(self._document, lines, caption_above(self._document))
        for row in inside(table, "tr"):
            self._insets(row)

    def _cell_text(self, cell: Element) -> str:
        lines = []
        for paragraph in _own_paragraphs(cell):
            settings = self._styles.of_paragraph(paragraph)
            # A cell may hold nothing but its row's number.
            if text := self._runs.text(paragraph, settings):
                lines.append(self._numbered_text(paragraph, settings))
            else:
                lines.append(joined([self._numbering.count(settings), text]))
        return retouched(joined(lines), " ".join(kept_apart([line for line in lines if line])))

    def _is_bold(self, cell: Element) -> bool:
        return any(map(self._runs.is_bold, _own_paragraphs(cell)))


def _own_paragraphs(cell: Element) -> list[Element]:
    return [element for element in inside(cell, "p", "tbl") if name_of(element) == "p"]


def _holds_long_text(table: Element) -> bool:
    return any(sum(map(len, cell.itertext("{*}t"))) > 100 for cell in table.iter("{*}tc"))


def _part(archive: Archive, name: str, document: Document, is_anchored: bool = False) -> Element:
    root = archive.tree(name)
    for position, paragraph in enumerate(
        root.iter(f"{root.tag.partition('}')[0]}}}p") if is_anchored else ()
    ):
        paragraph.set(ANCHOR, str(position))  # As the file has them, before any is removed.
    for element in root.iter(*(f"{{*}}{tag}" for tag in _UNREAD)):
        document.leave_out(_UNREAD[name_of(element)])
    _remove_what_is_not_text(root)
    return root


def _remove_what_is_not_text(root: Element) -> None:
    """Tracked deletions, second copies of drawings, reading aids, and the prompts in empty fields."""
    from lxml import etree

    deleted = [
        mark.getparent().getparent().getparent()
        for mark in root.iter("{*}del", "{*}moveFrom")
        if name_of(mark.getparent()) == "rPr" and name_of(mark.getparent().getparent()) == "pPr"
    ]
    etree.strip_elements(root, "{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt")
    for paragraph in deleted:
        if paragraph.find(".//{*}t") is None:
            paragraph.clear()  # With its number gone, it no longer counts among the clauses.
            paragraph.tag = "deleted"
    for field in root.iter("{*}sdt"):
        if find(field, "sdtPr/showingPlcHdr") is not None:
            for text in field.iter("{*}t"):
                text.text = ""
