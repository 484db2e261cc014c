"""The finished report: the body, and the sections that only code writes."""

import re
from dataclasses import replace

from footnoted.evidence.dossier import Dossier
from footnoted.evidence.draft import Block, Piece, pieces_of
from footnoted.evidence.inline import cited_sentences, escape
from footnoted.evidence.keywords import rank_facts
from footnoted.evidence.records import Claim, Fact, Report, Source
from footnoted.language.words import terms
from footnoted.report.body import Citations, as_line_start, render_body, standing
from footnoted.report.labels import in_any_language, label
from footnoted.report.links import passage_url, source_url
from footnoted.text import counted, shorten

BRIEF_QUOTES = 30
RESCUE_QUOTES = 5
LISTED_FAILURES = 25
BRIEF_NOTICE = (
    "**A brief of quotes.** These are the sources' own words, ranked by keywords. No model wrote them up."
)
ACCESS = {
    "full": "in full",
    "scraper": "in full, by the provider's scraper",
    "provided": "as its provider gave it",
    "snippet": "snippet only",
}


def build_report(dossier: Dossier, draft: list[Block], model: str) -> Report:
    """The report made of the claims that stand or, if none does, the brief of quotes."""
    language, cite = dossier.plan.language, Citations(dossier)
    written = [piece for piece in pieces_of(draft) if piece.asserts or not piece.stands]
    notices = [as_line_start(escape(notice)) for notice in dossier.notices]
    blocks = standing(draft)
    cited = sum(piece.stands and bool(piece.facts) and not piece.inferred for piece in pieces_of(blocks))
    if not cited:
        why = " None of the draft's cited claims passed the checks." * bool(written)
        blocks, notices = _brief(dossier, BRIEF_QUOTES), [BRIEF_NOTICE + why, *notices]
    elif sum(not piece.stands for piece in written) > max(cited, 3):
        # Most of the draft is gone, and perhaps the answer with it.
        blocks += _brief(dossier, RESCUE_QUOTES)
    shown = {id(piece) for piece in pieces_of(blocks)}
    for piece in written:
        if piece.stands and id(piece) not in shown:
            piece.fail("what it belonged to was removed")

    body = render_body(blocks, cite, language)
    disagreements = "\n".join(_disagreement(dossier, pair, cite) for pair in dossier.conflicts)
    numbers = dict(cite.numbers)
    for fact in rank_facts(dossier, list(dossier.facts.values())):
        numbers.setdefault(fact.source, len(numbers) + 1)

    report = Report(
        topic=dossier.topic,
        markdown_report="",
        date=dossier.date,
        model=model,
        language=language,
        claims=[_claim(piece) for piece in pieces_of(blocks) if piece.stands and piece.asserts],
        removed=[_claim(piece) for piece in written if not piece.stands],
        facts=[replace(fact, source=numbers[fact.source]) for fact in dossier.facts.values()],
        sources=[replace(dossier.sources[old], id=new) for old, new in numbers.items()],
        failures=list(dossier.failures),
        rounds=list(dossier.rounds),
        gaps=list(dossier.gaps),
        notices=list(dossier.notices),
        earlier_topics=list(dossier.earlier_topics),
        instructions=list(dossier.instructions),
    )
    gaps = [text for gap in report.gaps for text, _ in cited_sentences(gap, split=False)]
    sections = {
        "Where sources disagree": disagreements,
        "Not established": "\n".join(f"- {as_line_start(gap)}" for gap in gaps),
        "Source Notes": _source_notes(
            report, len(cite.numbers), has_code=any(b.kind == "verbatim" for b in blocks)
        ),
        "References": _references(report, cite),
    }
    tail = [f"## {label(title, language)}\n\n{text}" for title, text in sections.items() if text]
    report.markdown_report = "\n\n".join([*(f"> {notice}" for notice in notices), body, *tail]) + "\n"
    return report


def with_fact_ids(markdown: str) -> str:
    """A report with its citations as fact ids again, and without the marks that code added."""
    marks = "|".join(in_any_language("inference", "not checked"))
    markdown = re.sub(rf" \*\((?:{marks})\)\*", "", markdown)
    return re.sub(
        r"\[\[\d+\]\]\(#q([\d-]+)\)", lambda m: "".join(f"[F{n}]" for n in m[1].split("-")), markdown
    )


def body_of(markdown: str) -> str:
    """What was written about the topic, without the notices above it and the sections below."""
    titles = "|".join(in_any_language("Where sources disagree", "Not established", "Source Notes"))
    return re.sub(r"\A(?:> .*\n\n)+", "", re.split(rf"(?m)^## (?:{titles})$", markdown)[0]).strip()


def _brief(dossier: Dossier, most: int) -> list[Block]:
    best = rank_facts(dossier, list(dossier.facts.values()))[:most]
    quotes = [Piece(_quoted(fact, dossier.sources[fact.source]), [fact.id], "quote") for fact in best]
    heading = Block("heading", prefix="## ", raw=label("Quotes", dossier.plan.language))
    return [heading, *(Block("text", [[quote]], "- ") for quote in quotes)]


def _quoted(fact: Fact, source: Source) -> str:
    """A quote with enough of its setting to be understood alone."""
    setting = [shorten(source.title, 70), fact.lead_in if " | " in fact.quote else ""]
    if source.access == "snippet":
        setting.append("search snippet")
    return escape(f"“{fact.quote}” ({'; '.join(filter(None, setting)) or source.url})")


def _claim(piece: Piece) -> Claim:
    return Claim(piece.full_text, piece.facts, piece.status, piece.repaired, piece.reason)


def _disagreement(dossier: Dossier, pair: tuple[str, str], cite: Citations) -> str:
    facts = [dossier.facts[id] for id in pair]
    return "- " + " ↔ ".join(f"{_quoted(f, dossier.sources[f.source])} {cite([f.id])}" for f in facts)


def _source_notes(report: Report, cited: int, has_code: bool) -> str:
    searches = sum(len(past.searches) for past in report.rounds)
    summary = [
        f"Researched on {report.date}: {counted(len(report.rounds), 'round')}, {counted(searches, 'task')}.",
        f"{counted(len(report.sources), 'source')} gave facts, {cited} cited.",
    ]
    claims = [claim for claim in report.claims if claim.status != "quote"]
    unchecked = sum(claim.status == "unchecked" for claim in claims)
    if claims or report.removed:
        checked = counted(len(claims) - unchecked + len(report.removed), "claim")
        repaired = sum(claim.repaired for claim in claims)
        summary.append(
            f"{checked} checked against quotes, {repaired} repaired, {len(report.removed)} removed."
        )
    summary += [f"{counted(unchecked, 'claim')} could not be checked."] * bool(unchecked)
    summary += ["Code blocks and displayed formulas are not checked."] * has_code

    table = ["| # | Source | Kind | Date | Read |", "| --- | --- | --- | --- | --- |"]
    for source in report.sources[:cited]:
        name = escape(
            shorten(source.title if source.private else source.publisher or source.url, 60)
        ).replace("|", "\\|")
        copies = f"; the same text is at {counted(len(source.copies), 'other page')}" * bool(source.copies)
        table.append(
            f"| {source.id} | {name} | {source.kind} | {_date(source)} | {ACCESS[source.access]}{copies} |"
        )

    failures = [
        f"- {as_line_start(escape(f'{shorten(f.subject, 200)}: {f.reason}'))}" for f in report.failures
    ]
    if len(failures) > LISTED_FAILURES:
        failures[LISTED_FAILURES:] = [
            f"- and {len(failures) - LISTED_FAILURES} more, listed in the evidence file"
        ]
    unread = ["Could not be read:", "\n".join(failures)] if failures else []
    return "\n\n".join([" ".join(summary), "\n".join(table), *unread])


def _references(report: Report, cite: Citations) -> str:
    facts = {fact.id: fact for fact in report.facts}
    lines = []
    for source in report.sources[: len(cite.numbers)]:
        quoted = [facts[id] for id in cite.anchors if facts[id].source == source.id]
        details = [escape(source.publisher), _date(source), "snippet only" * (source.access == "snippet")]
        title = _link(source.title or source.url, source, quoted[0])
        lines.append(f"{source.id}. {title} — {', '.join(filter(None, details))}")
        for fact in quoted:
            anchors = "".join(f'<a id="{anchor}"></a>' for anchor in cite.anchors[fact.id])
            quote = _words_relied_on(
                fact, [claim for claim in report.claims if fact.id in claim.facts], facts
            )
            columns = f", under “{escape(fact.lead_in)}”" if " | " in fact.quote and fact.lead_in else ""
            heading = shorten(fact.heading, 60) if source.private and fact.heading != source.title else ""
            place = f"p. {fact.page}" if fact.page else heading
            indent = " " * len(f"{source.id}. ")
            lines.append(
                f"{indent}- {anchors}“{escape(quote)}”{columns} ({_link(place or 'passage', source, fact)})"
            )
    return "\n".join(lines)


def _words_relied_on(fact: Fact, claims: list[Claim], facts: dict[str, Fact]) -> str:
    """The quote, with a neighbouring sentence if a claim takes a figure or several words from that."""
    if claims and all(claim.status == "quote" for claim in claims):
        return shorten(fact.quote, 60)  # The report already shows it whole.

    def is_needed(neighbour: str) -> bool:
        for claim in claims:
            quoted = terms(" ".join(facts[id].quote for id in claim.facts))
            taken = set(terms(claim.text)).intersection(terms(neighbour)).difference(quoted)
            if len(taken) > 2 or any(term.isdigit() for term in taken):
                return True
        return False

    before, after = (text if is_needed(text) else "" for text in (fact.before, fact.after))
    return f"{before} {fact.quote} {after}".strip()


def _link(text: str, source: Source, fact: Fact) -> str:
    if not source.url.lower().startswith(("http://", "https://", "file:")):
        return escape(f"{text}, {source_url(source)}")
    return f"[{escape(text)}]({passage_url(source, fact)})"


def _date(source: Source) -> str:
    return escape(source.date).replace("|", "") or "undated"
