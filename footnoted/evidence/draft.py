"""A draft as blocks of claims. The report is rebuilt from these, so nothing unparsed reaches the reader."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal

from footnoted.evidence.inline import CITATION, cited_sentences, defuse
from footnoted.evidence.records import Claim
from footnoted.language.words import terms, words

_DISPLAY_MATH = re.compile(
    r"^ *(\$\$(?:(?!\$\$|\n\n).){1,2000}\$\$|\\\[(?:(?!\n\n).){1,2000}?\\\]) *$", re.M | re.S
)
_WRAPPER = re.compile(r"^```(?:markdown|md)\n(.*)\n```|\A```\n(#.*)\n```\Z", re.M | re.S)
_SOURCE_LIST = re.compile(
    r"\W*(?:references?|sources?|source notes|citations|bibliography|works cited|footnotes|further reading"
    r"|not established|quellen|références|referencias|fuentes|источники|参考文献|参考资料|المراجع)\W*",
    re.I,
)
_SOURCE_LINE = re.compile(r"(?:Source ?\d*|Under|Before it|After it|Topic):|\[\^?\d+\]:? ")
_EMPTY_CELL = re.compile(
    r"\W*(?:n/?a|unknown|not (?:established|stated|given|reported)(?: in \w+ \w+)?|)\W*", re.I
)
_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|will|can|cannot|must|does|did|not|no|rose|fell|won|lost|beat|grew)\b"
    r"|\w \w{2,}ed\b|\w \w{2,}s (?!and|of|in|for|by|on|to|vs|&)\w",
    re.I,
)


@dataclass
class Piece(Claim):
    """A claim while it is being checked."""

    is_label: bool = False  # A heading, a row or column name, or the line that introduces a list.
    about: str = ""  # For a table cell, its row and column.
    hints: list[str] = field(default_factory=list)
    inferred: bool = False  # It cited nothing, and rests on what the text around it cites.
    basis: list[str] = field(default_factory=list)  # The facts that it is judged by.

    @property
    def full_text(self) -> str:
        return f"{self.about}: {self.text}" if self.about else self.text

    @property
    def asserts(self) -> bool:
        if not self.is_label or self.facts:
            return True
        size = len(words(self.text))
        return size > 5 or (size > 1 and bool(_VERB.search(self.text) or re.search(r"\d", self.text)))

    @property
    def stands(self) -> bool:
        return self.status != "removed"

    def fail(self, reason: str) -> None:
        self.status, self.reason = "removed", reason


@dataclass
class Block:
    kind: Literal["heading", "text", "header", "row", "verbatim"]
    cells: list[list[Piece]] = field(default_factory=list)  # One cell, except in a table.
    prefix: str = ""  # "## ", "- ", "> "
    raw: str = ""  # Code or LaTeX, or a heading that the outline gave.

    @property
    def pieces(self) -> list[Piece]:
        return [piece for cell in self.cells for piece in cell]

    @property
    def level(self) -> int:
        return self.prefix.count("#")


def pieces_of(blocks: list[Block]) -> list[Piece]:
    return [piece for block in blocks for piece in block.pieces]


def parse_draft(draft: str, titles: Collection[str] = ()) -> list[Block]:
    """A model's draft without its title, its own list of sources and its repeats."""
    draft = _WRAPPER.sub(lambda wrapped: wrapped[1] or wrapped[2], draft.strip())
    if not CITATION.search(draft):
        draft = re.sub(r"\((F\d+(?:, ?F\d+)*)\)(?=[.\n]|$)", r"[\1]", draft)
    known = {title.lower(): title for title in titles}
    if known:  # A weak model runs a section's title into its text.
        run_in = rf"(?im)^\**({'|'.join(map(re.escape, known))})(?::\**|\*\*:|\** *$) *"
        draft = re.sub(run_in, r"\n## \1\n", draft)
    blocks = parse_blocks(
        re.sub(r"(?m)^(?=\[F\d+\] +\w)", "- ", draft)
    )  # It also lists facts as it saw them.
    has_title = sum(block.level == 1 for block in blocks) == 1

    kept, said = [], set()
    skipping_below = 0
    for block in blocks:
        text = " ".join(piece.text for piece in block.pieces)
        if block.kind == "heading" and block.level <= skipping_below:
            skipping_below = 0
        if block.kind in ("heading", "text") and (
            title := known.get(re.sub(r"^[\W\d]+|\W+$", "", text.lower()))
        ):
            block, skipping_below = Block("heading", prefix="## ", raw=title), 0
        elif (
            block.kind in ("heading", "text")
            and _SOURCE_LIST.fullmatch(text)
            and not _is_topical(block, text)
        ):
            skipping_below = max(2, block.level or 6)
        elif block.level == 1:
            if has_title:
                continue
            block.prefix = "## "
        elif block.kind == "text":
            for piece in block.cells[0].copy():
                if (gist := tuple(terms(piece.text))) in said and not piece.is_label:
                    block.cells[0].remove(piece)
                said.add(gist)
        if not skipping_below:
            kept.append(block)
    # What a model says before its first section is most often its answer, which belongs in that section.
    first = next((at for at, block in enumerate(kept) if block.kind == "heading"), 0)
    if kept and kept[first].kind == "heading" and kept[first].raw == next(iter(titles), None):
        kept.insert(0, kept.pop(first))
    return kept


def _is_topical(block: Block, text: str) -> bool:
    """As a subheading, "Sources" may well be those of a pollutant or an income."""
    return block.level > 2 and text.lower() == "sources"


def parse_blocks(markdown: str) -> list[Block]:
    from markdown_it import MarkdownIt

    def fence(formula: re.Match[str]) -> str:
        in_code = markdown.count("```", 0, formula.start()) % 2
        return (
            formula[0] if in_code or CITATION.search(formula[0]) else f"~~~~~latex-block\n{formula[1]}\n~~~~~"
        )

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "inline"])
    blocks: list[Block] = []
    indents: list[str] = []  # What each open list item or quote puts before a line.
    for token in (tokens := iter(parser.parse(_DISPLAY_MATH.sub(fence, markdown)))):
        if token.type == "list_item_open":
            indents.append("1. " if token.info else "- ")
        elif token.type == "blockquote_open":
            indents.append("> ")
        elif token.type in ("list_item_close", "blockquote_close"):
            indents.pop()
        elif token.type == "fence":
            blocks.append(Block("verbatim", raw=_verbatim(token.info, token.content)))
        elif token.type == "heading_open":
            label = _cell(next(tokens).content, is_label=True)
            blocks.append(Block("heading", [label], "#" * int(token.tag[1]) + " "))
        elif token.type == "paragraph_open":
            blocks.append(Block("text", [_paragraph(next(tokens).content)], "".join(indents)))
            indents = [indent if indent == "> " else " " * len(indent) for indent in indents]
        elif token.type == "table_open":
            rows: list[list[str]] = []
            while (token := next(tokens)).type != "table_close":
                if token.type == "tr_open":
                    rows.append([])
                elif token.type == "inline":
                    rows[-1].append(token.content)
            blocks += _table(rows)
    return blocks


def _verbatim(language: str, content: str) -> str:
    if language == "latex-block":
        return defuse(content.strip())
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    name = re.sub(r"[^\w+#-].*", "", language)
    return f"{ticks}{name}\n{content.rstrip()}\n{ticks}"


def _paragraph(text: str) -> list[Piece]:
    lines = [line.strip() for line in text.splitlines()]
    lines = [line.removeprefix("Quote: ") for line in lines if not _SOURCE_LINE.match(line)]
    # A citation that opens a line belongs to that line, not to the one before.
    lines = [re.sub(r"^((?:\[F\d+\] ?)+)(\w\S*)", r"\2\1", line) for line in lines]
    pieces = [Piece(sentence, ids) for sentence, ids in cited_sentences(" ".join(lines))]
    if pieces and re.fullmatch(r".*[:：]\**|\*\*[^*]+\*\*", pieces[-1].text):
        pieces[-1].is_label = True
    return pieces


def _cell(text: str, is_label: bool = False) -> list[Piece]:
    return [Piece(whole, ids, is_label=is_label) for whole, ids in cited_sentences(text, split=False)]


def _table(rows: list[list[str]]) -> Iterator[Block]:
    def plain(cell: list[Piece]) -> str:
        return "".join(piece.text for piece in cell).strip("*")

    header = [_cell(text, is_label=True) for text in rows[0]]
    yield Block("header", header)
    for first, *others in rows[1:]:
        cells = [_cell(first, is_label=bool(others))]
        for text, column in zip(others, header[1:], strict=True):
            cell = _cell(text)
            cells.append([] if _EMPTY_CELL.fullmatch(plain(cell)) else cell)
            for piece in cell:
                piece.about = f"{plain(cells[0])}, {plain(column)}"
        yield Block("row", cells)
