"""The reader: a report as HTML, in which each citation opens its quotes beside the text.

`render` makes a page to pass on. `owners_view` makes the same reader for `serve`, with nothing held back.
"""

from footnoted.evidence.records import Report, ReportedClaim
from footnoted.report.body import MARKS
from footnoted.report.formats import page_changes
from footnoted.report.formats.page_claims import Place, facts_of, locate_claims
from footnoted.report.formats.page_disclosure import Shown, disclosed
from footnoted.report.formats.page_evidence import RESEARCH_ANCHOR, Evidence
from footnoted.report.formats.page_markup import card_head, direction, line, text
from footnoted.report.formats.standalone import own_file, standalone
from footnoted.report.formats.tree import Document, Node, fit, parse
from footnoted.report.phrases import Phrases, code_of, in_any_language

LONG_TITLE = 70  # Characters. A longer one is set smaller, to leave a phone's first screen to the answer.
WHOLE_TITLE = 280

Entry = tuple[int, str, str]  # In the contents: a level, an anchor and its words.


def render(document: Document) -> bytes:
    report, say, places = document.report, Phrases(document.report.language), locate_claims(document)
    shown = Shown(document)
    cards = "".join(
        _claim_card(number, place.claim, list(filter(shown.only, place.claim.working)), say)
        for number, place in enumerate(places)
    )
    evidence = _evidence(document, disclosed(document, places), say)
    note = ""
    if report.removed or any(claim.repaired for claim in report.claims):
        note = line("about", say("The evidence file has the claims that were removed or repaired."))
    body = f"<main>\n{_reader(document, places, evidence, cards, note, [])}\n</main>"
    style, script = own_file(__package__, "page.css"), own_file(__package__, "page.js")
    return standalone(document.title.plain(), body, style, script, _language(document), document.body.rtl)


def owners_view(report: Report) -> str:
    """HTML for a page that has page.css and page.js. A page from a server cannot link to files."""
    document, say = parse(report), Phrases(report.language)
    places = locate_claims(document)
    cards = "".join(_claim_card(n, place.claim, place.claim.working, say) for n, place in enumerate(places))
    changes = page_changes.show_changes(document, places)
    entries = [(1, page_changes.ANCHOR, "Removed and repaired")] * bool(changes)
    return _reader(document, places, _evidence(document, document.report, say), cards, changes, entries)


def _evidence(document: Document, records: Report, say: Phrases) -> Evidence:
    cited = {node.target: facts_of(node) for node in document.body.walk() if node.tag == "cite"}
    return Evidence(records, cited, document.files, say)


def _reader(
    document: Document, places: list[Place], evidence: Evidence, cards: str, closing: str, more: list[Entry]
) -> str:
    body, say = document.body, Phrases(document.report.language)
    for number, place in enumerate(places):
        for node in (place.start, *place.citations):
            node.number = number + 1
    marks = {f"({word})" for word in in_any_language(MARKS["inference"])}
    for node in body.walk():
        if node.tag == "em" and node.plain() in marks:
            node.tag = "inference"

    headings = [node for node in body.children if node.tag == "h" and node.number <= 2]
    entries = [(node.number, node.children[0].target, _uncited(node)) for node in headings] + more
    if research := evidence.research():
        entries.append((1, RESEARCH_ANCHOR, say("How it was researched")))
    contents = "".join(
        f'<a class="level-{level}" href="#{text(anchor)}">{text(words)}</a>'
        for level, anchor, words in entries
    )
    legend = line("hint", say("Choose a citation to see the source's own words."))
    if any(node.tag == "inference" for node in body.walk()):
        legend += line("hint", _inference(say))
        head = card_head(f"({say(MARKS['inference'])})", "", say("Close"))
        cards += f'<template data-for="inference">{head}{line("now", _inference(say))}</template>'
    return (
        f'<div class="reader" lang="{_language(document)}" dir="{direction(body.rtl)}">\n'
        f"<header>{_title(document, say)}</header>\n"
        f'<nav aria-label="{say("Contents")}"><details><summary>{say("Contents")}</summary>'
        f"<div>{contents}</div></details></nav>\n"
        f'<div class="text"><article>\n{_html(body)}</article>\n{closing}{research}</div>\n'
        f'<div class="evidence">{legend}</div>\n{evidence.cards()}{cards}</div>'
    )


def _title(document: Document, say: Phrases) -> str:
    """The question stands once. Only the start of a very long one shows until it is unfolded."""
    title, front = document.title, document.front
    if len(front) == 1 and len(front[0].plain()) <= WHOLE_TITLE and title.plain().endswith("…"):
        title, front = front[0], []
    size = ' class="long"' * (len(title.plain()) > LONG_TITLE)
    whole = f"<details><summary>{say('The whole question')}</summary>{''.join(map(_html, front))}</details>"
    return (
        f'<h1{size} dir="{direction(title.rtl)}">{text(title.plain())}</h1>'
        f'<p class="byline"><bdi>{text(document.byline)}</bdi></p>' + whole * bool(front)
    )


def _claim_card(number: int, claim: ReportedClaim, workings: list[str], say: Phrases) -> str:
    """What the card of each of a claim's citations says first."""
    sums = "".join(f'<code dir="ltr">{text(working)}</code>' for working in workings)
    parts = f'<div class="working"><b>{say("Working:")}</b>{sums}</div>' * bool(sums)
    parts += line("inferred", _inference(say) * (claim.status == "inference"))
    parts += line("caution", say(MARKS["unchecked"]) * (claim.status == "unchecked"))
    return f'<template data-for="claim-{number + 1}">{parts}</template>\n' if parts else ""


def _inference(say: Phrases) -> str:
    return say("An inference is a conclusion that was judged to follow from the quotes; no source states it.")


def _uncited(heading: Node) -> str:
    return "".join(node.plain() for node in heading.children if node.tag not in ("cite", "inference")).strip()


def _language(document: Document) -> str:
    """A report in English names no language."""
    named = document.report.language
    return document.language or code_of(named) or ("und" if named or document.body.rtl else "en")


def _html(node: Node) -> str:
    return node.before + _element(node) + node.after


def _element(node: Node) -> str:
    inside = text(node.text) + "".join(map(_html, node.children))
    target, way = text(node.target), f'dir="{direction(node.rtl)}"'
    match node.tag:
        case "text" | "span" | "body":
            return inside
        case "anchor":
            return f'<a id="{target}"></a>'
        case "start":
            return f'<span data-start="{node.number}"></span>'
        case "a":
            return f'<a href="{target}" data-address="{target.partition("#")[0]}">{inside}</a>'
        case "cite":
            opens = f'data-card="{target}" data-claim="{node.number}"'
            return f'<a class="cite" href="{target}" {opens}>{inside}</a>'
        case "inference":
            return f'<em class="inference" data-card="inference">{inside}</em>'
        case "br" | "hr":
            return f"<{node.tag}>"
        case "code" | "math":
            return f'<code class="{node.tag}" dir="ltr">{inside}</code>'
        case "pre":
            return f'<pre dir="ltr" tabindex="0"><code>{inside}</code></pre>\n'
        case "h":
            level = min(node.number + 1, 6)  # The title is the h1.
            return f"<h{level} {way}>{inside}</h{level}>\n"
        case "ol":
            return f'<ol start="{node.number}" {way}>{inside}</ol>\n'
        case "table":
            rows, points = inside.replace("</tr>", "</tr></thead>", 1), max(4, int(fit(node)[0]))
            table = f'<table data-points="{points}"><thead>{rows}</table>'
            return f'<div class="wide" tabindex="0" {way}>{table}</div>\n'
        case "th" | "td":
            return f'<{node.tag} class="{node.align}" {way}>{inside}</{node.tag}>'
        case "p" | "ul" | "blockquote":
            return f"<{node.tag} {way}>{inside}</{node.tag}>\n"
    return f"<{node.tag}>{inside}</{node.tag}>"
