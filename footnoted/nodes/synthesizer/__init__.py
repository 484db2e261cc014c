"""The Synthesizer: judge the evidence, then ask for more or write the draft."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from footnoted.errors import NoEvidenceError
from footnoted.events import GapsFound, Writing
from footnoted.evidence.conflicts import conflicts
from footnoted.evidence.conversation import only_reshapes
from footnoted.evidence.draft import pieces_of
from footnoted.evidence.gaps import reviewed_gaps
from footnoted.evidence.keywords import leads, open_gaps, rank_facts
from footnoted.evidence.records import Fact
from footnoted.model.asking import Model
from footnoted.model.prompt import Prompt
from footnoted.model.replies import DecisionReply
from footnoted.nodes.base import Job, Node, job_for, parsed_draft, publish
from footnoted.nodes.synthesizer.writing import write_draft
from footnoted.nodes.verifier import VerifierNode
from footnoted.runs.state import Shared
from footnoted.threads import parallel


@dataclass
class Outcome:
    action: str
    gaps: list[str]
    conflicts: list[tuple[int, int]] = field(default_factory=list)
    draft: str = ""


class SynthesizerNode(Node):
    def prep(self, shared: Shared) -> Job:
        return job_for(shared)

    def exec(self, job: Job) -> Outcome:
        dossier = job.dossier
        facts = list(dossier.facts.values())
        outcome = None
        if more := _more_research(job):
            outcome = _judge(job, job.shareable_facts, is_last=False) if facts else Outcome("research", [])
            if outcome.action == "research" and not job.cut_short:
                return Outcome(more, outcome.gaps)
        if not facts:
            raise _nothing_found(job)

        def conclude() -> Outcome:
            if dossier.earlier_topics and only_reshapes(dossier.topic):
                return Outcome("finalize", dossier.gaps)
            saw_everything = len(job.shareable_facts) == len(facts) and job.run.writer
            return outcome if outcome and saw_everything else _judge(job, facts, is_last=True)

        job.run.emit(Writing(len(facts)))
        # The last decision only names the open gaps, so it runs beside the writer.
        steps: list[Callable[[], Any]] = [conclude, lambda: write_draft(job)]
        last, draft = parallel(lambda step: step(), steps)
        gaps = reviewed_gaps(dossier, last.gaps) if job.run.writer else last.gaps
        return Outcome("finalize", gaps, last.conflicts, draft)

    def post(self, shared: Shared, job: Job, outcome: Outcome) -> str:
        dossier = job.dossier
        job.file_notices()
        dossier.gaps = outcome.gaps
        if dossier.rounds:
            dossier.rounds[-1].gaps = outcome.gaps
        if outcome.gaps or outcome.action != "finalize":
            shared["feedback"] = "\n".join(f"- {gap}" for gap in outcome.gaps)
        if outcome.action != "finalize":
            shared["loop_count"] += outcome.action == "research"
            job.run.emit(GapsFound(tuple(outcome.gaps)))
            return outcome.action

        dossier.draft = outcome.draft
        dossier.conflicts = conflicts(
            dossier, outcome.conflicts, rank_facts(dossier, list(dossier.facts.values()))
        )
        if not isinstance(self.successors.get("finalize"), VerifierNode):
            publish_unchecked(shared, job)
        return "finalize"


def publish_unchecked(shared: Shared, job: Job) -> None:
    """The draft as a report, with every claim marked as not checked."""
    draft = parsed_draft(job)
    for piece in pieces_of(draft):
        piece.facts = [id for id in piece.facts if id in job.dossier.facts]
    publish(shared, job, draft)


def _more_research(job: Job) -> str | None:
    """The action that would bring more evidence, if the limits allow one."""
    dossier, settings = job.dossier, job.run.settings
    if dossier.cut_short or (dossier.rounds and settings.depth == "quick"):
        return None
    if not dossier.rounds:  # A follow-up that the Planner took to need no search.
        return None if only_reshapes(dossier.topic) or not settings.loops else "research"
    if dossier.skimming:
        return "read"
    was_reread = len(dossier.rounds) > job.loop_count + 1 and not job.loop_count
    has_news = dossier.rounds[-1].new_facts or (was_reread and dossier.facts)
    return "research" if job.loop_count < settings.loops and has_news else None


def _judge(job: Job, facts: list[Fact], is_last: bool) -> Outcome:
    dossier = job.dossier
    if model := job.run.writer:
        with job.or_else("the gaps were not judged by the model", ends_research=not is_last):
            reply = model.fitting(lambda: _ask(job, model, facts))
            pairs = [(pair.first, pair.second) for pair in reply.conflicts]
            return Outcome(reply.action, [gap for gap in reply.gaps if gap][:5], pairs)
        if is_last and dossier.gaps:
            return Outcome("finalize", dossier.gaps)
    return Outcome("finalize", open_gaps(dossier)) if is_last else Outcome("research", leads(dossier, facts))


def _ask(job: Job, model: Model, facts: list[Fact]) -> DecisionReply:
    dossier = job.dossier
    prompt = Prompt(model, "decision", 400, today=dossier.date)
    prompt.add("topic", [dossier.subject], 0.25)
    prompt.add("parts", [f"- {part}" for part in dossier.plan.parts], 0.2, "Its parts:")
    prompt.add_facts(dossier, rank_facts(dossier, facts))
    return prompt.ask(DecisionReply)


def _nothing_found(job: Job) -> NoEvidenceError:
    dossier = job.dossier
    tried = "; ".join(dict.fromkeys(dossier.queries))
    failures = "".join(f"\n  {failure.subject}: {failure.reason}" for failure in dossier.failures[:10])
    return NoEvidenceError(
        "No evidence found, so there is no report. Reword the topic or widen the sources.\n"
        f"Searched for: {tried}" + (f"\nCould not be read:{failures}" if failures else "")
    )
