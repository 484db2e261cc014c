"""HotpotQA's sentences, and copies of them with one figure, date, name or link changed."""

import calendar
import random
import re
from collections.abc import Iterator

from footnoted.language.sentences import split_sentences

MONTHS = list(calendar.month_name)[1:]
MONTH = "|".join(MONTHS)
COUNTS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
DATE_PART = re.compile(
    rf"\b(?:1\d{{3}}|20\d\d)\b|\b\d\d?(?= (?:{MONTH}))|(?:{MONTH})(?= \d)|(?:{MONTH}) (\d\d?)\b"
)
NUMBER = re.compile(r"(?<![\w.,])\d+(?:[.,]\d+)*")
CAPITALISED = re.compile(r"(?<![\w'’-])[A-Z][a-z]+(?: [A-Z][a-z]+)*(?![\w-])")


def planted(paragraphs: list[dict]) -> Iterator[tuple[str, str, list[str], int]]:
    """The kind of change, the claim, its evidence (the sentence, its neighbours and title) and its line."""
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
            yield "", sentence, evidence, line
            for kind, (new, claim) in changes(sentence, names(sentence), pool, chance):
                if re.search(rf"(?<!\w){re.escape(new)}(?!\w)", " ".join(evidence)):
                    kind = "value that the evidence has elsewhere"
                yield kind, claim, evidence, line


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
