"""A part in another format that Word shows as its own text. Web applications export whole files so."""

from collections.abc import Callable
from email import message_from_bytes

from footnoted.readers.document import Document
from footnoted.readers.file import File
from footnoted.readers.html.markup import add_blocks, blocks_of, parse
from footnoted.readers.text.plain import read_plain


def add_embedded(data: bytes, name: str, document: Document, read_word: Callable[[bytes], Document]) -> None:
    file = _unpacked(File(data, f"file:///{name}"))
    if file.members:
        document.include(read_word(data), document.where.place)
    elif file.suffix == ".txt":
        document.include(read_plain(file.text), document.where.place)
    elif file.suffix in (".rtf", ".xml") or file.data.startswith(b"{\\rtf") or not file.data:
        document.leave_out("embedded objects")
    else:
        add_blocks(blocks_of(parse(file.text)), document, "")


def _unpacked(file: File) -> File:
    """The page out of a web archive (MHTML), which is packed as a mail is."""
    message = message_from_bytes(file.data.lstrip())
    if "MIME-Version" not in message and "Content-Type" not in message:
        return file
    for part in message.walk():
        if part.get_content_type() == "text/html" and isinstance(
            page := part.get_payload(decode=True), bytes
        ):
            return File(page, "file:///page.html", str(part["Content-Type"]))
    return File(b"", file.url)
