"""The Synthesizer: judge the evidence, then ask for more or write the draft."""

from collections.abc import Sequence
from dataclasses import replace

from footnoted.errors import NoEvidenceError
from footnoted.events import GapsFound, Writing
from footnoted.evidence.conflicts import conflicts
from footnoted.evidence.dossier import Dossier
from footnoted.evidence.leads import leads, open_gaps, unmentioned_names
from footnoted.evidence.records import Fact
from footnoted.evidence.relevance import best_for_parts
from footnoted.language.requests import only_reshapes
from footnoted.model.asking import Model
from footnoted.nodes.base import NodeInput, ResearchNode
from footnoted.nodes.deciding import Outcome, decide, lays_out
from footnoted.nodes.passages import file_reading, new_passages
from footnoted.nodes.verifier import VerifierNode, publish_unchecked
from footnoted.report.sections import drafted_layout, outlined_layout
from footnoted.report.writing import Writer
from footnoted.runs.state import Shared
from footnoted.system import threads

PASSAGES_A_NEED = 2
NEEDS_CHARACTERS = 28_000


class SynthesizerNode(ResearchNode):
    def exec(self, job: NodeInput) -> Outcome:
        dossier, decision = job.dossier, None
        if (more := _more_research(job)) in self.successors:
            facts = job.shareable_facts
            ranked = best_for_parts(dossier, facts) if job.run.writer else []
            decision = decide(job, ranked, more) if dossier.facts else Outcome("research", [])
            if (decision is None or decision.action == "research") and not job.run.setbacks.limit:
                return replace(decision, action=more) if decision else Outcome(more, leads(dossier, facts))
            if len(facts) < len(dossier.facts) or not (decision and decision.is_final):
                decision = None  # It has not seen the user's own documents, or enough to lay out the report.
        if not dossier.facts:
            raise _nothing_found(dossier)

        job.run.emit(Writing(len(dossier.facts)))
        ranked = best_for_parts(dossier, list(dossier.facts.values()))
        if lays_out(job):
            last, supplied = _with_needs_met(job, _conclude(job, ranked, decision))
            facts = [*ranked, *(f for id, f in supplied.dossier.facts.items() if id not in dossier.facts)]
            return replace(last, draft=_write(supplied, facts, last))
        # The last decision then only names the open gaps, so it runs beside the writer.
        last, draft = threads.both(lambda: _conclude(job, ranked, decision), lambda: _write(job, ranked))
        return replace(last, draft=draft)

    def post(self, shared: Shared, job: NodeInput, outcome: Outcome) -> str:
        dossier = job.dossier
        dossier.gaps, dossier.next_queries = list(outcome.gaps), outcome.queries
        for passage in outcome.passages:
            file_reading(passage, dossier)
        for id in outcome.roles.keys() & dossier.sources.keys():
            if dossier.sources[id].role == "unknown":
                dossier.sources[id].role = outcome.roles[id]
        if dossier.rounds:
            dossier.rounds[-1].gaps = list(map(str, outcome.gaps))
        if outcome.gaps or outcome.action != "finalize":
            shared["feedback"] = "\n".join(f"- {gap}" for gap in outcome.gaps)
        if outcome.action != "finalize":
            shared["loop_count"] += outcome.action == "research"
            job.run.emit(GapsFound(tuple(map(str, outcome.gaps))))
            return outcome.action

        dossier.draft = outcome.draft
        dossier.conflicts = conflicts(dossier, outcome.conflicts)
        if not isinstance(self.successors.get("finalize"), VerifierNode):
            publish_unchecked(shared, job)
        return "finalize"


def _more_research(job: NodeInput) -> str:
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


def _conclude(job: NodeInput, ranked: Sequence[Fact], decision: Outcome | None) -> Outcome:
    dossier = job.dossier
    if dossier.earlier_topics and only_reshapes(dossier.topic):
        return Outcome("finalize", dossier.gaps)
    if decision := decision or decide(job, ranked):
        gaps = [*decision.gaps, *unmentioned_names(dossier, decision.gaps)]
        return replace(decision, action="finalize", gaps=gaps, queries=[])
    # The model's earlier gaps say more than keywords do, but leads are queries rather than questions.
    return Outcome("finalize", (dossier.gaps if job.run.writer else []) or open_gaps(dossier))


def _with_needs_met(job: NodeInput, last: Outcome) -> tuple[Outcome, NodeInput]:
    """Look up what the sections still need. It is filed in a copy of the dossier, until `post`."""
    needs = {need: PASSAGES_A_NEED for section in last.sections for need in section.needs}
    found = list(new_passages(job, needs, NEEDS_CHARACTERS)) if needs else []
    dossier = job.dossier.copy()
    ids: dict[str, list[str]] = {need: [] for need in needs}
    for need, passage in found:
        ids[need] += [fact.id for fact in file_reading(passage, dossier)]
    sections = [
        replace(section, facts=(*section.facts, *(id for need in section.needs for id in ids[need])))
        for section in last.sections
    ]
    last = replace(last, sections=sections, passages=[passage for _, passage in found])
    return last, replace(job, dossier=dossier)


def _write(job: NodeInput, ranked: Sequence[Fact], last: Outcome | None = None) -> str:
    """The draft, or "" if quotes must stand in for it. `last` is the decision that shapes it, if one does."""
    run, dossier = job.run, job.dossier
    argument = last.argument if last else ""
    if last and last.sections:
        layout = drafted_layout(dossier.plan, last.sections, argument, last.saw_all)
    else:
        layout = outlined_layout(dossier, run.outline, last is not None, argument)

    def write(model: Model) -> str:
        facts = list(ranked)
        if dossier.earlier_answer and not dossier.rounds:
            facts.sort(key=lambda fact: f"[{fact.id}]" not in dossier.earlier_answer)
        settings = run.settings
        return Writer(
            dossier, layout, facts, run.setbacks, settings.language, not settings.sourced_only
        ).write(model)

    return run.setbacks.ask(run.writer, write, "quotes stand in for the report") or ""


def _nothing_found(dossier: Dossier) -> NoEvidenceError:
    tried = "; ".join(dict.fromkeys(dossier.queries))
    failures = "".join(f"\n  {failure.subject}: {failure.reason}" for failure in dossier.failures[:10])
    return NoEvidenceError(
        "No evidence found, so there is no report. Reword the topic or widen the sources.\n"
        f"Searched for: {tried}" + (f"\nCould not be read:{failures}" if failures else "")
    )
