"""The picker that needs no model: the sentences that best match the query and the topic."""

from collections.abc import Sequence

from footnoted.evidence.dossier import Task
from footnoted.evidence.quoting import quote_fact
from footnoted.evidence.records import Fact, Link, Page
from footnoted.gathering.passages import best_passages, findings_for
from footnoted.gathering.queries import ANGLES, CHINESE_ANGLES, keywords
from footnoted.gathering.records import Background, Findings, Opened, Picked, Reading, Step
from footnoted.gathering.relevance import readability, subject_of, term_set
from footnoted.language.extremes import directions_in
from footnoted.language.ranking import Index

SENTENCES_A_PAGE = 3
SHORT_PAGE = 10  # sentences


class KeywordPicker:
    def pick(self, task: Task, pages: Sequence[Opened], background: Background) -> Picked:
        readings = []
        for opened in pages:
            offered = best_passages(opened, task, background)
            facts = best_sentences(opened.page, offered, task.query, background.topic)
            # A page that is off the topic for this query stays unread, since a later one may lead to it.
            readings.append(Reading(opened.hit.url, opened.page, offered if facts else [], facts))
        return Picked(readings)

    def next_step(self, findings: Findings, links: Sequence[Link], background: Background) -> Step | None:
        return None


def best_sentences(page: Page, offered: Sequence[int], query: str, subject: str) -> list[Fact]:
    """Of the sentences at these positions, those that match best, each as a fact. None if it is off topic."""
    wanted = " ".join(keywords(subject)) or subject
    about = subject_of(page.title, page.sentences[0].text) if offered else frozenset()
    was_named = page.url.startswith("http") and page.url.partition("//")[2].rstrip("/") in subject
    if not (was_named or (about and about <= term_set(f"{query} {wanted}"))):
        offered = _on_topic(page, offered, query, wanted)

    # No single row answers a question about all the rows of a long table.
    answering = _answering(page, findings_for(page, offered, subject), subject)
    answers = [at for at in answering if at in offered]
    offered = [at for at in offered if not page.sentences[at].finding]
    sentences = [page.sentences[at] for at in offered]
    index = Index(f"{page.title} {s.heading} {s.lead_in} {s.text}" for s in sentences)
    scores, fitness = index.scores(f"{query} {wanted}"), [readability(s.text) for s in sentences]
    # Menus and headlines are quoted only from a page that has little else.
    has_prose = any(readability(sentence.text) >= 0.5 for sentence in page.sentences)
    usable = [
        n for n, fit in enumerate(fitness) if fit >= 0.5 or not has_prose or len(page.sentences) <= SHORT_PAGE
    ]
    usable.sort(key=lambda n: (-(scores.get(n, 0) + 0.01) * fitness[n], offered[n]))
    most = SENTENCES_A_PAGE + min(SENTENCES_A_PAGE, len(offered) // 20)
    chosen = [offered[n] for n in usable[:most]]
    if answering and not _names_a_row(page, chosen, subject):
        chosen = [at for at in chosen if not page.sentences[at].table]
    return [quote_fact(page.sentences, [at]) for at in [*answers, *chosen]]


def _answering(page: Page, positions: Sequence[int], question: str) -> list[int]:
    """The findings of the kind that the question asks for, on the columns that it names if it names any."""
    kinds, asked = directions_in(question), term_set(question)
    fitting = [at for at in positions if kinds and page.sentences[at].finding in (*kinds, "no order")]
    named = [at for at in fitting if asked & term_set(page.sentences[at].column)]
    return (named or fitting)[: 2 * SENTENCES_A_PAGE]


def _names_a_row(page: Page, positions: Sequence[int], question: str) -> bool:
    """A question such as "the total of order 512" is about one row after all."""
    labels = (term_set(page.sentences[at].text.partition(" | ")[0]) for at in positions)
    return any(label and label <= term_set(question) for label in labels)


def _on_topic(page: Page, offered: Sequence[int], query: str, wanted: str) -> list[int]:
    """The sentences with several terms of the query or topic in or near them. A short page is all near."""
    topic = term_set(wanted)
    asked = term_set(query) - (term_set(f"{ANGLES} {CHINESE_ANGLES}") - topic)
    title = term_set(page.title.replace("_", " "))
    reach = SHORT_PAGE if len(page.sentences) <= SHORT_PAGE else 0

    def is_on_topic(at: int) -> bool:
        near = page.sentences[max(0, at - reach) : at + reach + 1]
        held = title.union(*(term_set(text) for s in near for text in (s.heading, s.lead_in, s.text)))
        if len(held & topic) >= max(1, min(len(topic), 2 if len(topic) < 10 else 3)):
            return True
        # On a long page, two words of a name that was followed may be a passing mention.
        return not topic <= asked and len(held & asked) >= (2 if reach or held & topic else 3)

    found = list(filter(is_on_topic, offered))
    if found or len(topic) > 2:
        return found
    # Of two words, a page may put one differently. It must then dwell on the other.
    mentions = [at for at in offered if topic & term_set(page.sentences[at].text)]
    return mentions if len(mentions) > 1 else []
