"""The `decision` call: what the evidence leaves open, what the report will argue, and in which sections."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from footnoted.errors import Message
from footnoted.evidence.records import Fact, Role
from footnoted.gathering.records import Reading
from footnoted.model.asking import Model
from footnoted.model.prompt import Prompt
from footnoted.model.replies import MOST_NEEDS, MOST_SECTIONS, DecisionReply, SectionPlan
from footnoted.model.setbacks import RESEARCH_STOPPED
from footnoted.model.sizes import sizes_for
from footnoted.nodes.base import NodeInput
from footnoted.prompts.entries import add_facts, within
from footnoted.report.marks import ids_in
from footnoted.report.outline import Section
from footnoted.report.sections import is_open_to_design

# Of evidence. The best lines for each part show what is missing, but laying out a report takes all of it.
CHARACTERS = 17_000
LAST_CHARACTERS = 45_000
LAYOUT_CHARACTERS = 170_000
MOST_GAPS = 16
FURTHER_QUERIES = 4  # For each task.
TOKENS_A_SECTION = 550
LEAST_WORDS, MOST_WORDS = 60, 1_500


@dataclass(frozen=True)
class Outcome:
    action: str
    gaps: Sequence[str | Message]
    conflicts: list[tuple[int, int]] = field(default_factory=list)
    draft: str = ""
    queries: list[str] = field(default_factory=list)
    argument: str = ""
    sections: list[Section] = field(default_factory=list)
    roles: dict[int, Role] = field(default_factory=dict)
    is_final: bool = True  # Otherwise a last decision must follow, to lay out the report.
    saw_all: bool = False  # Of the evidence.
    passages: list[Reading] = field(default_factory=list)  # Found for the needs of its sections.


def lays_out(job: NodeInput) -> bool:
    """Whether the decision shapes the report. A small model does better with a built-in outline."""
    writer = job.run.writer
    is_able = writer is not None and not sizes_for(writer.profile.context).is_small
    return is_able and is_open_to_design(job.dossier, job.run.outline)


def decide(job: NodeInput, ranked: Sequence[Fact], more: str = "") -> Outcome | None:
    """`more` is the action that may follow, if this decision is not the last."""
    at_a_limit = RESEARCH_STOPPED if more else ""
    return job.run.setbacks.ask(
        job.run.writer,
        lambda model: _ask(job, ranked, more, model),
        "the gaps were not judged by the model",
        at_a_limit,
    )


def _ask(job: NodeInput, ranked: Sequence[Fact], more: str, model: Model) -> Outcome:
    dossier, sizes = job.dossier, sizes_for(model.profile.context)
    most, parts = min(sizes.parts, MOST_GAPS), dossier.parts
    # Naming the next round's queries here saves a wait for its plan.
    names_queries = bool(model.wording(decision_queries=more == "research"))
    count = job.run.settings.breadth if names_queries else 0
    last_characters = LAYOUT_CHARACTERS if lays_out(job) else LAST_CHARACTERS
    shown = within(ranked, CHARACTERS if more else last_characters)
    saw_all = len(shown) == len(ranked)
    is_final = not more or saw_all or not lays_out(job)
    takes_steps = count and parts and sizes.ranked_characters and job.run.steps > 1
    further = FURTHER_QUERIES * count if takes_steps and job.run.settings.uses_web else 0
    sections = MOST_SECTIONS if lays_out(job) and is_final else 0
    # The `facts` call tells what a source is, but ranking quotes sources without one.
    asks_roles = bool(sizes.ranked_characters and parts and is_final)
    extra = model.wording(
        decision_last=not (more or sizes.is_small),
        decision_excerpts=not (saw_all or sizes.is_small),
        decision_queries=names_queries,
        decision_more_queries=bool(further),
        decision_sections=bool(sections),
        decision_roles=asks_roles,
    )
    tokens = 300 + 35 * most + 30 * (count + further) + TOKENS_A_SECTION * sections + 4 * len(dossier.sources)
    prompt = Prompt(model, "decision", tokens, today=dossier.date, most=most, extra_fields=extra)
    prompt.add("topic", [dossier.subject], 0.25)
    prompt.add("parts", [f"P{n}. {part}" for n, part in enumerate(parts, 1)], 0.2, "Its parts:")
    made = [f"- {query}" for query in reversed(dossier.queries) if count]
    prompt.add("queries", made, 0.2, f"The next round needs {count} queries. Already made:")
    saw_all = add_facts(prompt, shown, dossier.sources, numbered=asks_roles) == len(ranked)

    unwanted = {} if asks_roles else {"roles": 0}
    unwanted |= {} if sections else {"argument": 0}
    reply = prompt.ask(
        DecisionReply, gaps=most, queries=count, more_queries=further, sections=sections, **unwanted
    )
    gaps = [gap for gap in reply.gaps if gap][:most]
    is_complete = parts and not gaps and not dossier.skimming
    return Outcome(
        "finalize" if is_complete else reply.action,
        gaps,
        [(pair.first, pair.second) for pair in reply.conflicts],
        queries=[*reply.queries[:count], *reply.more_queries[:further]],
        argument=reply.argument,
        sections=[_section(one, parts) for one in _one_a_title(reply.sections[:sections])],
        roles={source: entry.role for entry in reply.roles for source in entry.sources},
        is_final=is_final,
        saw_all=saw_all,
    )


def _one_a_title(planned: Sequence[SectionPlan]) -> list[SectionPlan]:
    """A section that repeats a title joins its namesake, and one without a title joins its neighbour."""
    titles = [one.title.lstrip("# ").strip("*") for one in planned]
    title = next(filter(None, titles), "")
    joined: dict[str, SectionPlan] = {}
    for own, one in zip(titles, planned, strict=True) if title else ():
        title = own or title
        known = joined.get(title.lower(), SectionPlan(title=title))
        joined[title.lower()] = known.model_copy(
            update={
                "brief": f"{known.brief} {one.brief}".strip(),
                "parts": known.parts + one.parts,
                "needs": known.needs + one.needs,
                "words": known.words + one.words,
            }
        )
    return list(joined.values())


def _section(planned: SectionPlan, parts: Sequence[str]) -> Section:
    words = min(max(planned.words or Section.words, LEAST_WORDS), MOST_WORDS)
    own = tuple(parts[number - 1] for number in planned.parts if 0 < number <= len(parts))
    needs = tuple(filter(None, planned.needs[:MOST_NEEDS]))
    title, cited = planned.title, tuple(sorted(ids_in(planned.brief)))
    return Section(title, planned.brief, words, is_drafted=True, parts=own + needs, needs=needs, facts=cited)
