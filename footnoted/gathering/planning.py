"""From the queries that were proposed to a round's tasks, each with the parts that it is to establish."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from footnoted.evidence.dossier import Task
from footnoted.language.keywords import tidy_query
from footnoted.language.ranking import Index
from footnoted.language.words import words


def new_tasks(proposed: Iterable[Task], made: Iterable[str], count: int) -> list[Task]:
    """The first tasks whose queries are not, in another order or spelling, ones already made."""
    seen = [[], *(sorted(words(query)) for query in made)]
    tasks = []
    for task in proposed:
        query = tidy_query(task.query)
        if sorted(words(query)) not in seen:
            seen.append(sorted(words(query)))
            tasks.append(replace(task, query=query))
    return tasks[:count]


def with_further(tasks: Sequence[Task], count: int) -> list[Task]:
    """The first tasks, among which the queries of the others are dealt out."""
    queries = [task.query for task in tasks[count:]]
    return [replace(task, further=tuple(queries[at::count])) for at, task in enumerate(tasks[:count])]


def with_parts(tasks: Sequence[Task], parts: Sequence[str]) -> list[Task]:
    """Each part goes to the task whose query is closest to it, or else to the one with the fewest."""
    index = Index(task.query for task in tasks)
    owned: list[list[str]] = [[] for _ in tasks]
    for part in parts if tasks else ():
        scores = index.scores(part)
        owner = min(range(len(tasks)), key=lambda at: (-round(scores.get(at, 0), 1), len(owned[at])))
        owned[owner].append(part)
    return [replace(task, parts=task.parts or tuple(own)) for task, own in zip(tasks, owned, strict=True)]
