"""How much of what a search finds reaches the brief, for questions worded unlike their sources.

    python benchmarks/reworded.py benchmarks/reworded/articles.jsonl FOLDER

Each question names the start of its `file`'s name in the folder and, for a PDF, the `pages` that answer it.
The folder holds the articles unpacked, as ID.html.
"""

import argparse
import json
import tempfile
from pathlib import Path

import footnoted
from footnoted.errors import NoEvidenceError, UnreadableError
from footnoted.language.ranking import Index
from footnoted.readers.reading import read_bytes

FIRST = 10


def places_in(folder, by_page):
    """The text of each file or of each of its pages, by file name and page."""
    places = {}
    for path in sorted(folder.iterdir()):
        try:
            document = read_bytes(path.read_bytes(), path.resolve().as_uri())
        except UnreadableError:
            continue
        for sentence in document.sentences:
            place = (path.name, sentence.page if by_page else None)
            places.setdefault(place, [document.title]).append(sentence.text)
    return {place: " ".join(texts) for place, texts in places.items()}


def places_quoted(question, folder, by_page):
    """In the order of the brief."""
    with tempfile.TemporaryDirectory() as out:
        try:
            report = footnoted.research(question, docs=folder, model="none", embedding_model="none", out=out)
        except NoEvidenceError:
            return []
    facts = {fact.id: fact for fact in report.facts}
    names = {source.id: source.url.rpartition("/")[2] for source in report.sources}
    quoted = [facts[id] for claim in report.claims for id in claim.facts]
    return list(dict.fromkeys((names[fact.source], fact.page if by_page else None) for fact in quoted))


def holds_answer(places, question):
    pages = question.get("pages", [None])
    return any(name.startswith(question["file"]) and page in pages for name, page in places)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", type=Path)
    parser.add_argument("folder", type=Path)
    given = parser.parse_args(arguments)
    questions = [json.loads(line) for line in given.questions.read_text("utf-8").splitlines()]
    by_page = "pages" in questions[0]
    texts = places_in(given.folder, by_page)
    places, index = list(texts), Index(texts.values())

    results = []
    for question in questions:
        found = [places[at] for at in index.best(question["question"])]
        quoted = places_quoted(question["question"], given.folder, by_page)
        lists = {
            f"Plain BM25, first {FIRST}": found[:FIRST],
            f"Plain BM25, first {2 * FIRST}": found[: 2 * FIRST],
            "Brief, first 3": quoted[:3],
            f"Brief, first {FIRST}": quoted[:FIRST],
            "Brief, anywhere": quoted,
        }
        results.append({label: holds_answer(own, question) for label, own in lists.items()})
        print(*("yes" if mark else "NO " for mark in results[-1].values()), question["question"], flush=True)

    print(f"\n{len(results)} questions. Every second one was held out from tuning.")
    for label in results[0]:
        marks = [result[label] for result in results]
        print(f"{label}: {sum(marks)} (held out: {sum(marks[1::2])} of {len(marks[1::2])})")


if __name__ == "__main__":
    main()
