"""Having the model write the draft: in one call if the facts fit, or else section by section."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from footnoted.evidence.dossier import Dossier
from footnoted.evidence.records import Fact, Setback
from footnoted.language.ranking import Index
from footnoted.language.sentences import ends_sentence, split_sentences
from footnoted.model.asking import Model
from footnoted.model.prompt import Prompt
from footnoted.model.setbacks import Setbacks
from footnoted.model.sizes import sizes_for
from footnoted.prompts.entries import add_facts, within
from footnoted.report.marks import CITATION
from footnoted.report.outline import Section
from footnoted.report.phrases import language_name
from footnoted.threads import parallel

TOKENS_A_WORD = 3  # With citations, and in languages that need more tokens than English.
CUT_OFF = "The model's text was cut off at its length limit, so the report ends early in places."


@dataclass(frozen=True)
class Writer:
    dossier: Dossier
    sections: Sequence[Section]
    facts: Sequence[Fact]  # The best first.
    setbacks: Setbacks
    language: str | None = None  # If the user named one.

    def write(self, model: Model) -> str:
        facts = within(self.facts, sizes_for(model.profile.context).fact_characters)
        whole = self._prompt(model, self.sections, facts)
        has_room = whole.reply_tokens >= 1.5 * sum(section.words for section in self.sections)
        fits = add_facts(whole, facts, self.dossier.sources) == len(facts) and has_room
        # Each call costs, so under a tight limit one call with the best facts must do.
        if fits or not self.sections[0].title or self.setbacks.limit or whole.is_rationed:
            return self._reply(whole)

        def write_part(part: tuple[Section, Prompt]) -> str:
            with self.setbacks.tolerated("part of the report is missing"):
                return _only_section(self._reply(part[1]), part[0], self.sections)
            return ""

        parts = self._section_prompts(model, facts)
        texts = parallel(write_part, parts)
        draft = dict.fromkeys(self.sections, "")
        for (section, _), text in zip(parts, texts, strict=True):
            draft[section] += f"\n\n{text}"
        return (
            "\n\n".join(f"## {section.title}{text}" for section, text in draft.items()) if any(texts) else ""
        )

    def _section_prompts(self, model: Model, facts: Sequence[Fact]) -> list[tuple[Section, Prompt]]:
        """Each section gets a share of the facts, and the longest as many calls as the rest need."""
        parts, unused = [], list(facts)
        longest = max(self.sections, key=lambda section: section.words)
        all_words = sum(section.words for section in self.sections)

        def assign(section: Section, offered: Sequence[Fact]) -> list[Fact]:
            prompt = self._prompt(model, [section], offered, alone=True)
            parts.append((section, prompt))
            taken = offered[: max(1, add_facts(prompt, offered, self.dossier.sources))]
            return [fact for fact in unused if fact not in taken]

        for section in self.sections:
            if section is not longest and unused:
                share = len(facts) if section is self.sections[0] else len(facts) * section.words // all_words
                unused = assign(
                    section, _suited(section, unused)[: min(max(3, share), max(1, len(unused) // 2))]
                )
        while unused:
            unused = assign(longest, unused)
            if self.dossier.plan.narrow:
                break
        return parts

    def _prompt(
        self, model: Model, sections: Sequence[Section], facts: Sequence[Fact], alone: bool = False
    ) -> Prompt:
        dossier = self.dossier
        usual = "the language of your last answer" if dossier.earlier_topics else "the language of the topic"
        language = language_name(self.language or f"{usual}, unless the user asks for another")
        tokens = 300 + TOKENS_A_WORD * sum(section.words for section in sections)
        prompt = Prompt(
            model, "write", tokens, "write", today=dossier.date, language=language, example=f"[{facts[0].id}]"
        )
        prompt.add("outline", self._outline(sections, alone), 0.5)
        prompt.add("topic", [dossier.subject], 0.3)
        wishes = [f"- {wish}" for wish in reversed([*dossier.instructions, *dossier.revisions])]
        prompt.add("instructions", wishes, 0.3, "The user also asks:")
        prompt.add("earlier", dossier.earlier_answer.splitlines(), 0.35, "\nYour last answer:")
        return prompt

    def _outline(self, sections: Sequence[Section], alone: bool) -> list[str]:
        plan, first = self.dossier.plan, sections[0]
        length = "Up to" if (plan.narrow or not first.title) and not plan.words else "About"
        if alone:
            opening = f"Write only the section “{first.title}” of a report on it, without that heading."
            return [opening, f"{first.guidance} {length} {first.words} words."]
        if not first.title:
            return [f"{first.guidance} {length} {first.words} words."]
        return [
            "Write a report with these sections. Leave out any that would have nothing new to say.",
            *(
                f"## {section.title}\n{section.guidance} {length} {section.words} words."
                for section in sections
            ),
        ]

    def _reply(self, prompt: Prompt) -> str:
        reply = prompt.write()
        if not reply.cut_off:
            return reply.text
        self.setbacks.note(Setback("note", "", CUT_OFF))
        return _whole_sentences(reply.text)


def _suited(section: Section, facts: Sequence[Fact]) -> list[Fact]:
    """A built-in outline's guidance is about form, and says nothing of which facts suit it."""
    focus = "" if section.built_in else f"{section.title} {section.guidance}"
    closest = Index(f"{fact.heading} {fact.quote}" for fact in facts).best(focus)
    return [facts[at] for at in dict.fromkeys([*closest, *range(len(facts))])]


def _only_section(text: str, section: Section, sections: Sequence[Section]) -> str:
    """The section's own text, with subheadings below its level, whatever else the model went on to write."""
    titles = "|".join(re.escape(other.title) for other in sections)
    opening, *rest = re.split(rf"(?im)^(?:#+ |\*\*)({titles})[:*]*\s*$", text)
    bodies = zip(rest[::2], rest[1::2], strict=True)
    own = [body for title, body in bodies if title.lower() == section.title.lower()]
    pieces = ("\n".join(own) or opening or text * (len(rest) == 2)).split("```")
    pieces[::2] = [re.sub(r"(?m)^##? ", "### ", prose) for prose in pieces[::2]]
    return "```".join(pieces).strip() + "\n```" * (len(pieces) % 2 == 0)


def _whole_sentences(text: str) -> str:
    before, _, last = text.rpartition("\n")
    if before.count("```") % 2:
        return before.rpartition("```")[0]
    sentences = [] if last.lstrip().startswith(("|", "#")) else split_sentences(re.sub(r"\[F?\d*$", "", last))
    # "It cost 3." may have been on its way to 3.5.
    if sentences and (not ends_sentence(CITATION.sub("", sentences[-1])) or re.search(r"\d\.$", last)):
        sentences.pop()
    return f"{before}\n{' '.join(sentences)}"
