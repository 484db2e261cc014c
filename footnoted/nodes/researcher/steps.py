"""The further steps of a task, which the model chooses: search again, or open a link."""

from functools import partial

from footnoted.evidence.keywords import rank_facts
from footnoted.evidence.records import Hit, Link
from footnoted.language.ranking import Index
from footnoted.model.asking import Model
from footnoted.model.prompt import Prompt
from footnoted.model.replies import StepReply
from footnoted.net.addresses import page_key, site_of
from footnoted.nodes.researcher.pages import read_results
from footnoted.nodes.researcher.task import Assignment, deal, search
from footnoted.text import shorten

MOST_LINKS = 20


def follow_leads(task: Assignment) -> None:
    """Let the model search again or open a link, until it has enough or reaches its limit."""
    job, model = task.job, task.job.run.reader
    for _ in range(1, 1 if task.skim else job.run.settings.task_steps or 1):
        step, links = StepReply(action="done"), _links(task)
        if model and not job.cut_short:
            with job.or_else("a task ended after its first steps"):
                step = model.fitting(partial(_choose_step, task, model, links))
        query = shorten(step.query, 160)
        if (
            step.action == "search"
            and query
            and query not in (task.query, *task.further_queries, *job.dossier.queries)
        ):
            task.further_queries.append(query)
            search(task, query)
            deal([task], task.taken)
        elif step.action == "open" and 0 < step.link <= len(links):
            query, task.queues = task.query, [[Hit(links[step.link - 1].url)]]
            task.taken.add(page_key(links[step.link - 1].url))
        else:
            return
        read_results(task, query)


def _links(task: Assignment) -> list[Link]:
    """Unread links on the web pages that this task read, those closest to it first."""
    if not task.job.run.settings.uses_web:
        return []
    found = {page_key(link.url): link for r in task.readings if not r.page.private for link in r.page.links}
    links = [
        link for key, link in found.items() if key not in task.taken and key not in task.job.dossier.shown
    ]
    scores = Index(f"{link.text} {link.url}" for link in links).scores(
        f"{task.query} {task.job.dossier.subject}"
    )
    return [links[at] for at in sorted(range(len(links)), key=lambda at: -scores.get(at, 0))[:MOST_LINKS]]


def _choose_step(task: Assignment, model: Model, links: list[Link]) -> StepReply:
    job = task.job
    prompt = Prompt(
        model, "step", 150, query=task.query, queries="; ".join([task.query, *task.further_queries])
    )
    prompt.add("topic", [job.dossier.subject], 0.2)
    numbered = [f"[{n}] {shorten(link.text, 80)} ({site_of(link.url)})" for n, link in enumerate(links, 1)]
    prompt.add("links", numbered, 0.3, "Links on the pages that you read:")
    shareable = [r for r in task.readings if not (r.page.private and job.run.settings.uses_web)]
    own = [f"- {fact.statement}" for reading in shareable for fact in reading.facts]
    earlier = [
        f"- {fact.statement}" for fact in rank_facts(job.dossier, job.shareable_facts, task.query)[:15]
    ]
    if prompt.add("facts", [*own, *earlier], title="Findings:") < len(own):
        return StepReply(action="done")  # The task's context is full.
    return prompt.ask(StepReply)
