"""A document's passages with their links and note marks, which the readers of sources leave out."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count

from footnoted.errors import UnreadableError
from footnoted.jobs.verification.marks import has_mark
from footnoted.jobs.verification.records import Passage
from footnoted.readers import workers
from footnoted.readers.file import File
from footnoted.readers.formats import format_of
from footnoted.readers.reading import limits_for, read_here

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n|[ -].*\n)+?---\n")
# In code, a comment's signs mean nothing. Only a comment that opens a line can span paragraphs.
_CODE_OR_COMMENT = re.compile(
    r"^[ >]*(?P<fence>`{3,}+(?!.*`)|~{3,}+)[\s\S]*?(?:^[ >]*(?P=fence)|\Z)"
    r"|\\.|(?P<ticks>`++)(?:.|\n(?!\s*\n))*?(?<!`)(?P=ticks)(?!`)|`+"
    r"|(?P<comment>^ *<!--(?:(?!<!--)[\s\S])*?-->|<!--(?:(?!<!--|\n\s*\n)[\s\S])*?-->)",
    re.M,
)
# Chatbots put whole answers in code blocks. Code has no run of words that ends in a mark.
_CITING_PROSE = re.compile(
    r"\b(?:[\w%,]++ ){2}[\w%]++"
    r"(?:[. ]+\[\^?\d{1,3}\]|\[\^?\d{1,3}\](?=\.\s)|[. ]+\(?\[.{1,99}?\]\(http\S+)\.?(?: [A-Z]|$)",
    re.M,
)
_OWN_LINE = re.compile(r"\s*(?:\[\^?[\w-]+\]:|\\?\[\d+\\?\] |⁂)")
_TITLE_LINE = re.compile(r"\W*(?:references|sources|works cited|bibliography|notes|citations)\W*", re.I)


def read_passages(file: File) -> tuple[list[Passage], list[str]]:
    """The passages, and the parts that they lack. Like any source, the document is read in a worker."""
    return workers.run(partial(_read, file), limits_for(len(file.data)))


def _read(file: File) -> tuple[list[Passage], list[str]]:
    passages, omissions = _by_format(file)
    return [inner for passage in passages for inner in _unwrapped(passage)], omissions


def _unwrapped(passage: Passage) -> list[Passage]:
    if passage.kind == "code" and _CITING_PROSE.search(passage.text):
        return [replace(inner, anchor=passage.anchor) for inner in of_markdown(passage.text)]
    return [passage]


def _by_format(file: File) -> tuple[list[Passage], list[str]]:
    kind = format_of(file).kind
    if kind in ("Markdown file", "text file"):
        return list(of_markdown(file.text)), []
    if kind == "web page":
        from footnoted.jobs.verification.from_html import of_html

        return list(of_html(file.text, file.url)), []
    page = read_here(file)  # It refuses a broken or oversized file, with the reason.
    if kind == "Word document":
        from footnoted.jobs.verification.from_word import of_word

        return list(of_word(file.data)), []
    if kind == "PDF":
        from footnoted.jobs.verification.from_pdf import of_pdf

        return list(of_pdf(page, file.data)), page.omissions
    raise UnreadableError(f"a {kind} cannot be verified: give Markdown, text, HTML, Word or PDF")


def of_markdown(text: str) -> Iterator[Passage]:
    from markdown_it import MarkdownIt

    hidden = [found[0] for found in _FRONT_MATTER.finditer(text) if not has_mark(found[0])]
    text = text.removeprefix("".join(hidden))
    hidden += [found[0] for found in _CODE_OR_COMMENT.finditer(text) if found["comment"]]
    text = _CODE_OR_COMMENT.sub(lambda found: "" if found["comment"] else found[0], text)
    lines = re.split(r"\r\n?|\n", text)
    parser = (
        MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "inline", "reference"])
    )
    tables, depth, line = count(1), 0, ""
    shape = Passage("text", "")
    for token in parser.parse(text):
        table, row, column = shape.cell
        match token.type:
            case "heading_open":
                shape = Passage("heading", "", int(token.tag[1]))
            case "list_item_open":
                depth += 1
                shape = Passage("item", "", int(token.info or 0), depth)
            case "list_item_close":
                depth -= 1
                shape = Passage("text", "", depth=depth)
            case "table_open":
                shape = Passage("cell", "", cell=(next(tables), -1, 0))
            case "tr_open":
                shape = replace(shape, cell=(table, row + 1, -1))
                line = lines[token.map[0]] if token.map and row >= 0 else ""
            case "tr_close":  # The parser drops the cells that the header has no column for.
                cells = re.split(r"(?<!\\)\|", line.lstrip("> ").removeprefix("|"))
                for at, cell in enumerate(cells[column + 1 :], column + 1):
                    if cell.strip():
                        yield Passage("cell", cell.strip(), cell=(table, row, at))
            case "th_open" | "td_open":
                shape = replace(shape, cell=(table, row, column + 1))
            case "fence":
                yield Passage("code", token.content.rstrip("\n"))
            case "inline":
                first, *others = _separate_lines(token.content) if shape.kind != "cell" else [token.content]
                yield replace(shape, text=first)
                yield from (Passage("text", other, depth=depth) for other in others)
            case "heading_close" | "paragraph_close" | "table_close":
                shape = Passage("text", "", depth=depth)
    yield from (Passage("hidden", one) for one in hidden)


def _separate_lines(paragraph: str) -> list[str]:
    """Notes and references are often typed one a line, with no empty line between."""
    parts = [""]
    for line in paragraph.split("\n"):
        is_title = _TITLE_LINE.fullmatch(line)
        if parts[-1] and (is_title or (_OWN_LINE.match(line) and not _runs_on(parts[-1], line))):
            parts.append("")
        parts[-1] += f"\n{line}" if parts[-1] else line
        parts += [""] * bool(is_title)
    return [part for part in parts if part] or [""]


def _runs_on(above: str, line: str) -> bool:
    """A wrapped line of prose may begin with "[3] " too."""
    return not (_OWN_LINE.match(above) or re.match(r"\s*(?:\[\S+\]:|⁂|\[1\] [A-Zh])", line))
