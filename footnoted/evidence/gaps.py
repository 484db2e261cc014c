"""The judge's gaps, held against the evidence before the reader sees them."""

from footnoted.evidence.dossier import Dossier
from footnoted.evidence.facts import evidence_of
from footnoted.language.languages import is_surely_english
from footnoted.language.names import find_names, is_title, mention
from footnoted.language.words import coverage, terms


def reviewed_gaps(dossier: Dossier, gaps: list[str]) -> list[str]:
    """Without what merely repeats a quote, and with the names in the question that no quote has."""
    evidence = [evidence_of(fact, dossier.sources[fact.source]) for fact in dossier.facts.values()]

    def is_answered(gap: str) -> bool:
        is_statement = len(terms(gap)) > 2 and not gap.endswith(("?", "？", "؟"))
        return is_statement and any(coverage(gap, text) == 1 for text in evidence)

    kept = [gap for gap in gaps if not is_answered(gap)]
    # Only in a short English question does a capital letter surely mark something asked about.
    topic = dossier.topic
    if topic.endswith("?") and len(topic) < 300 and is_surely_english(topic) and not is_title(topic):
        known = "\n".join([*evidence, *kept])
        absent = [name for name in find_names(topic) if not name.doubtful and not mention(name, known)]
        kept += [f"No quote mentions {name.text}." for name in absent]
    return kept
