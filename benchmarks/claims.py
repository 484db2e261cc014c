"""How many false claims the code checks catch, and how many true ones they lose.

    python benchmarks/claims.py DATA_FOLDER [--model NAME [--sample N]]

The folder holds hotpotqa/corpus.jsonl, wice/claims.jsonl and expertqa/claims.jsonl. The rules were developed
on the even lines of each file; the odd lines are held out.
"""

import argparse
import calendar
import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from footnoted.config import load_settings
from footnoted.evidence.checks import check_claim
from footnoted.evidence.dossier import Dossier
from footnoted.evidence.draft import Piece
from footnoted.evidence.facts import quote_fact
from footnoted.evidence.records import Page, Sentence
from footnoted.language.sentences import split_sentences
from footnoted.nodes.base import Job
from footnoted.nodes.verifier.judging import judge
from footnoted.runs.run import Run

Judge = Callable[[str, list[str]], bool]  # whether the evidence supports the claim

MONTHS = list(calendar.month_name)[1:]
MONTH = "|".join(MONTHS)
COUNTS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
DATE_PART = re.compile(
    rf"\b(?:1\d{{3}}|20\d\d)\b|\b\d\d?(?= (?:{MONTH}))|(?:{MONTH})(?= \d)|(?:{MONTH}) (\d\d?)\b"
)
NUMBER = re.compile(r"(?<![\w.,])\d+(?:[.,]\d+)*")
CAPITALISED = re.compile(r"(?<![\w'’-])[A-Z][a-z]+(?: [A-Z][a-z]+)*(?![\w-])")


@dataclass(frozen=True)
class Case:
    group: str
    claim: str
    evidence: list[str]
    supported: bool
    held_out: bool


def code_checks(claim: str, evidence: list[str]) -> bool:
    return not check_claim(claim, "\n".join(evidence)).problems


def figures_and_dates(claim: str, evidence: list[str]) -> bool:
    problems = check_claim(claim, "\n".join(evidence)).problems
    return not any(problem.startswith(("the figure", "the date")) for problem in problems)


def every_number_occurs(claim: str, evidence: list[str]) -> bool:
    def numbers(text: str) -> set[str]:
        return {number.replace(",", "") for number in re.findall(r"\d+(?:[.,]\d+)*", text)}

    return numbers(claim) <= numbers(" ".join(evidence))


def read(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def labelled(folder: Path, name: str) -> Iterator[Case]:
    for line, row in enumerate(read(folder / name.lower() / "claims.jsonl")):
        group = f"{name}, {'supported' if row['supported'] else 'unsupported'}"
        yield Case(group, row["claim"], row["evidence"], row["supported"], line % 2 == 1)


def planted(folder: Path) -> Iterator[Case]:
    """Each true sentence and its changed copies. The evidence is the sentence, its neighbours and title."""
    paragraphs = read(folder / "hotpotqa" / "corpus.jsonl")
    # Names are found without the code under test: capitalised words that the corpus never has in lower case.
    ordinary = set(re.findall(r"\b[a-z]+\b", " ".join(row["text"] for row in paragraphs)))
    ordinary |= {word.lower() for word in [*MONTHS, *calendar.day_name]}
    inner = {word for row in paragraphs for word in re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", row["text"])}

    def names(text: str) -> list[re.Match]:
        runs = [run for run in CAPITALISED.finditer(text) if run[0].split()[0] in inner]
        return [run for run in runs if not ordinary.intersection(run[0].lower().split())]

    pool = sorted({name[0] for row in paragraphs for name in names(row["text"])})
    for line, row in enumerate(paragraphs):
        chance = random.Random(line)
        sentences = split_sentences(row["text"])
        for at, sentence in enumerate(sentences):
            evidence = [row["title"], *sentences[max(0, at - 1) : at + 2]]
            yield Case("HotpotQA, untouched", sentence, evidence, True, line % 2 == 1)
            for kind, (new, claim) in changes(sentence, names(sentence), pool, chance):
                if re.search(rf"(?<!\w){re.escape(new)}(?!\w)", " ".join(evidence)):
                    kind = "value that the evidence has elsewhere"
                yield Case(f"HotpotQA, planted {kind}", claim, evidence, False, line % 2 == 1)


def changes(
    sentence: str, names: list[re.Match], pool: list[str], chance: random.Random
) -> Iterator[tuple[str, tuple[str, str]]]:
    """One change of each kind that the sentence allows. Each gives the new value and the claim."""

    def swap(found: re.Match, choices: list[str]) -> tuple[str, str]:
        start, end = found.span(found.lastindex or 0)
        other = chance.choice([choice for choice in choices if choice != sentence[start:end]])
        return other, sentence[:start] + other + sentence[end:]

    dates = list(DATE_PART.finditer(sentence))
    if dates:
        date = chance.choice(dates)
        part = date[date.lastindex or 0]
        near = range(int(part) - 10, int(part) + 11) if len(part) == 4 and part.isdigit() else range(1, 29)
        yield "date", swap(date, MONTHS if part in MONTHS else [str(number) for number in near])
    in_dates = {at for date in dates for at in range(*date.span())}
    if numbers := [number for number in NUMBER.finditer(sentence) if number.start() not in in_dates]:
        number = chance.choice(numbers)
        at = chance.choice([at for at, sign in enumerate(number[0]) if sign.isdigit()])
        yield "figure", swap(number, [number[0][:at] + digit + number[0][at + 1 :] for digit in "123456789"])
    if counts := list(re.finditer(rf"\b(?:{'|'.join(COUNTS)})\b", sentence)):
        yield "number word", swap(chance.choice(counts), COUNTS)
    if names:
        name = chance.choice(names)
        yield "name" if name.start() else "name, opening the sentence", swap(name, pool)
    link = f"https://example.org/{chance.randrange(10**6)}"
    if chance.random() < 0.2:
        ending = chance.choice([f" ({link}).", f", see [the study]({link})."])
        yield "link", (link, sentence.rstrip(".") + ending)


def measure(cases: list[Case], judges: dict[str, Judge]) -> None:
    """Print the share that each judge rejects: true claims lost, false claims caught."""
    groups = defaultdict(list)
    for case in cases:
        groups[case.group].append(case)
        if "planted" in case.group:
            groups["HotpotQA, planted, all kinds"].append(case)
    print("| Claims | Number | Rejected means |", " | ".join(f"{name} (held out)" for name in judges), "|")
    print("|---" * (3 + len(judges)) + "|")
    verdicts: dict[tuple[str, int], bool] = {}
    for name, supports in judges.items():
        verdicts |= {(name, id(case)): supports(case.claim, case.evidence) for case in cases}
    for group, members in sorted(groups.items()):
        cells = [group, f"{len(members):,}", "lost" if members[0].supported else "caught"]
        for name in judges:
            whole = [not verdicts[name, id(case)] for case in members]
            held_out = [not verdicts[name, id(case)] for case in members if case.held_out]
            cells.append(f"{sum(whole) / len(whole):.1%} ({sum(held_out) / max(1, len(held_out)):.1%})")
        print("|", " | ".join(cells), "|")


def measure_with_model(folder: Path, model: str, size: int) -> None:
    """The Verifier's own check call, one claim at a time, on what the code checks accept."""
    groups = defaultdict(list)
    for case in [*labelled(folder, "WiCE"), *labelled(folder, "ExpertQA")]:
        groups[case.group].append(case)
    cases = [case for members in groups.values() for case in random.Random(0).sample(members, size)]

    def with_model(claim: str, evidence: list[str]) -> bool:
        findings = check_claim(claim, "\n".join(evidence))
        if findings.problems:
            return False
        dossier, page = Dossier("", ""), Page("", "", [Sentence(text) for text in evidence])
        dossier.add(page, [quote_fact(page, range(len(evidence)))])
        piece = Piece(claim, ["F1"], basis=["F1"], hints=findings.hints)
        judge(Job(run, dossier), run.writer, [piece])
        return piece.status == "checked"

    with closing(Run(load_settings(model=model))) as run:
        measure(cases, {"Code checks": code_checks, f"Code checks, then {model}": with_model})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", help="judge a sample of the real paraphrases with this model too")
    parser.add_argument("--sample", type=int, default=8, help="claims of each kind (default 8)")
    options = parser.parse_args()
    folder = options.folder
    if options.model:
        measure_with_model(folder, options.model, options.sample)
        return
    cases = [*planted(folder), *labelled(folder, "WiCE"), *labelled(folder, "ExpertQA")]
    judges = {"Code checks": code_checks, "Figures and dates only": figures_and_dates}
    measure(cases, judges | {"Every number occurs": every_number_occurs})


if __name__ == "__main__":
    main()
