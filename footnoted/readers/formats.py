"""Which reader takes which file. A new format is one row of FORMATS."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from footnoted.errors import UnreadableError
from footnoted.readers.body import Body
from footnoted.readers.file import File
from footnoted.readers.html import read_html
from footnoted.readers.markdown import read_markdown
from footnoted.readers.pdf import read_pdf
from footnoted.readers.plain import read_plain
from footnoted.readers.spreadsheet import read_csv
from footnoted.readers.word import read_word

_PDF = re.compile(rb"(?:[^<%]{0,1000}\n|\W{0,8})%PDF-\d")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_HTML_PROLOGUE = r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+"
_HTML_PAGE = re.compile(_HTML_PROLOGUE + r"<(?:!doctype\s+html|html|head|body|meta|title)[\s>]", re.I | re.S)
_HTML_PART = re.compile(r"</(?:p|div|h[1-6]|table|li|script|article|body)>|<(?:p|br|body)>", re.I)


@dataclass(frozen=True)
class Format:
    kind: str  # As the report names it.
    read: Callable[[File], Body]
    suffixes: str = ""  # With spaces between. In a folder, files with these are documents.
    media_types: str = ""  # Parts of a Content-Type, with spaces between.
    # Tells the format by its content. Without it, the suffix or the media type tells.
    looks_like: Callable[[File], object] | None = None

    def takes(self, file: File) -> bool:
        if self.looks_like:
            return bool(self.looks_like(file))
        content_type = file.content_type.lower()
        return file.suffix in self.suffixes.split() or any(
            t in content_type for t in self.media_types.split()
        )


def _refuse(reason: str) -> Callable[[File], Body]:
    def read(file: File) -> Body:
        raise UnreadableError(reason)

    return read


def _has_member(pattern: str) -> Callable[[File], bool]:
    return lambda file: any(re.fullmatch(pattern, name) for name in file.members)


def _starts_with(signature: bytes) -> Callable[[File], bool]:
    return lambda file: file.data.startswith(signature)


def _is_locked_office_file(file: File) -> bool:
    return file.data.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in file.data


def _is_html(file: File) -> bool:
    text = file.text
    if _HTML_PAGE.match(text):
        return True
    if MARKDOWN.takes(file):  # Markdown may open with a tag too, so only a whole page overrules its name.
        return False
    is_fragment = text.lstrip().startswith("<") and _HTML_PART.search(text)
    # Some servers print a warning before the page.
    is_late = re.search(r"<html[\s>]", text[:2000], re.I) and "</html>" in text[-200:].lower()
    return bool(is_fragment or is_late)


HTML = Format("web page", lambda f: read_html(f.text, f.url), ".html .htm .xhtml .xhtm", looks_like=_is_html)
MARKDOWN = Format("Markdown file", lambda f: read_markdown(f.text, f.url), ".md .markdown", "markdown")

# The first row that takes a file reads it. Binary formats stand above HTML, whose test needs text.
FORMATS = (
    Format("PDF", lambda f: read_pdf(f.data), ".pdf", looks_like=lambda f: _PDF.match(f.data)),
    Format(
        "Word document",
        lambda f: read_word(f.data),
        ".docx .docm",
        looks_like=_has_member(r"word/document\d*\.xml"),
    ),
    Format("archive", _refuse("an archive of a kind that is not read"), looks_like=lambda f: f.members),
    Format("Office file", _refuse("locked with a password"), looks_like=_is_locked_office_file),
    Format(
        "Office file",
        _refuse("an old Office format: save it in today's, such as .docx"),
        ".doc .ppt",
        looks_like=_starts_with(_OLD_OFFICE),
    ),
    Format("RTF file", _refuse("an RTF file: save it as .docx"), ".rtf", looks_like=_starts_with(b"{\\rtf")),
    HTML,
    MARKDOWN,
    Format("CSV file", lambda f: read_csv(f.text), ".csv .tsv", "csv tab-separated"),
    Format("text file", lambda f: read_plain(f.text), ".txt .text .rst", looks_like=lambda f: True),
)

SUFFIXES = frozenset(suffix for format in FORMATS for suffix in format.suffixes.split())


def format_of(file: File) -> Format:
    if not file.data.strip():
        raise UnreadableError("empty")
    return next(format for format in FORMATS if format.takes(file))
