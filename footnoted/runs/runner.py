"""Running the graph: open the run, save after each node, write the report, close."""

import copy
import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pocketflow

from footnoted import threads
from footnoted.config import load_settings
from footnoted.errors import FootnotedError, NoEvidenceError
from footnoted.events import Finished, Listener
from footnoted.evidence.records import Report
from footnoted.files import damaged
from footnoted.report.saving import save_report
from footnoted.runs import state
from footnoted.runs.announcing import announced
from footnoted.runs.preloading import preload
from footnoted.runs.run import Approve, Run
from footnoted.runs.state import RUN, SAVE, Shared
from footnoted.runs.store import RUNS, STATE, new_id
from footnoted.settings import Settings
from footnoted.sources.lookup import Borrowed

if TYPE_CHECKING:
    Flow = pocketflow.Flow[Any, Any]
    AnyNode = pocketflow.BaseNode[Any, Any, Any]
else:
    Flow, AnyNode = pocketflow.Flow, pocketflow.BaseNode


class ResearchFlow(Flow):
    """It keeps nothing of a run, so one flow can research many topics, also at once."""

    def __init__(
        self,
        start: AnyNode,
        options: dict[str, Any],
        approve: Approve | None = None,
        on_event: Listener | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        super().__init__(start)
        self.options, self.approve, self.cancel = options, approve, cancel
        self.listeners = [on_event] if on_event else []
        self.borrowed: Borrowed | None = None  # What a batch lends to its topics.

    def nodes(self) -> dict[str, AnyNode]:
        """Every node that the wiring reaches, by name."""
        found = [self.start_node] if self.start_node else []
        for node in found:
            found += [other for other in dict.fromkeys(node.successors.values()) if other not in found]
        return {_name(node): node for node in found}

    def mermaid(self) -> str:
        lines = ["graph TD"]
        for name, node in self.nodes().items():
            for action, successor in node.successors.items():
                arrow = "-->" if action == "default" else f"-->|{action}|"
                lines.append(f"    {name} {arrow} {_name(successor)}")
        return "\n".join(lines)

    def _run(self, shared: Shared) -> str:
        self.begin(shared)
        return "default"

    def begin(self, shared: Shared, previous: Report | None = None, folder: Path | None = None) -> Report:
        """Research `shared["topic"]`, as a follow-up if there is a `previous` report."""
        fresh = state.new_state(shared.get("topic"), previous)
        settings = load_settings(**self.options)
        if settings.out and not folder:
            folder = Path(settings.out, RUNS, new_id())
        shared.update(vars(fresh), topic=shared["topic"])
        return self._go(self._open(settings, folder), shared, self.start_node)

    def resume(self, shared: Shared, folder: Path) -> Report:
        """Go on with the run saved in `folder`. One that has finished gives its report again."""
        saved = state.load(folder)
        if saved.next_step is None:
            if saved.state.full_report is None:
                raise NoEvidenceError(f"The run {folder.name} has ended: it found no evidence.")
            shared.update(vars(saved.state))
            return saved.state.full_report
        if saved.next_step not in (SAVE, *self.nodes()):
            raise damaged(folder / STATE)
        run = self._open(state.resumed_settings(saved, folder, load_settings(**self.options)), folder)
        if state.load(folder) != saved:  # Another process moved it on before we held the lock.
            run.close()
            return self.resume(shared, folder)
        shared.update(vars(saved.state))
        state.restore_texts(run, saved.state)
        # A run that a limit stopped before it had found anything gets another chance.
        run.setbacks.restore(saved.state.dossier.setbacks if saved.state.dossier.facts else ())
        return self._go(run, shared, self.nodes().get(saved.next_step))

    def _open(self, settings: Settings, folder: Path | None) -> Run:
        return Run(settings, folder, self.listeners, self.approve, self.cancel, borrowed=self.borrowed)

    def _go(self, run: Run, shared: Shared, node: AnyNode | None) -> Report:
        shared[RUN] = run
        try:
            run.lookup.set_topic(shared["dossier"].topic)
            state.save(run, shared, _name(node) if node else SAVE)
            with announced(run, "research", shared["dossier"].topic):
                if run.reader:
                    threads.start(preload)
                while node:
                    run.calls.check_stopped()
                    node = node.successors.get(copy.copy(node)._run(shared) or "default")
                    state.save(run, shared, _name(node) if node else SAVE)
                return self._deliver(run, shared)
        except NoEvidenceError:
            state.save(run, shared, None)
            raise
        finally:
            del shared[RUN]
            run.close()

    def _deliver(self, run: Run, shared: Shared) -> Report:
        report: Report | None = shared["full_report"]
        if report is None:
            raise FootnotedError("The flow ended before a report was written. Check its wiring.")
        # A node of the user's may have changed the text.
        report = shared["full_report"] = replace(report, markdown_report=shared["report"])
        try:
            if run.settings.out:
                save_report(report, Path(run.settings.out), run.settings.format)
        finally:
            if report.files and run.store:
                state.save(run, shared, None)
                run.store.forget_calls()
        run.emit(Finished(report))
        return report


def _name(node: AnyNode) -> str:
    """A subclass goes by the name of our node, so that the command can resume its run."""
    ours = (kind for kind in type(node).__mro__ if kind.__module__.startswith("footnoted.nodes."))
    return next(ours, type(node)).__name__.removesuffix("Node")
