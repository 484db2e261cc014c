"""A verification as one page: the document, each sentence marked, with its evidence beside it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from string import Template

from footnoted.jobs.verification.records import PROBLEMS, Passage, Verification, VerifiedClaim, title_of
from footnoted.report.file_links import FileLinks
from footnoted.report.formats.page_markup import text
from footnoted.report.formats.standalone import own_file, standalone
from footnoted.text import counted, shorten

Numbered = Sequence[tuple[int, VerifiedClaim]]

QUOTE_TITLES = {"supported": "Source", "contradicted": "The source says"}


def render(result: Verification) -> bytes:
    by_passage: dict[int, list[tuple[int, VerifiedClaim]]] = {}
    for number, claim in enumerate(result.claims, 1):
        by_passage.setdefault(claim.passage, []).append((number, claim))
    problems = [
        f'<li><a href="#claim-{number}">{_badge(claim)} {text(shorten(claim.text, 160))}</a></li>'
        for outcome in PROBLEMS
        for number, claim in enumerate(result.claims, 1)
        if claim.verdict == outcome
    ]
    judge = "no model, so no claim can be called supported" if result.model == "none" else result.model
    body = Template(own_file(__package__, "page.html")).substitute(
        title=text(result.document),
        byline=text(f"{counted(len(result.claims), 'sentence')} checked on {result.date} with {judge}"),
        counts="".join(
            f'<li class="{name}"><b>{n}</b> {title_of(name).lower()}</li>'
            for name, n in result.counts.items()
        ),
        left_out=_left_out(result),
        notices="".join(f'<p class="notice">{text(notice)}</p>' for notice in result.notices),
        problems=f"<h2>Problems</h2><ol>{''.join(problems)}</ol>" if problems else "",
        body="\n".join(_rows(result.passages, by_passage, result.links)),
    )
    return standalone(f"Verified: {result.document}", body, own_file(__package__, "page.css"))


def _left_out(result: Verification) -> str:
    items = "".join(f'<li dir="auto">{text(shorten(one.text, 300))}</li>' for one in result.left_out)
    summary = f"<summary>{text(result.left_out_summary)}</summary>"
    return f'<details class="left-out">{summary}<ul>{items}</ul></details>' if items else ""


def _rows(passages: Sequence[Passage], claims: Mapping[int, Numbered], links: FileLinks) -> Iterator[str]:
    """Each paragraph or table, with the notes on its claims."""
    for _, group in groupby(enumerate(passages), lambda pair: pair[1].cell[0] or -pair[0] - 1):
        members = list(group)
        own = [claim for at, _ in members for claim in claims.get(at, [])]
        if members[0][1].kind == "cell":
            lines = groupby(members, lambda pair: pair[1].cell[1])
            rows = (
                "".join(_cell(passage, claims.get(at, [])) for at, passage in cells) for _, cells in lines
            )
            table = "".join(f"<tr>{row}</tr>" for row in rows)
            shown = f'<div class="wide" tabindex="0"><table>{table}</table></div>'
        else:
            shown = _block(members[0][1], own)
        notes = "".join(_note(number, claim, links) for number, claim in own)
        yield f'<div class="row"><div>{shown}</div><div class="notes">{notes}</div></div>'


def _cell(passage: Passage, claims: Numbered) -> str:
    tag = "td" if passage.cell[1] else "th"
    inside = _mark(*claims[0], passage.text) if claims else text(passage.text)
    return f'<{tag} dir="auto">{inside}</{tag}>'


def _block(passage: Passage, claims: Numbered) -> str:
    inside = " ".join(_mark(number, claim, claim.text) for number, claim in claims) or text(passage.text)
    if passage.kind == "code":
        return f'<pre tabindex="0">{inside}</pre>'
    if passage.kind == "heading":
        return f'<h3 dir="auto">{inside}</h3>'
    return f'<p dir="auto" class="{passage.kind}">{inside}</p>'


def _mark(number: int, claim: VerifiedClaim, words: str) -> str:
    inside = f"{text(words)}<sup>{number}</sup>"
    return f'<a id="claim-{number}" class="claim {claim.verdict}" href="#note-{number}">{inside}</a>'


def _note(number: int, claim: VerifiedClaim, links: FileLinks) -> str:
    name, target = text(claim.source or shorten(links.shown(claim.url), 80)), links.target(claim.url)
    source = f'<a href="{text(target)}">{name}</a>' if target else name
    quote = f'<blockquote dir="auto">{text(claim.quote)}</blockquote>' if claim.quote else ""
    origin = f"{QUOTE_TITLES.get(claim.verdict, 'Nearest passage')}: {source}" if claim.quote else source
    return (
        f'<div id="note-{number}" class="note {claim.verdict}"><p><a href="#claim-{number}">{number}</a> '
        f"{_badge(claim)} {text(claim.reason)}</p>"
        + f'<p class="origin">{origin}</p>' * bool(origin)
        + f"{quote}</div>"
    )


def _badge(claim: VerifiedClaim) -> str:
    return f'<b class="badge {claim.verdict}">{title_of(claim.verdict)}</b>'
