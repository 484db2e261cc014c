"""What checking took out of a draft or changed in it, shown where it stood. Only the owner sees this."""

from bisect import bisect

from footnoted.evidence.records import ReportedClaim
from footnoted.report.formats.page_claims import Place, letters
from footnoted.report.formats.page_markup import card_head, line, text
from footnoted.report.formats.tree import Document, Node, parse_markdown

ANCHOR = ":changes"


def show_changes(document: Document, places: list[Place]) -> str:
    """Put the changes into the tree, and return a section that lists them, with their cards."""
    report = document.report
    drafted = sorted((one for one in places if one.claim.position), key=lambda one: one.claim.position)
    cells, additions = _cells(document.body), dict[int, list[Node]]()
    changed = [*report.removed, *(claim for claim in report.claims if claim.repaired)]
    numbers = {id(claim): number for number, claim in enumerate(changed)}

    for place in places:
        if place.claim.repaired:
            place.citations[-1].after = _button(place.claim, numbers[id(place.claim)])
    for claim in sorted(report.removed, key=lambda claim: claim.position):
        if claim.position:
            _put_back(claim, numbers[id(claim)], drafted, cells, document.body, additions)
    blocks = document.body.children
    document.body.children = [
        *additions.get(-1, []),
        *(node for top, block in enumerate(blocks) for node in (block, *additions.get(top, []))),
    ]

    items = "".join(f"<li><b>{_title(claim)}</b>{_account(claim)}</li>" for claim in changed)
    cards = "".join(
        f'<template data-for="change-{number}">'
        f"{card_head(_title(claim), '', 'Close')}{_account(claim)}</template>"
        for number, claim in enumerate(changed)
    )
    heading = f'<h2 id="{ANCHOR}">Removed and repaired</h2>'
    return f'<section class="changes" lang="en" dir="ltr">{heading}<ol>{items}</ol></section>{cards}' * bool(
        changed
    )


def _put_back(
    claim: ReportedClaim,
    number: int,
    drafted: list[Place],
    cells: dict[str, Node],
    body: Node,
    additions: dict[int, list[Node]],
) -> None:
    """Into its cell or paragraph or, if that went too, as a paragraph of its own after a child of `body`."""

    def struck(words: str) -> str:
        return f'<span class="removed"> <del>{text(_plain(words))}</del> {_button(claim, number)} </span>'

    parts = claim.text.split(": ")
    for count in range(1, len(parts)):
        if cell := cells.get(letters("".join(parts[:count]))):
            cell.children.append(Node("span", after=struck(": ".join(parts[count:]))))
            return

    at = bisect(drafted, claim.position, key=lambda place: place.claim.position)
    previous, following = drafted[at - 1] if at else None, drafted[at] if at < len(drafted) else None
    if claim.paragraph and following and following.claim.paragraph == claim.paragraph:
        following.start.before += struck(claim.text)
    elif claim.paragraph and previous and previous.claim.paragraph == claim.paragraph:
        previous.block.children.append(Node("span", after=struck(claim.text)))
    else:
        top = previous.top if previous else -1
        for between in range(top + 1, following.top if following else len(body.children)):
            node = body.children[between]
            if node.tag == "h" and letters(claim.section).startswith(letters(node.plain())):
                top = between
        additions.setdefault(top, []).append(Node("p", [Node("span", after=struck(claim.text))]))


def _cells(body: Node) -> dict[str, Node]:
    """By the letters of their row's and their column's names."""

    def name(cell: Node) -> str:
        return letters("".join(child.plain() for child in cell.children if child.tag != "cite"))

    return {
        name(row.children[0]) + name(column): cell
        for table in body.walk()
        if table.tag == "table"
        for row in table.children[1:]
        for column, cell in zip(table.children[0].children, row.children, strict=True)
    }


def _title(claim: ReportedClaim) -> str:
    return "Removed by checking" if claim.status == "removed" else "Repaired by checking"


def _button(claim: ReportedClaim, number: int) -> str:
    word = "removed" if claim.status == "removed" else "repaired"
    return f'<button class="change {word}" lang="en" data-card="change-{number}">{word}</button>'


def _account(claim: ReportedClaim) -> str:
    gone = [claim.drafted, claim.text * (claim.status == "removed")]
    return (
        "".join(f'<p dir="auto"><del>{text(_plain(words))}</del></p>' for words in gone if words)
        + line("now", _plain(claim.text) * (claim.status != "removed"))
        + line("about", f"Why: {claim.reason or 'no reason was recorded'}")
    )


def _plain(markdown: str) -> str:
    return parse_markdown(markdown, inline=True).plain()
