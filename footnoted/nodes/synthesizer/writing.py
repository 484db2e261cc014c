"""Writing the draft: in one call if the facts fit, or else section by section."""

import re

from footnoted.evidence.inline import CITATION, ends_sentence
from footnoted.evidence.keywords import rank_facts
from footnoted.evidence.records import Fact
from footnoted.language.sentences import split_sentences
from footnoted.model.asking import Model
from footnoted.model.prompt import Prompt
from footnoted.nodes.base import Job
from footnoted.nodes.synthesizer.sections import FOLLOW_UP, only_section, sections_for
from footnoted.report.labels import language_name
from footnoted.report.outline import Section
from footnoted.threads import parallel

TOKENS_A_WORD = 2.5  # With citations, and in languages that need more tokens than English.


def write_draft(job: Job) -> str:
    """The draft, or "" if there is no model to write one."""
    if model := job.run.writer:
        return model.fitting(lambda: _write(job, model))
    return ""


def _write(job: Job, model: Model) -> str:
    dossier, sections = job.dossier, sections_for(job)
    facts = rank_facts(dossier, list(dossier.facts.values()))
    if dossier.earlier_answer and not dossier.rounds:
        facts.sort(key=lambda fact: f"[{fact.id}]" not in dossier.earlier_answer)

    whole = _prompt(job, model, sections, facts)
    has_room = whole.reply_tokens >= 1.5 * sum(section.words for section in sections)
    fits = whole.add_facts(dossier, facts) == len(facts) and has_room
    # Each call costs, so under a tight limit one call with the best facts must do.
    if fits or sections == [FOLLOW_UP] or dossier.cut_short or whole.is_rationed:
        return _reply(job, whole, "quotes stand in for the report")

    parts = _section_prompts(job, model, sections, facts)
    texts = parallel(lambda part: _reply(job, part[1], "part of the report is missing"), parts)
    draft = dict.fromkeys(sections, "")
    for (section, _), text in zip(parts, texts, strict=True):
        draft[section] += f"\n\n{only_section(text, section, sections)}"
    return "\n\n".join(f"## {section.title}{text}" for section, text in draft.items()) if any(texts) else ""


def _section_prompts(
    job: Job, model: Model, sections: list[Section], facts: list[Fact]
) -> list[tuple[Section, Prompt]]:
    """Each section gets a share of the facts, and the longest as many calls as the rest need."""
    dossier, parts, unused = job.dossier, [], facts
    longest = max(sections, key=lambda section: section.words)
    all_words = sum(section.words for section in sections)

    def assign(section: Section, offered: list[Fact]) -> list[Fact]:
        prompt = _prompt(job, model, [section], offered, alone=True)
        parts.append((section, prompt))
        taken = {fact.id for fact in offered[: max(1, prompt.add_facts(dossier, offered))]}
        return [fact for fact in unused if fact.id not in taken]

    for section in sections:
        if section is not longest and unused:
            # A built-in outline's guidance is about form, and says nothing of which facts suit it.
            focus = "" if section.built_in else f"{section.title} {section.guidance}"
            share = len(facts) if section is sections[0] else len(facts) * section.words // all_words
            share = min(max(3, share), max(1, len(unused) // 2))
            unused = assign(section, rank_facts(dossier, unused, focus)[:share])
    while unused:
        unused = assign(longest, unused)
        if dossier.plan.narrow:
            break
    return parts


def _prompt(
    job: Job, model: Model, sections: list[Section], facts: list[Fact], alone: bool = False
) -> Prompt:
    dossier = job.dossier
    length = "Up to" if dossier.plan.narrow else "About"
    lines = [
        f"## {section.title}\n{section.guidance} {length} {section.words} words." for section in sections
    ]
    if sections == [FOLLOW_UP]:
        lines = [FOLLOW_UP.guidance]
    elif alone:
        lines = [f"Write only the section “{sections[0].title}” of a report on it, without that heading."]
        lines.append(f"{sections[0].guidance} {length} {sections[0].words} words.")
    else:
        lines.insert(
            0, "Write a report with these sections. Leave out any that would have nothing new to say."
        )
    usual = "the language of your last answer" if dossier.earlier_topics else "the language of the topic"
    language = language_name(job.run.settings.language or f"{usual}, unless the user asks for another")
    tokens = 200 + int(TOKENS_A_WORD * sum(section.words for section in sections))
    prompt = Prompt(
        model, "write", tokens, "write", today=dossier.date, language=language, example=f"[{facts[0].id}]"
    )
    prompt.add("outline", lines, 0.5)
    prompt.add("topic", [dossier.subject], 0.3)
    wishes = [f"- {wish}" for wish in reversed([*dossier.instructions, *dossier.revisions])]
    prompt.add("instructions", wishes, 0.3, "The user also asks:")
    prompt.add("earlier", dossier.earlier_answer.splitlines(), 0.35, "\nYour last answer:")
    return prompt


def _reply(job: Job, prompt: Prompt, instead: str) -> str:
    with job.or_else(instead, ends_research=False):
        reply = prompt.write()
        if not reply.cut_off:
            return reply.text
        job.notify("The model's text was cut off at its length limit, so the report ends early in places.")
        return _whole_sentences(reply.text)
    return ""


def _whole_sentences(text: str) -> str:
    before, _, last = text.rpartition("\n")
    if before.count("```") % 2:
        return before.rpartition("```")[0]
    sentences = [] if last.lstrip().startswith(("|", "#")) else split_sentences(re.sub(r"\[F?\d*$", "", last))
    # "It cost 3." may have been on its way to 3.5.
    if sentences and (not ends_sentence(CITATION.sub("", sentences[-1])) or re.search(r"\d\.$", last)):
        sentences.pop()
    return f"{before}\n{' '.join(sentences)}"
