"""What the nodes have in common: how each finds its run, and how it hands on."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pocketflow

from footnoted.evidence.dossier import Dossier
from footnoted.evidence.records import Fact
from footnoted.runs.run import Run
from footnoted.runs.state import RUN, Shared, checked_topic, new_state
from footnoted.settings.loading import load_settings

# PocketFlow's classes are generic only in its type stubs.
if TYPE_CHECKING:
    Node = pocketflow.Node[Any, Any, Any]
    BatchNode = Node  # The stub gives its `exec` the whole batch, though it gets one item.
else:
    Node, BatchNode = pocketflow.Node, pocketflow.BatchNode


@dataclass(frozen=True)
class NodeInput:
    """What `prep` hands to `exec`. Only `post` changes the dossier."""

    run: Run
    dossier: Dossier
    loop_count: int
    gaps: list[str]

    @property
    def shareable_facts(self) -> list[Fact]:
        """The facts that may shape a query: with the web in use, none from the user's own material."""
        if self.run.settings.uses_web:
            return self.dossier.public_facts()
        return list(self.dossier.facts.values())


class ResearchNode(Node):
    """It works alike in our flow, which opens and closes the run, and in one that is wired by hand."""

    def prep(self, shared: Shared) -> Any:
        if RUN not in shared:
            _open_run(shared)
        # A subclass may have edited the topic. The run, and so its settings, stay.
        shared["dossier"].topic = checked_topic(shared["topic"])
        gaps = [line.removeprefix("- ") for line in shared["feedback"].splitlines()]
        return NodeInput(shared[RUN], shared["dossier"], shared["loop_count"], gaps)

    def _run(self, shared: Shared) -> Any:
        is_last = True
        try:
            action = super()._run(shared)
            is_last = self._hand_on(action)
            return action
        finally:
            if run := shared.get(RUN):
                shared["dossier"].setbacks = run.setbacks.all()
                if is_last and run.is_hand_wired:
                    shared.pop(RUN).close()

    def _hand_on(self, action: str | None) -> bool:
        """Say whether this was the last of our nodes. A flow runs a copy, so the wiring stays as it is."""
        following = self.successors.get(action or "default") or self.successors.get("default")
        # PocketFlow warns of an action without an edge, unless the node has no edges at all.
        self.successors = {action or "default": following} if following else {}
        ahead = [following] if following else []
        for node in ahead:
            ahead += [other for other in node.successors.values() if other not in ahead]
        return not any(isinstance(node, ResearchNode) for node in ahead)


def _open_run(shared: Shared) -> None:
    """In a flow that is wired by hand, the first node opens the run, with `shared["settings"]` if any."""
    state = vars(new_state(shared.get("topic")))
    given = {} if "dossier" in shared else {key: shared[key] for key in state if key in shared}
    shared[RUN] = Run(load_settings(**shared.get("settings", {})), is_hand_wired=True)
    shared.update(state | given)
    shared[RUN].lookup.set_topic(shared["dossier"].topic)
