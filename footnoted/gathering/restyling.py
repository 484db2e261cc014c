"""Style sheets are fetched while the picker works, and what they hide is then taken out of its picks."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial

from footnoted.evidence.dossier import Task
from footnoted.evidence.records import Page, Sentence
from footnoted.gathering.records import Background, Opened, Picked, Picker, Reading, Sources
from footnoted.threads import finish, start

HIDDEN = "text that its style sheets hide"


def pick_as_seen(
    task: Task, pages: Sequence[Opened], sources: Sources, picker: Picker, background: Background
) -> Picked:
    seen = {id(one.page): start(partial(sources.as_seen, one.hit, one.page)) for one in pages}
    picked = picker.pick(task, pages, background)
    readings = [_moved_to(finish(seen[id(reading.page)]), reading) for reading in picked.readings]
    has_lost = any(HIDDEN in reading.page.omissions for reading in readings)
    return replace(picked, readings=readings, established=set() if has_lost else picked.established)


def _moved_to(page: Page, reading: Reading) -> Reading:
    """`shown` stays as it is, since a second look starts from the same glance."""
    if page is reading.page:
        return reading
    moved = [
        [_counterpart(at, reading.page.sentences, page.sentences) for at in one] for one in reading.picks
    ]
    if any(None in pick for pick in moved):
        page = replace(page, omissions=[*page.omissions, HIDDEN])
    picks = ([at for at in pick if at is not None] for pick in moved)
    return replace(reading, page=page, picks=list(filter(None, picks)))


def _counterpart(at: int, before: Sequence[Sentence], after: Sequence[Sentence]) -> int | None:
    """The same sentence, or else what is left of it, such as a price without the struck one beside it."""
    texts = [sentence.text for sentence in after]
    wanted = [before[at].text]
    if wanted[0] not in texts:
        changed = set(texts).difference(sentence.text for sentence in before)
        wanted = get_close_matches(wanted[0], changed, n=1, cutoff=0.5)
    places = [place for place, text in enumerate(texts) if text in wanted]
    return min(places, key=lambda n: (after[n].lead_in != before[at].lead_in, abs(n - at)), default=None)
