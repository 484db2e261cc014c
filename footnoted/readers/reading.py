"""Bytes in, a page of quotable sentences out. One module a format."""

import codecs
import ctypes
import gc
import re
import threading
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from footnoted.errors import UnreadableError
from footnoted.evidence.records import Page
from footnoted.readers.body import Body
from footnoted.readers.html import read_html
from footnoted.readers.markdown import read_markdown
from footnoted.readers.pdf import read_pdf
from footnoted.readers.plain import read_plain
from footnoted.readers.spreadsheet import read_csv
from footnoted.readers.word import read_word
from footnoted.text import counted, decode, one_line, shorten

__all__ = ["MAX_PAGE_BYTES", "MAX_PDF_BYTES", "read_bytes", "read_text"]

# What a download may grow to. The readers have limits of their own on what it may unpack to.
MAX_PAGE_BYTES = 5_000_000
MAX_PDF_BYTES = 30_000_000

_PDF = re.compile(rb"(?:[^<%]{0,1000}\n|\W{0,8})%PDF-\d")
_HTML_PROLOGUE = r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+"
_HTML_PAGE = re.compile(_HTML_PROLOGUE + r"<(?:!doctype\s+html|html|head|body|meta|title)[\s>]", re.I | re.S)
_HTML_PART = re.compile(r"</(?:p|div|h[1-6]|table|li|script|article|body)>|<(?:p|br|body)>", re.I)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_CHARSET = re.compile(r"""(?:charset|encoding)\s*=\s*["']?([\w-]{1,30})""", re.I)
_DECLARATION = re.compile(rb"<(?:meta|\?xml)[^<>]{0,200}(?:charset|encoding)\s*=[^<>]{1,40}", re.I)
_AS_BROWSERS_READ = {
    **dict.fromkeys(["ascii", "iso8859-1", "utf-8"], "cp1252"),
    **dict.fromkeys(["gb2312", "gbk"], "gb18030"),
    **{"shift_jis": "cp932", "euc_kr": "cp949", "big5": "cp950", "iso8859-9": "cp1254", "tis-620": "cp874"},
}

# Parsing holds the interpreter anyway, so taking turns costs no time and keeps one tree in memory.
_PARSING = threading.Lock()


def read_bytes(data: bytes, url: str, content_type: str = "") -> Page:
    """Read a web page or a file. Whatever the bytes, the only error is UnreadableError."""
    try:
        if _PDF.match(data):
            return _page(read_pdf(data), url, "PDF")
        with _PARSING:
            try:
                body, kind = _read(data, url, content_type.lower())
            finally:
                if len(data) > 1_000_000 or data.count(b"<") > 20_000:
                    _release_memory()
        return _page(body, url, kind)
    except UnreadableError:
        raise
    except Exception as error:  # Parsers fail on damaged input in more ways than they document.
        raise UnreadableError("broken: the file is damaged or cut short") from error


def read_text(text: str, url: str, title: str = "") -> Page:
    """Read Markdown or plain text that is already in hand."""
    with _PARSING:
        body = read_markdown(text, url)
    body.title = title or body.title
    return _page(body, url, "web page" if url.startswith("http") else "text file")


def _release_memory() -> None:
    """A tree and its parser form a cycle, and glibc keeps what each thread frees for that thread alone."""
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):  # Other systems have no such call.
        ctypes.CDLL(None).malloc_trim(0)


def _read(data: bytes, url: str, content_type: str) -> tuple[Body, str]:
    if data.startswith(b"PK\x03\x04"):
        return read_word(data), "Word document"
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        locked = "EncryptedPackage".encode("utf-16-le") in data
        raise UnreadableError(
            "locked with a password" if locked else "an old Office format: save it as .docx"
        )
    if data.startswith(b"{\\rtf"):
        raise UnreadableError("an RTF file: save it as .docx")
    if not data.strip():
        raise UnreadableError("empty")
    if len(data) > 4 * MAX_PAGE_BYTES:
        raise UnreadableError(f"too large: over {4 * MAX_PAGE_BYTES // 1_000_000} MB of text")

    text = _decode(data, content_type)
    text = _COLOUR_CODE.sub("", text)
    sample = text[:4000]
    if not text or len(re.findall(r"[\x00-\x08\x0e-\x19]|\x1b\$", sample)) > 2 + len(sample) // 100:
        raise UnreadableError("binary, or in an unknown encoding")

    suffix = PurePosixPath(_name(url)).suffix.lower()
    markdown = suffix in (".md", ".markdown") or "markdown" in content_type
    # Markdown may open with a tag too, so only a whole page overrules its name.
    fragment = not markdown and text.lstrip().startswith("<") and _HTML_PART.search(text)
    # Some servers print a warning before the page.
    late_page = (
        not markdown and re.search(r"<html[\s>]", text[:2000], re.I) and "</html>" in text[-200:].lower()
    )
    if _HTML_PAGE.match(text) or fragment or late_page:
        return read_html(text, url), "web page"
    if markdown:
        return read_markdown(text, url), "Markdown file"
    if suffix in (".csv", ".tsv") or "csv" in content_type or "tab-separated" in content_type:
        return read_csv(text), "CSV file"
    return read_plain(text), "text file"


def _decode(data: bytes, content_type: str) -> str:
    """By the charset of the header, or else of the page's own declaration."""
    if re.search(r"""charset=["']?utf-?8""", content_type):
        return data.decode("utf-8-sig", "replace")
    declaration = _DECLARATION.search(data, 0, 65_536)
    label = _CHARSET.search(content_type) or _CHARSET.search(repr(declaration[0]) if declaration else "")
    try:
        name = codecs.lookup(label[1]).name if label else ""
    except LookupError:
        name = ""
    return decode(data, _AS_BROWSERS_READ.get(name, name))


def _page(body: Body, url: str, kind: str) -> Page:
    # Where most is garbled, what is left has slipped through rather than survived.
    if body.garbled > len(body.sentences):
        raise UnreadableError("garbled: its text is in an unknown encoding")
    if not body.sentences:
        raise UnreadableError("no readable text" + (" (it may need scripts)" if kind == "web page" else ""))
    title = shorten(one_line(body.title) or one_line(_name(url)) or _host(url), 300)
    publisher = shorten(one_line(body.publisher), 100) or _host(url)
    if body.garbled:
        body.leave_out(counted(body.garbled, "garbled sentence"))
    links = list(body.links.values())
    return Page(url, title, body.sentences, kind, body.date, publisher, links, omissions=body.omissions)


def _name(url: str) -> str:
    path = re.sub(r"^\w+://[^/]*|[?#].*", "", url)
    return unquote(path.rpartition("/")[2])


def _host(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""
