"""Plain text, wrapped or with one paragraph a line."""

import re
from itertools import groupby

from footnoted.readers.body import BULLET, Body, check_length


def read_plain(text: str) -> Body:
    check_length(len(text))
    body = Body()
    lines = (found[1] for found in re.finditer(r"([^\r\n\f]*+)(?:\r\n|[\r\n\f]|$)", text))
    for kind, group in groupby(lines, _kind):
        if kind == "table":
            body.table(line.split("\t") for line in group)
        elif kind == "prose":
            _read_prose(list(group), body)
    return body


def _kind(line: str) -> str:
    if not line.strip():
        return "blank"
    return "table" if "\t" in line.strip() and not BULLET.match(line) else "prose"


def _read_prose(lines: list[str], body: Body) -> None:
    width = max(len(line.rstrip()) for line in lines)
    paragraph: list[str] = []
    for line in lines:
        if paragraph and re.fullmatch(r"={3,}|-{3,}", line.strip()):
            body.heading(" ".join(paragraph))
            paragraph = []
            continue
        if paragraph and (BULLET.match(line) or not _wraps(paragraph[-1], line, width)):
            _add(" ".join(paragraph), body)
            paragraph = []
        paragraph.append(line.strip())
    _add(" ".join(paragraph), body)


def _wraps(line: str, following: str, width: int) -> bool:
    """Whether a line ended only for want of room."""
    word = following.split(maxsplit=1)[0]
    return word[0].islower() or line.endswith(",") or (width >= 40 and len(line) + len(word) >= 0.8 * width)


def _add(text: str, body: Body) -> None:
    if bullet := BULLET.match(text):
        body.item(text if bullet[0][0].isalnum() else text[bullet.end() :])
    elif text.startswith(("# ", "## ", "### ")):
        body.heading(text.lstrip("#"))
    else:
        body.paragraph(text)
