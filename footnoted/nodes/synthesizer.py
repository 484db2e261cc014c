"""The Synthesizer: judge the evidence, then ask for more or write the draft."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from footnoted import threads
from footnoted.appraisal.conflicts import conflicts
from footnoted.appraisal.leads import leads, open_gaps, unmentioned_names
from footnoted.appraisal.relevance import best_for_parts
from footnoted.errors import NoEvidenceError
from footnoted.events import GapsFound, Writing
from footnoted.evidence.dossier import Dossier
from footnoted.evidence.records import Fact
from footnoted.language.requests import only_reshapes
from footnoted.model.asking import Model
from footnoted.model.prompt import Prompt
from footnoted.model.replies import DecisionReply
from footnoted.model.setbacks import RESEARCH_STOPPED
from footnoted.model.sizes import sizes_for
from footnoted.nodes.base import Job, ResearchNode
from footnoted.nodes.verifier import VerifierNode, publish_unchecked
from footnoted.prompts.entries import add_facts, within
from footnoted.report.sections import sections_for
from footnoted.report.writing import Writer
from footnoted.runs.state import Shared


@dataclass(frozen=True)
class Outcome:
    action: str
    gaps: list[str]
    conflicts: list[tuple[int, int]] = field(default_factory=list)
    draft: str = ""
    queries: list[str] = field(default_factory=list)


class SynthesizerNode(ResearchNode):
    def exec(self, job: Job) -> Outcome:
        dossier, decision = job.dossier, None
        if (more := _more_research(job)) in self.successors:
            facts = job.shareable_facts
            ranked = best_for_parts(dossier, facts) if job.run.writer else []
            decision = _decide(job, ranked, more) if dossier.facts else Outcome("research", [])
            if (decision is None or decision.action == "research") and not job.run.setbacks.limit:
                return replace(decision, action=more) if decision else Outcome(more, leads(dossier, facts))
            if len(facts) < len(dossier.facts):
                decision = None  # It has not seen the user's own documents.
        if not dossier.facts:
            raise _nothing_found(dossier)

        job.run.emit(Writing(len(dossier.facts)))
        ranked = best_for_parts(dossier, list(dossier.facts.values()))
        # The last decision only names the open gaps, so it runs beside the writer.
        last, draft = threads.both(lambda: _conclude(job, ranked, decision), lambda: _write(job, ranked))
        return Outcome("finalize", last.gaps, last.conflicts, draft)

    def post(self, shared: Shared, job: Job, outcome: Outcome) -> str:
        dossier = job.dossier
        dossier.gaps, dossier.next_queries = outcome.gaps, outcome.queries
        if dossier.rounds:
            dossier.rounds[-1].gaps = outcome.gaps
        if outcome.gaps or outcome.action != "finalize":
            shared["feedback"] = "\n".join(f"- {gap}" for gap in outcome.gaps)
        if outcome.action != "finalize":
            shared["loop_count"] += outcome.action == "research"
            job.run.emit(GapsFound(tuple(outcome.gaps)))
            return outcome.action

        dossier.draft = outcome.draft
        dossier.conflicts = conflicts(dossier, outcome.conflicts)
        if not isinstance(self.successors.get("finalize"), VerifierNode):
            publish_unchecked(shared, job)
        return "finalize"


def _more_research(job: Job) -> str:
    """The action that would bring more evidence, or "" if the limits allow none."""
    dossier, settings = job.dossier, job.run.settings
    if job.run.setbacks.limit or (dossier.rounds and settings.depth == "quick"):
        return ""
    if not dossier.rounds:  # A follow-up that the Planner took to need no search.
        return "" if only_reshapes(dossier.topic) or not settings.loops else "research"
    if dossier.skimming:
        return "read"
    was_reread = len(dossier.rounds) > job.loop_count + 1 and not job.loop_count
    has_news = dossier.plan.tasks and (dossier.rounds[-1].new_facts or (was_reread and dossier.facts))
    return "research" if job.loop_count < settings.loops and has_news else ""


def _decide(job: Job, ranked: Sequence[Fact], more: str = "") -> Outcome | None:
    """`more` is the action that may follow, if this decision is not the last."""
    dossier = job.dossier

    def ask(model: Model) -> Outcome:
        # Naming the next round's queries here saves a wait for its plan.
        extra = model.wording(decision_queries=more == "research")
        count, sizes = job.run.settings.breadth if extra else 0, sizes_for(model.profile.context)
        tokens = 300 + 25 * sizes.parts + 30 * count
        prompt = Prompt(model, "decision", tokens, today=dossier.date, most=sizes.parts, extra_fields=extra)
        prompt.add("topic", [dossier.subject], 0.25)
        prompt.add("parts", [f"- {part}" for part in dossier.plan.parts], 0.2, "Its parts:")
        made = [f"- {query}" for query in reversed(dossier.queries) if count]
        prompt.add("queries", made, 0.2, f"The next round needs {count} queries. Already made:")
        # A decision that can still loop back needs less than the last, whose gaps the reader sees.
        characters = sizes.fact_characters // (2 if more else 1)
        add_facts(prompt, within(ranked, characters), dossier.sources)

        reply = prompt.ask(DecisionReply, gaps=sizes.parts, queries=count)
        gaps = [gap for gap in reply.gaps if gap][: sizes.parts]
        is_complete = dossier.plan.parts and not gaps and not dossier.skimming
        pairs = [(pair.first, pair.second) for pair in reply.conflicts]
        action = "finalize" if is_complete else reply.action
        return Outcome(action, gaps, pairs, queries=reply.queries[:count])

    at_a_limit = RESEARCH_STOPPED if more else ""
    return job.run.setbacks.ask(job.run.writer, ask, "the gaps were not judged by the model", at_a_limit)


def _conclude(job: Job, ranked: Sequence[Fact], decision: Outcome | None) -> Outcome:
    dossier = job.dossier
    if dossier.earlier_topics and only_reshapes(dossier.topic):
        return Outcome("finalize", dossier.gaps)
    if decision := decision or _decide(job, ranked):
        return Outcome(
            "finalize", decision.gaps + unmentioned_names(dossier, decision.gaps), decision.conflicts
        )
    # The model's earlier gaps say more than keywords do, but leads are queries rather than questions.
    return Outcome("finalize", (dossier.gaps if job.run.writer else []) or open_gaps(dossier))


def _write(job: Job, ranked: Sequence[Fact]) -> str:
    """The draft, or "" if quotes must stand in for it."""
    run, dossier = job.run, job.dossier

    def write(model: Model) -> str:
        facts = list(ranked)
        if dossier.earlier_answer and not dossier.rounds:
            facts.sort(key=lambda fact: f"[{fact.id}]" not in dossier.earlier_answer)
        sections = sections_for(dossier, run.outline)
        return Writer(dossier, sections, facts, run.setbacks, run.settings.language).write(model)

    return run.setbacks.ask(run.writer, write, "quotes stand in for the report") or ""


def _nothing_found(dossier: Dossier) -> NoEvidenceError:
    tried = "; ".join(dict.fromkeys(dossier.queries))
    failures = "".join(f"\n  {failure.subject}: {failure.reason}" for failure in dossier.failures[:10])
    return NoEvidenceError(
        "No evidence found, so there is no report. Reword the topic or widen the sources.\n"
        f"Searched for: {tried}" + (f"\nCould not be read:{failures}" if failures else "")
    )
