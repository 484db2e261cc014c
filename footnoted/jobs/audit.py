"""Auditing a saved report without a model: are its quotes still there, and do they still cover it?"""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from time import sleep
from typing import Any, Literal
from urllib.parse import urlsplit
from urllib.request import url2pathname

from footnoted.config import load_settings
from footnoted.errors import FootnotedError, UnreadableError
from footnoted.evidence.checks import check_claim
from footnoted.evidence.draft import Piece, parse_blocks, pieces_of
from footnoted.evidence.facts import evidence_of
from footnoted.evidence.records import QUOTE_GAP, Fact, Report, Source
from footnoted.files import damaged
from footnoted.language.figures import values_in
from footnoted.language.words import coverage, terms, words
from footnoted.report.markdown import with_fact_ids
from footnoted.report.saving import load_evidence, read_markdown
from footnoted.sources.documents import read_document
from footnoted.sources.web import Web
from footnoted.threads import parallel

# Small words that turn a claim around, though they carry no topic.
_DECISIVE = frozenset(
    [
        "not",
        "no",
        "never",
        "t",
        "without",
        "only",
        "all",
        "more",
        "most",
        "before",
        "after",
        "over",
        "under",
        "may",
        "might",
        "could",
        "will",
    ]
)
_LINK = re.compile(r"https?://[^\s<>)\]]+")


@dataclass
class Audited:
    claim: str
    quote: Literal["present", "gone", "unreachable", "none"]
    edit: Literal["unchanged", "covered", "not covered"]
    ok: bool
    sources: list[str]
    reason: str = ""


def audit(path: str | Path, *, within: Sequence[str] | None = None, **options: Any) -> list[Audited]:
    """One result a claim. With `within`, documents outside those folders are not opened."""
    report, markdown = load_evidence(Path(path)), read_markdown(Path(path))
    facts = {fact.id: fact for fact in report.facts}
    sources = {source.id: source for source in report.sources}
    if not all(fact.source in sources for fact in report.facts):
        raise damaged(Path(path).with_suffix(".json"))
    originals, pieces = _pieces(report.markdown_report), _pieces(markdown)
    cited = sorted({facts[id].source for piece in pieces for id in piece.facts if id in facts})

    settings = replace(load_settings(**options), site=(), exclude_site=(), since=None)
    with closing(Web(settings, lambda text: None, sleep)) as web:
        texts = dict(
            zip(cited, parallel(lambda id: _read_again(sources[id], web, within), cited), strict=True)
        )

    results = []
    for piece in pieces:
        own = [facts[id] for id in piece.facts if id in facts]
        is_unchanged = any(_wording(piece) == _wording(o) and piece.facts == o.facts for o in originals)
        if is_unchanged and not piece.facts:
            continue
        objection = "" if is_unchanged else _objection(piece, own, originals, report)
        state, why = _quote_state(own, texts)
        edit: Any = "unchanged" if is_unchanged else "not covered" if objection else "covered"
        if piece.asserts or piece.facts:
            ok = state in ("present", "none") and not objection
            urls = list(dict.fromkeys(sources[fact.source].url for fact in own))
            results.append(
                Audited(piece.full_text, state, edit, ok, urls, "; ".join(filter(None, (objection, why))))
            )
    return results + _tampered(markdown, report)


def _pieces(markdown: str) -> list[Piece]:
    return pieces_of(parse_blocks(with_fact_ids(markdown)))


def _wording(piece: Piece) -> str:
    return re.sub(r"[\s*_\\]", "", piece.full_text)


def _read_again(source: Source, web: Web, within: Sequence[str] | None) -> str | FootnotedError:
    """The source's text without white space, or why it cannot be had."""
    try:
        if source.url.startswith("file:///"):
            path = Path(url2pathname(urlsplit(source.url).path)).resolve()
            if within is not None and not any(path.is_relative_to(Path(root).resolve()) for root in within):
                raise UnreadableError("outside the allowed folders")
            page = read_document(path)
        else:
            page = web.read(source.url)
    except FootnotedError as error:
        return error
    return "".join(page.text.split())


def _quote_state(facts: list[Fact], texts: dict[int, str | FootnotedError]) -> tuple[Any, str]:
    for fact in facts:
        text = texts[fact.source]
        if isinstance(text, str) and not all(
            "".join(part.split()) in text for part in fact.quote.split(QUOTE_GAP)
        ):
            return "gone", f"the source no longer says “{fact.quote}”"
    for fact in facts:
        if isinstance(error := texts[fact.source], FootnotedError):
            return "unreachable", str(error)
    return "present" if facts else "none", ""


def _objection(piece: Piece, facts: list[Fact], originals: list[Piece], report: Report) -> str:
    """Why the quotes do not cover an edited claim. Without a model, only cuts and the quotes' words pass."""
    if not facts or len(facts) < len(piece.facts):
        return "it was added or changed, and cites no quote"
    sources = {source.id: source for source in report.sources}
    evidence = "\n".join(evidence_of(fact, sources[fact.source]) for fact in facts)
    same_quotes = [old.full_text for old in originals if old.facts and set(old.facts) <= set(piece.facts)]
    original = max(same_quotes, key=lambda text: coverage(piece.full_text, text), default="")
    if problems := check_claim(piece.full_text, evidence, topic=original).problems:
        return "; ".join(problems)
    allowed = set(terms(f"{evidence} {original}"))
    if new := [
        word for word in words(piece.full_text) if not allowed.issuperset(terms(word)) and not word.isdigit()
    ]:
        return f"its quotes do not say: {', '.join(dict.fromkeys(new))}"
    if any(_wording(piece).rstrip(".") == "".join(fact.quote.split()).rstrip(".") for fact in facts):
        return ""
    if turned := _DECISIVE.intersection(set(words(piece.full_text)) ^ set(words(original))):
        return f"its meaning may have turned on: {', '.join(sorted(turned))}"
    # The same words in another order, or another of the quotes' figures, can say the opposite.
    before = iter(terms(original))
    kept_order = all(term in before for term in terms(piece.full_text) if term in terms(original))
    if not kept_order or not values_in(piece.full_text) <= values_in(original):
        return "it was reworded more than code can vouch for"
    return ""


def _tampered(markdown: str, report: Report) -> list[Audited]:
    """Links and citation numbers that are not the ones that the evidence gave."""
    changed = [link for link in _LINK.findall(markdown) if link not in report.markdown_report]
    numbers = {fact.id[1:]: str(fact.source) for fact in report.facts}
    citations = re.finditer(r"\[\[(\d+)\]\]\(#q(\d+)[\d-]*\)", markdown)
    changed += [citation[0] for citation in citations if numbers.get(citation[2]) != citation[1]]
    return [
        Audited(link, "none", "not covered", False, [], "this link was added or changed")
        for link in dict.fromkeys(changed)
    ]
