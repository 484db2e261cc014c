"""Which sections a report gets, and how long each is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from footnoted.evidence.dossier import Dossier, Plan
from footnoted.report.marks import ids_in
from footnoted.report.outline import Section, load_outline
from footnoted.report.phrases import Phrases

WORDS_A_FACT = 45
NARROW_WORDS = 150
LEAST_WORDS, MOST_WORDS = 30, 10_000
ONE_CALL_WORDS = 900  # A longer report is written sooner, and more fully, section by section.
FOLLOW_UP = Section(
    "", "Answer the topic directly, in the form that it asks for, and no longer than it needs.", 400
)
FREE_FORM = "Choose the form, any ## sections and the length that serve this topic. Put the answer first."


@dataclass(frozen=True)
class Layout:
    sections: Sequence[Section]
    argument: str = ""  # What the report is to argue, so that its writers agree.
    has_chosen: bool = False  # Whoever laid it out read all the evidence, and chose each section's facts.
    is_free: bool = False  # If one call can write it all, it chooses its own sections.

    @property
    def words(self) -> int:
        return sum(section.words for section in self.sections)

    @property
    def in_one_call(self) -> Sequence[Section]:
        return [Section("", FREE_FORM, self.words)] if self.is_free else self.sections

    @property
    def is_long(self) -> bool:
        return self.sections[0].is_drafted and len(self.sections) > 2 and self.words > ONE_CALL_WORDS


def titles_for(dossier: Dossier, chosen: Sequence[Section]) -> list[str]:
    """The headings that are ours or the user's, and so need no verdict."""
    say = Phrases(dossier.plan.language)
    return [say(section.title) for section in _outline(dossier.plan, chosen) if section.title]


def is_open_to_design(dossier: Dossier, chosen: Sequence[Section]) -> bool:
    """Whether the question is to shape the sections. A short answer and a follow-up have none."""
    return not (chosen or dossier.plan.narrow or dossier.earlier_topics)


def drafted_layout(plan: Plan, sections: Sequence[Section], argument: str, saw_all: bool) -> Layout:
    """The sections that the model laid out, at the length that the user asked for, if any."""
    usual = sum(section.words for section in sections)
    words = min(plan.words if plan.words >= LEAST_WORDS else usual, MOST_WORDS)
    has_chosen = saw_all and all(ids_in(section.guidance) for section in sections[1:-1] or sections)
    return Layout(_scaled(sections, words / usual), argument, has_chosen)


def outlined_layout(dossier: Dossier, chosen: Sequence[Section], is_free: bool, argument: str) -> Layout:
    """The user's outline or else the plan's, in the report's language, as long as the evidence warrants."""
    plan = dossier.plan
    if dossier.earlier_topics:
        return Layout([FOLLOW_UP])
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
    sections = [replace(section, title=say(section.title)) for section in _scaled(outline, scale)]
    return Layout(sections, argument, is_free=is_free and bool(sections[0].title))


def _scaled(sections: Sequence[Section], scale: float) -> list[Section]:
    return [replace(section, words=max(10, round(int(section.words * scale), -1))) for section in sections]


def _outline(plan: Plan, chosen: Sequence[Section]) -> Sequence[Section]:
    # A choice that a few sentences settle needs no table.
    is_answer = plan.narrow and plan.outline in ("report", "comparison")
    return chosen or load_outline("answer" if is_answer else plan.outline)
