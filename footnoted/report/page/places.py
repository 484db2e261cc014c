"""Where a report's claims stand in its text, which the user may have edited since."""

from collections import deque
from dataclasses import dataclass

import regex

from footnoted.evidence.records import ReportedClaim
from footnoted.report.formats.tree import Document, Node, parse_markdown

_LETTER = regex.compile(r"[\p{L}\p{N}]")


@dataclass
class Place:
    claim: ReportedClaim
    start: Node  # An empty node, put where its words begin.
    citations: list[Node]
    block: Node  # The paragraph, heading or cell that it ends in.
    top: int  # Which child of the body holds it.


def letters(text: str) -> str:
    """What is left of a text without its spacing, punctuation and formatting."""
    return "".join(_LETTER.findall(text))


def facts_of(citation: Node) -> list[str]:
    return [f"F{number}" for number in citation.target[2:].split("-")]


def locate_claims(document: Document) -> list[Place]:
    """A claim stands where its facts are cited right after its words. This marks each start in the tree."""
    waiting: dict[frozenset[str], deque[tuple[ReportedClaim, list[str]]]] = {}
    for claim in document.report.claims:
        waiting.setdefault(frozenset(claim.facts), deque()).append((claim, _spellings(claim)))

    places: list[Place] = []
    leaves: list[Node] = []  # The text since the last citation.
    for top, child in enumerate(document.body.children):
        for block in [node for node in child.walk() if node.tag in ("p", "h", "th", "td", "pre")]:
            for piece in _pieces(block):
                if isinstance(piece, Node):
                    leaves.append(piece)
                    continue
                before = letters("".join(leaf.text for leaf in leaves))
                candidates = waiting.get(frozenset(id for one in piece for id in facts_of(one)), deque())
                for claim, spellings in candidates:
                    if words := next(filter(before.endswith, spellings), None):
                        places.append(Place(claim, _mark_start(leaves, len(words)), piece, block, top))
                        candidates.remove((claim, spellings))
                        break
                leaves = []
    return places


def _spellings(claim: ReportedClaim) -> list[str]:
    """A cell's claim opens with its row and column, up to a colon, and the cell does not."""
    text = parse_markdown(claim.text, inline=not claim.text.startswith(("```", "~~~"))).plain()
    starts = [0, *(colon.end() for colon in regex.finditer(": ", text[:1000]))]
    return list(filter(None, (letters(text[start:]) for start in starts)))


def _pieces(block: Node) -> list[Node | list[Node]]:
    """Its leaves of text, and each run of citations as a list."""
    pieces: list[Node | list[Node]] = []

    def collect(node: Node) -> None:
        if node.tag == "cite" and pieces and isinstance(pieces[-1], list):
            pieces[-1].append(node)
        elif node.tag == "cite":
            pieces.append([node])
        elif node.text:
            pieces.append(node)
        else:
            for child in node.children:
                collect(child)

    collect(block)
    return pieces


def _mark_start(leaves: list[Node], count: int) -> Node:
    """Split the leaf in which the last `count` letters begin."""
    start = Node("start")
    for leaf in reversed(leaves):
        found = list(_LETTER.finditer(leaf.text))
        if count <= len(found):
            if leaf.tag == "text":
                at = found[-count].start()
                inside = [Node("text", text=leaf.text[:at]), start, Node("text", text=leaf.text[at:])]
            else:
                inside = [start, Node(leaf.tag, text=leaf.text)]
            leaf.tag, leaf.text, leaf.children = "span", "", inside
            break
        count -= len(found)
    return start
