"""The Approver: a person accepts the first plan, or says what to change."""

from footnoted.errors import StoppedError
from footnoted.language.text import one_line
from footnoted.nodes.base import NodeInput, ResearchNode
from footnoted.runs.state import Shared


class ApproverNode(ResearchNode):
    def exec(self, job: NodeInput) -> str:
        with job.run.budget.clock_stopped():
            answer = job.run.approve(job.dossier.plan) if job.run.approve else None
        if answer is False:
            raise StoppedError("The plan was turned down.")
        return one_line(answer) if isinstance(answer, str) else ""

    def post(self, shared: Shared, job: NodeInput, change: str) -> str:
        if not change:
            return "accept"
        question = job.dossier.plan.question
        job.dossier.revisions.append(f"{change} (asked: {question})" if question else change)
        return "revise"
