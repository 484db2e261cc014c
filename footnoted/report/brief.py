"""The brief of quotes, which stands in for a written report."""

from collections.abc import Sequence

from footnoted.evidence.claims import Block, Claim, Verdict
from footnoted.evidence.dossier import Dossier
from footnoted.evidence.quoting import is_row
from footnoted.evidence.records import Fact, Source
from footnoted.report.inline import escape
from footnoted.report.phrases import Phrases
from footnoted.text import shorten


def brief(dossier: Dossier, ranked: Sequence[Fact], say: Phrases) -> tuple[list[Block], list[Verdict]]:
    """Its claims have negative ids, so that they never clash with a draft's."""
    claims = [
        Claim(-number, quoted(fact, dossier.sources[fact.source], say), (fact.id,))
        for number, fact in enumerate(ranked, 1)
    ]
    blocks = [
        Block("heading", prefix="## ", title=say("Quotes")),
        *(Block("text", ((c,),), "- ") for c in claims),
    ]
    return blocks, [Verdict(claim, "quote", claim.facts) for claim in claims]


def quoted(fact: Fact, source: Source, say: Phrases) -> str:
    """A quote with enough of its setting to be understood alone."""
    setting = [
        shorten(source.title, 70) or source.url,
        *((fact.scale, fact.lead_in) if is_row(fact.quote) else ()),
        say("search snippet") if source.access == "snippet" else "",
        say("read by OCR") if fact.ocr else "",
    ]
    words = fact.quote if fact.by_code else f"“{fact.quote}”"  # Code's findings are not the source's words.
    return escape(f"{words} ({'; '.join(filter(None, setting))})")
