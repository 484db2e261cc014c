"""The index of documents: its time and memory on 20,000 files, or its recall on a question set. Linux only.

python benchmarks/documents.py speed QUESTION_FOLDER [--files 20000]
python benchmarks/documents.py recall QUESTION_FOLDER [--embedding-model NAME]

The folder holds corpus.jsonl (id, title, text) and questions.jsonl (question, support).
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from footnoted.sources.documents import Documents


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def watched(command, **options):
    """Seconds, and the peak of the memory that a process and its workers hold together, in MB."""
    began, spent, peak = time.monotonic(), sum(os.times()[2:4]), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    while process.poll() is None:
        with suppress(psutil.Error):
            sizes = [one.memory_info().rss for one in [process, *process.children()]]
            peak = max(peak, sum(sizes))
        time.sleep(0.05)
    seconds = f"{time.monotonic() - began:.1f} s, {sum(os.times()[2:4]) - spent:.1f} s of CPU"
    return f"{seconds}, {peak // 10**6} MB, exit status {process.returncode}"


def speed(data, folder, arguments):
    paragraphs, choice = [row["text"] for row in lines(data / "corpus.jsonl")], random.Random(0)
    for number in range(arguments.files):
        path = folder / "docs" / str(number // 500) / f"{number}.{'md' if number % 2 else 'txt'}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(choice.sample(paragraphs, 8))[:1900], encoding="utf-8")
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    options = ["--docs", "docs", "--model", "none", "--embedding-model", arguments.embedding_model]
    for name, row in zip(["first", "second", "after an edit"], lines(data / "questions.jsonl"), strict=False):
        if name == "after an edit":
            path.write_text("This file has changed.")
        command = [sys.executable, "-m", "footnoted", row["question"], *options]
        print(f"{name}: {watched(command, cwd=folder, env=environment)}")
    print(f"index: {sum(path.stat().st_size for path in folder.rglob('*.sqlite')) // 10**6} MB")


def recall(data, folder, arguments):
    numbers = {}
    for number, row in enumerate(lines(data / "corpus.jsonl")):
        numbers[row["id"]] = str(number)
        (folder / f"{number}.md").write_text(f"# {row['title']}\n\n{row['text']}", encoding="utf-8")
    began = time.monotonic()
    documents = Documents([str(folder)], embedding_model=arguments.embedding_model)
    print(f"{len(documents):,} documents in {time.monotonic() - began:.1f} s")
    ranks = []
    for row in lines(data / "questions.jsonl"):
        names = [Path(found.page.publisher).stem for found in documents.search(row["question"], 10)]
        ranks += [names.index(numbers[id]) if numbers[id] in names else 10 for id in row["support"]]
    for depth in (3, 10):
        print(f"in the first {depth}: {sum(rank < depth for rank in ranks)} of {len(ranks)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["speed", "recall"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--embedding-model", default="none")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        {"speed": speed, "recall": recall}[arguments.measure](arguments.data, Path(folder), arguments)


if __name__ == "__main__":
    main()
