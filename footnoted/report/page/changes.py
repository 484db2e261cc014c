"""What checking took out of a draft or changed in it, shown where it stood. Only the owner sees this."""

from bisect import bisect

from footnoted.evidence.records import ReportedClaim
from footnoted.report.formats.tree import Document, Node, parse_markdown
from footnoted.report.page.places import Place, letters


def mark_changes(document: Document, places: list[Place]) -> list[ReportedClaim]:
    """Put the changes into the tree, each numbered by its place among the claims that are returned."""
    report = document.report
    drafted = sorted((one for one in places if one.claim.position), key=lambda one: one.claim.position)
    cells, additions = _cells(document.body), dict[int, list[Node]]()
    changed = [*report.removed, *(claim for claim in report.claims if claim.repaired)]
    numbers = {id(claim): number for number, claim in enumerate(changed)}

    for place in places:
        if place.claim.repaired:
            place.citations[-1].after.append(Node("repaired", number=numbers[id(place.claim)]))
    for claim in sorted(report.removed, key=lambda claim: claim.position):
        if claim.position:
            _put_back(claim, numbers[id(claim)], drafted, cells, document.body, additions)
    blocks = document.body.children
    document.body.children = [
        *additions.get(-1, []),
        *(node for top, block in enumerate(blocks) for node in (block, *additions.get(top, []))),
    ]
    return changed


def _put_back(
    claim: ReportedClaim,
    number: int,
    drafted: list[Place],
    cells: dict[str, Node],
    body: Node,
    additions: dict[int, list[Node]],
) -> None:
    """Into its cell or paragraph or, if that went too, as a paragraph of its own after a child of `body`."""

    def struck(words: str) -> list[Node]:
        return [Node("removed", text=parse_markdown(words, inline=True).plain(), number=number)]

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
