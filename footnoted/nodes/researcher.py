"""The Researcher: for each task, in parallel, search, read and pick facts."""

import copy
from dataclasses import dataclass, field

from footnoted.appraisal.relevance import rank_facts
from footnoted.errors import LimitError, SearchError
from footnoted.events import Researched, TaskChanged, in_task
from footnoted.evidence.dossier import Dossier, Notes, Task
from footnoted.evidence.records import Failure, Hit, Round, Search, Setback
from footnoted.gathering.engine import gather
from footnoted.gathering.records import Background, Effort, Findings, Results
from footnoted.gathering.searching import search, share_out
from footnoted.model.setbacks import RESEARCH_STOPPED
from footnoted.net.addresses import page_key, urls_in
from footnoted.nodes.base import BatchNode, Job, Node, ResearchNode
from footnoted.runs.state import Shared
from footnoted.text import counted
from footnoted.threads import parallel


@dataclass
class Assignment:
    """One item of the batch."""

    job: Job
    task: Task
    background: Background
    effort: Effort
    results: Results = field(default_factory=Results)

    @property
    def query(self) -> str:
        return self.task.query


class ResearcherNode(ResearchNode, BatchNode):
    def prep(self, shared: Shared) -> list[Assignment]:
        job: Job = super().prep(shared)
        dossier, settings = job.dossier, job.run.settings
        planned = {task.query: task for task in dossier.plan.tasks}
        tasks = [planned.get(query, Task(query)) for query in shared["current_queries"]]
        findings = rank_facts(dossier, job.shareable_facts) if any(task.parts for task in tasks) else []
        unreadable = [failure.subject for failure in dossier.failures]
        quotes = [fact.quote for fact in findings]
        background = Background(dossier.subject, quotes, dossier.queries, dossier.shown, unreadable)
        effort = Effort(job.run.pages, job.run.steps, skim=settings.depth != "deep" and not dossier.rounds)
        return [Assignment(job, task, background, effort) for task in tasks]

    def _exec(self, batch: list[Assignment]) -> list[Findings]:
        """PocketFlow's batch is sequential. This one searches all, shares out the results, then reads all."""
        if not batch:
            return []
        parallel(_search, batch)
        _add_addresses_in_topic(batch[0])
        share_out([one.results for one in batch], batch[0].background, batch[0].effort)
        return parallel(lambda one: Node._exec(copy.copy(self), one), batch)

    def exec(self, one: Assignment) -> Findings:
        run = one.job.run
        with in_task(one.query):
            found = gather(one.task, run.lookup, run.picker, one.background, one.effort, one.results)
            summary = f"{counted(len(found.readings), 'source')} read, {counted(len(found.facts), 'fact')}"
            run.emit(TaskChanged(one.query, "failed" if found.error else "done", found.error or summary))
        return found

    def post(self, shared: Shared, batch: list[Assignment], done: list[Findings]) -> str:
        job: Job = super().prep(shared)
        dossier, this_round = job.dossier, Round()
        for limit in filter(None, (found.limit for found in done)):
            job.run.setbacks.note(Setback("limit", limit, RESEARCH_STOPPED))
        _raise_if_hindered(job, done)
        if dossier.skimming:  # These queries' pages replace their snippets.
            del shared["notes"][-len(dossier.rounds[-1].searches) :]

        for found in done:
            shared["notes"].append(notes := _file(found, dossier))
            read = list(dict.fromkeys(reading.page.url for reading in found.readings))
            this_round.searches += [
                Search(notes.query, read, found.error),
                *map(Search, found.further_queries),
            ]
            this_round.new_facts += len(notes.facts)
        failures = [
            *job.run.lookup.unread_documents,
            *dossier.failures,
            *(f for one in done for f in one.failures),
        ]
        dossier.failures = list(dict.fromkeys(failures))
        dossier.skimming = any(one.effort.skim for one in batch)
        dossier.rounds.append(this_round)
        sources = {fact.source for fact in dossier.facts.values()}
        job.run.emit(Researched(this_round.new_facts, len(dossier.facts), len(sources)))
        return "default"


def _search(one: Assignment) -> None:
    with in_task(one.query):
        one.results = search(one.query, one.job.run.lookup, one.background, one.effort)


def _add_addresses_in_topic(first: Assignment) -> None:
    for url in urls_in(first.job.dossier.topic) if not first.job.dossier.rounds else ():
        if first.job.run.settings.uses_web:
            first.results.extra.append(Hit(url))
        else:
            first.results.failures.append(Failure(url, "not fetched: the web is off without --search"))


def _file(found: Findings, dossier: Dossier) -> Notes:
    notes = Notes(found.task.query, error=found.error)
    for reading in found.readings:
        seen = sorted({*dossier.shown.get(page_key(reading.url), []), *reading.shown})
        notes.facts += dossier.add(reading.page, reading.facts, len(seen), reading.role)
        if seen and reading.page.access != "snippet":
            dossier.shown |= dict.fromkeys((page_key(reading.url), page_key(reading.page.url)), seen)
    notes.urls = {fact.source: dossier.sources[fact.source].url for fact in notes.facts}
    return notes


def _raise_if_hindered(job: Job, done: list[Findings]) -> None:
    """Being kept from looking is not the same as finding nothing, and a resumed run looks again."""
    # One page that the model server cannot digest costs only itself. More than that is an outage.
    outages = [outage for found in done for outage in found.outages]
    if len(outages) > 1 or (outages and not any(found.readings for found in done)):
        raise outages[0]
    if job.dossier.facts or any(found.facts for found in done):
        return
    if limit := job.run.setbacks.limit:
        raise LimitError(
            f"Cut short by {limit}: {RESEARCH_STOPPED}. Nothing had been found yet. "
            "Raise --max-cost or --max-time."
        )
    if done and all(found.error for found in done):
        raise SearchError(f"Every search failed. {done[0].error}")
