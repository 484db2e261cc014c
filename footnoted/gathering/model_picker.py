"""The model picks sentences by number, and code quotes them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from footnoted.errors import OutageError
from footnoted.evidence.dossier import Task
from footnoted.evidence.records import Link, Page
from footnoted.gathering.keyword_picker import KeywordPicker
from footnoted.gathering.passages import PAGE_CHARACTERS, Passages
from footnoted.gathering.records import Background, Findings, Opened, Picked, Reading, Step
from footnoted.language.keywords import tidy_query
from footnoted.language.text import shorten
from footnoted.model.asking import Model
from footnoted.model.prompt import Prompt
from footnoted.model.replies import MOST_SENTENCES, FactsReply, StepReply
from footnoted.model.setbacks import RESEARCH_STOPPED, Setbacks
from footnoted.model.sizes import sizes_for
from footnoted.net.addresses import site_of
from footnoted.system.threads import parallel

FINDINGS = 12
LEAST_STRENGTH = 0.3
WEAK_PAGE_CHARACTERS = 1_000


@dataclass(frozen=True)
class ModelPicker:
    model: Model
    setbacks: Setbacks
    pages_a_call: int = 1  # Fixed for the run, so that a resumed one finds its recorded calls.
    uses_web: bool = True
    queries_a_step: int = 1

    def pick(self, task: Task, pages: Sequence[Opened], background: Background) -> Picked:
        ranked = [Passages(opened, task, background) for opened in pages]
        groups = list(_groups([one for one in ranked if one.is_promising], self.pages_a_call))
        return _joined(parallel(partial(self._pick_together, task, background), groups))

    def next_step(self, findings: Findings, links: Sequence[Link], background: Background) -> Step | None:
        if self.setbacks.limit:
            return None
        ask = partial(_ask_for_step, findings, links, background, self.queries_a_step)
        return self.setbacks.ask(self.model, ask, "a task ended after its first steps", RESEARCH_STOPPED)

    def _pick_together(self, task: Task, background: Background, pages: Sequence[Passages]) -> Picked:
        ask = partial(_ask_for_facts, task, background, pages)
        try:
            picked = self.setbacks.ask(self.model, ask, "keywords chose some quotes", RESEARCH_STOPPED)
        except OutageError as outage:
            if len(pages) == 1:
                return Picked(outages={pages[0].opened.hit.url: outage})
            # One page that the server cannot digest must not cost the others.
            alone = partial(self._pick_together, task, background)
            return _joined(parallel(alone, [[one] for one in pages]))
        if picked is None:
            return KeywordPicker().pick(task, [one.opened for one in pages], background)
        # What a private page settles must not decide what the web is asked next.
        return (
            replace(picked, established=set()) if self.uses_web and pages[0].opened.page.private else picked
        )


def _groups(pages: Sequence[Passages], most: int) -> Iterator[list[Passages]]:
    """The pages that share a call. Private and public ones never do."""
    for is_private in (False, True):
        alike = [one for one in pages if one.opened.page.private == is_private]
        snippets = [one for one in alike if one.opened.page.access == "snippet"]
        whole = [one for one in alike if one not in snippets]
        groups = [whole[start : start + most] for start in range(0, len(whole), most)]
        if most > 1 and groups:
            groups[-1] += snippets
        elif snippets:
            groups.append(snippets)
        yield from groups


def _joined(parts: Sequence[Picked]) -> Picked:
    return Picked(
        [reading for part in parts for reading in part.readings],
        {name for part in parts for name in part.established},
        {url: outage for part in parts for url, outage in part.outages.items()},
    )


def _ask_for_facts(task: Task, background: Background, pages: Sequence[Passages], model: Model) -> Picked:
    sizes = sizes_for(model.profile.context)
    most = sizes.facts_a_page
    asks_roles = not sizes.is_small  # A small model takes the first role for every source.
    extra_fields = model.wording(facts_established=bool(task.parts), facts_roles=asks_roles)
    tokens = 120 + (30 + 15 * most) * len(pages)
    prompt = Prompt(model, "facts", tokens, query=task.query, most=most, extra_fields=extra_fields)
    prompt.add("topic", [background.topic], 0.25)
    parts = [f"P{number}. {part}" for number, part in enumerate(task.parts, 1)]
    prompt.add("parts", parts, 0.2, "Parts to establish:")

    readings = _offers(pages, min(sizes.passage_characters, 3 * prompt.room))
    offered = [(reading, at) for reading in readings for at in reading.shown]
    offered = offered[: prompt.add("sentences", _numbered(readings))]
    if not offered:
        return Picked()
    sources = len(readings) if asks_roles else 0
    reply = prompt.ask(FactsReply, facts=most * len(readings), established=len(parts), sources=sources)

    roles = {entry.source: entry.role for entry in reply.sources}
    for source, reading in enumerate(readings, 1):
        own = {number: at for number, (owner, at) in enumerate(offered, 1) if owner is reading}
        picks = ([own[n] for n in fact.sentences[: 2 * MOST_SENTENCES] if n in own] for fact in reply.facts)
        reading.picks = [one for pick in picks for one in _by_section(reading.page, pick)][:most]
        reading.shown, reading.role = list(own.values()), roles.get(source, "unknown")
    established = {part for number, part in enumerate(task.parts, 1) if number in reply.established}
    return Picked(readings, established if any(reading.picks for reading in readings) else set())


def _by_section(page: Page, pick: Sequence[int]) -> list[list[int]]:
    """A fact is shown under one heading, which must be true of all its sentences."""
    sections: dict[str, list[int]] = {}
    for at in pick:
        sections.setdefault(page.sentences[at].heading, []).append(at)
    return list(sections.values())


def _offers(pages: Sequence[Passages], characters: int) -> list[Reading]:
    """Each page's best passages. The better a page matches, the larger its share of the call."""
    weights = {one: max(LEAST_STRENGTH, one.strength) ** 2 for one in pages}
    shown: dict[Passages, list[int]] = {}
    # The shortest pages choose first, and leave the rest of their share.
    for one in sorted(pages, key=lambda one: len(one.opened.page.sentences) / weights[one]):
        share = characters * weights[one] / sum(weights[other] for other in pages if other not in shown)
        is_weak = one.strength <= LEAST_STRENGTH and not one.opened.is_wanted
        shown[one] = one.best(min(WEAK_PAGE_CHARACTERS if is_weak else PAGE_CHARACTERS, int(share)))
        characters -= sum(len(one.opened.page.sentences[at].text) for at in shown[one])
    return [Reading(one.opened.hit.url, one.opened.page, shown[one]) for one in pages if shown[one]]


def _numbered(readings: Sequence[Reading]) -> Iterator[str]:
    """`[12] sentence`, under its source, heading and lead-in wherever those change."""
    number = 0
    for source, reading in enumerate(readings, 1):
        page, above = reading.page, ["", "", ""]
        origin = ", ".join(filter(None, (shorten(page.title, 120), page.publisher, page.date)))
        for sentence in (page.sentences[at] for at in reading.shown):
            setting = [
                f"Source {source}: {origin}",
                f"Section: {sentence.heading}" if sentence.heading not in ("", page.title) else "",
                f"Under: {sentence.lead_in}" if sentence.lead_in else "",
            ]
            changed = [line for line, before in zip(setting, above, strict=True) if line and line != before]
            above, number = setting, number + 1
            yield "\n".join([*changed, f"[{number}] {sentence.text}"])


def _ask_for_step(
    findings: Findings, links: Sequence[Link], background: Background, most: int, model: Model
) -> Step:
    task, more = findings.task, min(most, len(findings.open_parts)) - 1
    made = "; ".join([task.query, *findings.further_queries])
    extra = model.wording(step_more=more > 0)
    prompt = Prompt(model, "step", 150 + 30 * more, query=task.query, queries=made, extra_fields=extra)
    prompt.add("topic", [background.topic], 0.2)
    prompt.add("parts", [f"- {part}" for part in findings.open_parts], 0.2, "Still open:")
    numbered = [f"[{n}] {shorten(link.text, 80)} ({site_of(link.url)})" for n, link in enumerate(links, 1)]
    prompt.add("links", numbered, 0.3, "Links on the pages that you read:")
    quotes = [*(fact.quote for fact in findings.facts), *background.findings]
    prompt.add("facts", (f"- {shorten(quote, 300)}" for quote in quotes[:FINDINGS]), title="Findings:")

    reply = prompt.ask(StepReply, more_queries=more)
    if reply.action == "open" and 0 < reply.link <= len(links):
        return links[reply.link - 1]
    queries = [reply.query, *reply.more_queries[:more]] if reply.action == "search" else []
    return list(dict.fromkeys(filter(None, map(tidy_query, queries))))
