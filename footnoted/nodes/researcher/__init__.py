"""The Researcher: for each query, in parallel, search, read and pick facts."""

import copy

from footnoted.errors import LimitError, SearchError
from footnoted.events import Researched, TaskChanged
from footnoted.evidence.dossier import Notes
from footnoted.evidence.records import Failure, Hit, Round, Search
from footnoted.net.addresses import page_key, urls_in
from footnoted.nodes.base import BatchNode, Job, Node, job_for
from footnoted.nodes.researcher.pages import read_results
from footnoted.nodes.researcher.steps import follow_leads
from footnoted.nodes.researcher.task import Assignment, deal, search
from footnoted.runs.state import Shared
from footnoted.text import counted
from footnoted.threads import parallel


class ResearcherNode(BatchNode):
    def prep(self, shared: Shared) -> list[Assignment]:
        job = job_for(shared)
        skim = job.run.settings.depth != "deep" and not job.dossier.rounds
        assignments = [Assignment(job, query, skim) for query in shared["current_queries"]]
        for url in urls_in(job.dossier.topic) if assignments and not job.dossier.rounds else ():
            if job.run.settings.uses_web:
                assignments[0].named.append(Hit(url))
            else:
                assignments[0].failures.append(Failure(url, "not fetched: the web is off without --search"))
        return assignments

    def _exec(self, assignments: list[Assignment] | None) -> list[Assignment]:
        """PocketFlow's batch is sequential. This one searches all, deals out the results, then reads all."""
        assignments = assignments or []
        parallel(search, assignments)
        deal(assignments)
        done: list[Assignment] = parallel(lambda one: Node._exec(copy.copy(self), one), assignments)
        # One page that the model server cannot digest costs only itself. More than that is an outage.
        outages = [outage for one in assignments for outage in one.outages]
        if len(outages) > 1 or (outages and not any(one.readings for one in assignments)):
            raise outages[0]
        return done

    def exec(self, assignment: Assignment) -> Assignment:
        read_results(assignment, assignment.query)
        follow_leads(assignment)
        facts = sum(len(reading.facts) for reading in assignment.readings)
        found = f"{counted(len(assignment.readings), 'source')} read, {counted(facts, 'fact')}"
        error = assignment.error
        assignment.job.run.emit(TaskChanged(assignment.query, "failed" if error else "done", error or found))
        return assignment

    def post(self, shared: Shared, assignments: list[Assignment], done: list[Assignment]) -> str:
        job = assignments[0].job if assignments else job_for(shared)
        dossier, this_round = job.dossier, Round()
        if not dossier.facts and not any(reading.facts for one in done for reading in one.readings):
            _raise_if_hindered(job, done)
        if dossier.skimming:  # These queries' pages replace their snippets.
            del shared["notes"][-len(dossier.rounds[-1].searches) :]

        for one in done:
            notes = Notes(one.query, error=one.error)
            for reading in one.readings:
                notes.facts += dossier.add(reading.page, reading.facts)
                if reading.page.access != "snippet":
                    for key in {page_key(reading.url), page_key(reading.page.url)}:
                        dossier.shown[key] = [*dossier.shown.get(key, []), *reading.shown]
            notes.urls = {fact.source: dossier.sources[fact.source].url for fact in notes.facts}
            shared["notes"].append(notes)
            this_round.searches.append(Search(one.query, [r.page.url for r in one.readings], one.error))
            this_round.searches += [Search(query) for query in one.further_queries]
            this_round.new_facts += len(notes.facts)
            dossier.failures += one.failures

        documents = job.run.lookup.documents
        dossier.failures = list(
            dict.fromkeys([*(documents.failures if documents else []), *dossier.failures])
        )
        dossier.skimming = any(one.skim for one in done)
        dossier.rounds.append(this_round)
        job.file_notices()
        sources = {fact.source for fact in dossier.facts.values()}
        job.run.emit(Researched(this_round.new_facts, len(dossier.facts), len(sources)))
        return "default"


def _raise_if_hindered(job: Job, done: list[Assignment]) -> None:
    """Being kept from looking is not the same as finding nothing, and a resumed run looks again."""
    if job.cut_short or job.dossier.cut_short:
        limit = next(
            notice for notice in [*job.notices, *job.dossier.notices] if notice.startswith("Cut short")
        )
        raise LimitError(f"{limit} Nothing had been found yet. Raise --max-cost or --max-time.")
    if done and all(one.error for one in done):
        raise SearchError(f"Every search failed. {done[0].error}")
