"""The research graph. The command, progressive depth and the chat are all this graph."""

import threading
from typing import Any

from footnoted.events import Listener
from footnoted.nodes import ApproverNode, PlannerNode, ResearcherNode, SynthesizerNode, VerifierNode
from footnoted.runs.graph import ResearchFlow
from footnoted.runs.run import Approve
from footnoted.runs.runner import Caller
from footnoted.settings import Settings
from footnoted.settings.loading import split_options


def create_deep_research_flow(
    *,
    planner: PlannerNode | None = None,
    researcher: ResearcherNode | None = None,
    synthesizer: SynthesizerNode | None = None,
    verifier: VerifierNode | None = None,
    approve: Approve | None = None,
    on_event: Listener | None = None,
    cancel: threading.Event | None = None,
    settings: Settings | None = None,
    **options: Any,
) -> ResearchFlow:
    """A flow to run on `{"topic": ...}`. `options` are the command's, such as `loops=1`.

    With `settings` from `load_settings`, neither the environment nor a settings file is read again.
    """
    split_options(options)  # A wrong option is reported here rather than at the first run.
    planner = planner or PlannerNode()
    researcher = researcher or ResearcherNode()
    synthesizer = synthesizer or SynthesizerNode()
    verifier = verifier or VerifierNode()
    approver = ApproverNode()

    planner >> researcher >> synthesizer
    synthesizer - "research" >> planner
    synthesizer - "finalize" >> verifier

    # --depth auto: the snippets were not enough, so read their pages.
    synthesizer - "read" >> researcher

    # A person in the loop.
    planner - "review" >> approver
    approver - "revise" >> planner
    approver - "accept" >> researcher

    # A follow-up that needs no search.
    planner - "write" >> synthesizer

    return ResearchFlow(planner, options | {"settings": settings}, Caller(on_event, cancel, approve))
