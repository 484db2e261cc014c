"""Which sections a report gets, and how long each is."""

from collections.abc import Sequence
from dataclasses import replace

from footnoted.evidence.dossier import Dossier, Plan
from footnoted.report.outline import Section, load_outline
from footnoted.report.phrases import Phrases

WORDS_A_FACT = 45
NARROW_WORDS = 150
LEAST_WORDS, MOST_WORDS = 30, 10_000
FOLLOW_UP = Section(
    "", "Answer the topic directly, in the form that it asks for, and no longer than it needs.", 400
)


def titles_for(dossier: Dossier, chosen: Sequence[Section]) -> list[str]:
    say = Phrases(dossier.plan.language)
    return [say(section.title) for section in _outline(dossier.plan, chosen) if section.title]


def sections_for(dossier: Dossier, chosen: Sequence[Section]) -> list[Section]:
    """The user's outline or else the plan's, in the report's language, as long as the evidence warrants."""
    plan = dossier.plan
    if dossier.earlier_topics:
        return [FOLLOW_UP]
    outline = _outline(plan, chosen)
    is_built_in = outline[0].built_in
    words = max(NARROW_WORDS, WORDS_A_FACT * len(dossier.facts))
    if plan.narrow and any(section.optional for section in outline):
        words = NARROW_WORDS * (1 if chosen else 2)
    if plan.narrow or (is_built_in and len(dossier.facts) < len(outline)):
        outline = [section for section in outline if not section.optional] or outline

    usual = sum(section.words for section in outline)
    scale = min(1.0, words / usual) if is_built_in else 1.0
    if plan.words >= LEAST_WORDS:
        scale = min(plan.words, MOST_WORDS) / usual
    say = Phrases(plan.language)
    return [replace(s, title=say(s.title), words=max(10, round(int(s.words * scale), -1))) for s in outline]


def _outline(plan: Plan, chosen: Sequence[Section]) -> Sequence[Section]:
    # A choice that a few sentences settle needs no table.
    is_answer = plan.narrow and plan.outline in ("report", "comparison")
    return chosen or load_outline("answer" if is_answer else plan.outline)
