"""Finding what a whole source has to say on a claim, when nobody has picked its quotes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from footnoted.evidence.quoting import quote_fact
from footnoted.evidence.records import Fact, Sentence
from footnoted.language.figures import values_in
from footnoted.language.ranking import Index, take_turns
from footnoted.language.words import words

_HAS_FIGURE = re.compile(r"\d|[一二三四五六七八九十百千万]|teen|ty\b|hundred|thousand|illion|half", re.I)


class WholeSource:
    """Its indexes are built when first needed, and go when it does."""

    def __init__(self, id: int, sentences: Sequence[Sentence]) -> None:
        self.id, self.sentences = id, sentences

    @cached_property
    def characters(self) -> int:
        return sum(len(sentence.text) for sentence in self.sentences)

    def quote(self, position: int) -> Fact:
        return replace(quote_fact(self.sentences, [position]), source=self.id)

    def closest(self, text: str, characters: int, widely: bool = False) -> list[int]:
        """Positions of the sentences nearest to the text, best first. A short source gives them all.

        `widely` adds what stands around them, which may say the same in other words.
        """
        ranked = self._index.best(text)
        if widely:
            around = (
                near for at in ranked for near in range(at - 2, at + 3) if 0 <= near < len(self.sentences)
            )
            ranked = take_turns([ranked, around])
        if widely or self.characters <= characters or not ranked:
            ranked = list(dict.fromkeys([*ranked, *range(len(self.sentences))]))
        chosen: list[int] = []
        for at in ranked:
            characters -= len(self.sentences[at].text)
            if chosen and characters < 0:
                break
            chosen.append(at)
        return chosen

    def holders(self, claim: str) -> Iterator[int]:
        """Sentences that may hold one of the claim's figures or quoted phrases, the nearest first."""
        wanted = {key for value in values_in(claim) for key in _leading_digits(value, loosely=True)}
        found = {at for key in wanted for at in self._by_leading_digits.get(key, ())}
        for phrase in re.findall(r"[\"“„«‘]([^\"“”«»…]{4,200})", claim):
            opening = " ".join(words(phrase)[:4])
            found.update(at for at, one in enumerate(self.sentences) if opening in " ".join(words(one.text)))
        scores = self._index.scores(claim)
        yield from sorted(found, key=lambda at: (-scores.get(at, 0), at))

    @cached_property
    def _index(self) -> Index:
        return Index(f"{sentence.heading} {sentence.lead_in} {sentence.text}" for sentence in self.sentences)

    @cached_property
    def _by_leading_digits(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for at, sentence in enumerate(self.sentences):
            for value in values_in(sentence.text) if _HAS_FIGURE.search(sentence.text) else ():
                for key in _leading_digits(value):
                    places.setdefault(key, []).append(at)
        return places


def _leading_digits(value: Decimal, loosely: bool = False) -> set[str]:
    """Keys that survive rounding and a change of scale: 66,608 and 66.6 billion share one."""
    rounded = [f"{abs(value):.{places}e}".partition("e")[0] for places in range(3)]
    if not loosely:
        return {*rounded, f"{abs(value):e}"[0], f"{abs(value):.9e}"[:3]}
    shown = min(3, len(value.normalize().as_tuple().digits))
    return {rounded[shown - 1]}
