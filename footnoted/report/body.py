"""The claims that stand, as Markdown again, with numbered citations. Their wording is never touched."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from footnoted.evidence.claims import BACKGROUND, Block, Claim, Verdict
from footnoted.evidence.records import Fact
from footnoted.language.proposals import PROPOSED, with_mark_after
from footnoted.report.inline import as_line_start, escape
from footnoted.report.phrases import Phrases, in_any_language

MARKS = {"inference": "inference", "unchecked": "not checked"}
MEANINGS = {
    BACKGROUND: "General knowledge that the sources read do not cover.",
    PROPOSED: "A figure that the writer proposes or assumes, or one that follows from it.",
}
MISSING_ITEM = "removed: the sources do not support it"

Verdicts = Mapping[int, Verdict]  # By claim id.


def mark_pattern() -> str:
    """Matches one of our marks with its brackets, in any language."""
    return rf"\((?:{'|'.join(in_any_language(*MARKS.values()))})\)"


class Citations:
    """Numbers sources in the order in which they are first cited."""

    def __init__(self, facts: Mapping[str, Fact]) -> None:
        self._facts = facts
        self.numbers: dict[int, int] = {}
        self.anchors: dict[str, dict[str, None]] = {}  # By fact, the anchors that lead to its quote.

    def __call__(self, ids: Sequence[str]) -> str:
        by_source: dict[int, list[str]] = {}
        for id in ids:
            number = self.numbers.setdefault(self._facts[id].source, len(self.numbers) + 1)
            by_source.setdefault(number, []).append(id)
            self.anchors.setdefault(id, {})
        links = []
        for number, group in sorted(by_source.items()):
            anchor = "q" + "-".join(id[1:] for id in group)
            self.anchors[group[0]][anchor] = None
            links.append(f"[[{number}]](#{anchor})")
        return "".join(links)


def standing(blocks: Sequence[Block], verdicts: Verdicts) -> list[Block]:
    """Without what is empty now: paragraphs, tables, columns, and the headings and lead-ins above nothing."""
    kept: list[Block] = []
    for block in reversed([*_without_lost_columns(blocks, verdicts)]):
        following = kept[-1] if kept else None
        claims = [claim for claim in block.claims if verdicts[claim.id].stands]
        if block.kind == "heading":
            has_text = following and not 0 < following.level <= block.level
            keep = bool(has_text and (claims or block.title))
        elif block.kind == "header":
            keep = bool(following and following.kind == "row")
        elif block.kind == "row":
            keep = bool(claims) and all(verdicts[claim.id].stands for claim in block.cells[0])
        elif claims:
            is_lead_in = all(
                claim.form == "label" and claim.text.rstrip("*")[-1:] in ":：" for claim in claims
            )
            keep = not (is_lead_in and (not following or following.kind == "heading"))
        else:
            keep = _leaves_a_hole(block, following)
        if keep:
            kept.append(block)
    return kept[::-1]


def render_body(blocks: Sequence[Block], verdicts: Verdicts, cite: Citations, say: Phrases) -> str:
    def marks(verdict: Verdict) -> str:
        return f"*({say(MARKS[verdict.status])})*" if verdict.status in MARKS else ""

    def sentence(verdict: Verdict) -> str:
        text = verdict.claim.text
        about = verdict.claim.about
        # A scenario's cells need no marks beside the one on their row or column.
        for figure in () if PROPOSED in about else verdict.proposed:
            if figure in text or figure not in about:
                text = with_mark_after(figure, text)
        if verdict.status == "background":
            return text + BACKGROUND
        if verdict.facts:
            stop = text[-1] if text[-1] in ".。:：" else ""
            text = f"{text.removesuffix(stop)} {cite(verdict.facts)}{stop}"
        return f"{text} {marks(verdict)}".rstrip()

    def cell(claims: Sequence[Claim]) -> str:
        return " ".join(sentence(verdicts[claim.id]) for claim in claims if verdicts[claim.id].stands)

    def lines(block: Block) -> str:
        if block.kind in ("header", "row"):
            blank = say("not established") if block.kind == "row" else ""
            cells = [cell(claims).replace("|", "\\|") or blank for claims in block.cells]
            cells = ["–" if at in block.dashes else text for at, text in enumerate(cells)]
            row = f"| {' | '.join(cells)} |"
            return f"{row}\n{'| --- ' * len(cells)}|" if block.kind == "header" else row
        if block.kind == "code":
            verdict = verdicts[block.claims[0].id]
            code = f"{verdict.claim.text}\n\n{cite(verdict.facts) or marks(verdict)}"
            return "\n".join((block.prefix + line).rstrip() for line in code.split("\n"))
        if block.title:
            return block.prefix + escape(block.title)
        return block.prefix + (as_line_start(cell(block.claims)) or f"*({say(MISSING_ITEM)})*")

    text, previous = "", Block("code")
    for block in blocks:
        is_close = block.kind == "row" or (_is_item(block) and _is_item(previous))
        text += ("\n" if is_close else "\n\n") + lines(block)
        previous = block
    return text.strip()


def legend(delivered: Sequence[Verdict], say: Phrases) -> str:
    """What the marks mean, for those that the report uses."""
    is_used = {
        BACKGROUND: any(verdict.status == "background" for verdict in delivered),
        PROPOSED: any(verdict.proposed for verdict in delivered),
    }
    meanings = " ".join(f"{mark} {say(meaning)}" for mark, meaning in MEANINGS.items() if is_used[mark])
    return f"*{meanings}*" if meanings else ""


def without_legend(markdown: str) -> str:
    return re.sub(rf"(?m)^\*[{''.join(MEANINGS)}] .*\*$", "", markdown)


def _without_lost_columns(blocks: Sequence[Block], verdicts: Verdicts) -> Iterator[Block]:
    """A column whose name was removed has lost its cells with it."""
    kept: list[int] = []
    for block in blocks:
        if block.kind == "header":
            names = enumerate(block.cells)
            kept = [at for at, name in names if not at or all(verdicts[one.id].stands for one in name)]
        if block.kind not in ("header", "row") or len(kept) == len(block.cells):
            yield block
        elif len(kept) > 1:
            dashes = tuple(new for new, at in enumerate(kept) if at in block.dashes)
            yield replace(block, cells=tuple(block.cells[at] for at in kept), dashes=dashes)


def _is_item(block: Block) -> bool:
    return block.kind == "text" and bool(re.search(r"[-.] $", block.prefix))


def _leaves_a_hole(block: Block, following: Block | None) -> bool:
    """A missing step, or the item that others stand under, must show that it is missing."""
    has_children = following is not None and following.prefix.startswith(" " * len(block.prefix))
    return _is_item(block) and (block.prefix.endswith(". ") or has_children)
