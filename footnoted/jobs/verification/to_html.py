"""A verification as one page: the document, each sentence marked, with its evidence beside it."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby
from string import Template

from footnoted.jobs.verification.records import PROBLEMS, Passage, Verification, VerifiedClaim, title_of
from footnoted.report.file_links import FileLinks
from footnoted.report.formats.policy import policy_hash
from footnoted.report.formats.tree import clean
from footnoted.text import counted, shorten

Numbered = Sequence[tuple[int, VerifiedClaim]]

QUOTE_TITLES = {"supported": "Source", "contradicted": "The source says"}


def page_of(result: Verification, links: FileLinks) -> str:
    template, style = (
        files(__package__).joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "css")
    )
    by_passage: dict[int, list[tuple[int, VerifiedClaim]]] = {}
    for number, claim in enumerate(result.claims, 1):
        by_passage.setdefault(claim.passage, []).append((number, claim))
    problems = [
        f'<li><a href="#claim-{number}">{_badge(claim)} {_text(shorten(claim.text, 160))}</a></li>'
        for outcome in PROBLEMS
        for number, claim in enumerate(result.claims, 1)
        if claim.verdict == outcome
    ]
    judge = "no model, so no claim can be called supported" if result.model == "none" else result.model
    return Template(template).substitute(
        style=style,
        style_hash=policy_hash(style),
        title=_text(result.document),
        byline=_text(f"{counted(len(result.claims), 'sentence')} checked on {result.date} with {judge}"),
        counts="".join(
            f'<li class="{name}"><b>{n}</b> {title_of(name).lower()}</li>'
            for name, n in result.counts.items()
        ),
        notices="".join(f'<p class="notice">{_text(notice)}</p>' for notice in result.notices),
        problems=f"<h2>Problems</h2><ol>{''.join(problems)}</ol>" if problems else "",
        body="\n".join(_rows(result.passages, by_passage, links)),
    )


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
            text = f'<div class="wide" tabindex="0"><table>{table}</table></div>'
        else:
            text = _block(members[0][1], own)
        notes = "".join(_note(number, claim, links) for number, claim in own)
        yield f'<div class="row"><div>{text}</div><div class="notes">{notes}</div></div>'


def _cell(passage: Passage, claims: Numbered) -> str:
    tag = "td" if passage.cell[1] else "th"
    inside = _mark(*claims[0], passage.text) if claims else _text(passage.text)
    return f'<{tag} dir="auto">{inside}</{tag}>'


def _block(passage: Passage, claims: Numbered) -> str:
    inside = " ".join(_mark(number, claim, claim.text) for number, claim in claims) or _text(passage.text)
    if passage.kind == "code":
        return f'<pre tabindex="0">{inside}</pre>'
    if passage.kind == "heading":
        return f'<h3 dir="auto">{inside}</h3>'
    return f'<p dir="auto" class="{passage.kind}">{inside}</p>'


def _mark(number: int, claim: VerifiedClaim, text: str) -> str:
    inside = f"{_text(text)}<sup>{number}</sup>"
    return f'<a id="claim-{number}" class="claim {claim.verdict}" href="#note-{number}">{inside}</a>'


def _note(number: int, claim: VerifiedClaim, links: FileLinks) -> str:
    name, target = _text(claim.source or shorten(links.shown(claim.url), 80)), links.target(claim.url)
    source = f'<a href="{_text(target)}">{name}</a>' if target else name
    quote = f'<blockquote dir="auto">{_text(claim.quote)}</blockquote>' if claim.quote else ""
    origin = f"{QUOTE_TITLES.get(claim.verdict, 'Nearest passage')}: {source}" if claim.quote else source
    return (
        f'<div id="note-{number}" class="note {claim.verdict}"><p><a href="#claim-{number}">{number}</a> '
        f"{_badge(claim)} {_text(claim.reason)}</p>"
        + f'<p class="origin">{origin}</p>' * bool(origin)
        + f"{quote}</div>"
    )


def _badge(claim: VerifiedClaim) -> str:
    return f'<b class="badge {claim.verdict}">{title_of(claim.verdict)}</b>'


def _text(text: str) -> str:
    return escape(clean(text))
