"""What a document's author brought along, such as the size of their own data. No source need hold that."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from footnoted.jobs.verification.records import Statement

# The figure is taken for granted in "your 200 GB", but is the very claim in "our sales rose 40%".
_GIVEN_FIGURE = re.compile(
    r"\b(?:your|our|my|(?:we|I|you) have|assum(?:e|ing)|suppos(?:e|ing))"
    r"(?: (?:an?|about|roughly|some|only|over|own|current|existing|planned))*"
    r" (?!(?:19|20)\d\d\b)[~$€£]?\d\S*(?: [^\W\d]+)?",
    re.I,
)
_ABOUT_THEMSELVES = re.compile(r"(?:Your|Our|My|(?:We|I|You) have|Assume|Suppose) ")


@dataclass(frozen=True)
class Premises:
    asked: str  # The questions that it answers.
    own: str  # What it says of its author's or reader's own case.

    @classmethod
    def of(cls, statements: Sequence[Statement]) -> Self:
        asked = [one.text for one in statements if one.is_question]
        own = [one.text for one in statements if not one.is_cited and _ABOUT_THEMSELVES.match(one.text)]
        own += [given for one in statements for given in _GIVEN_FIGURE.findall(one.text)]
        return cls(_with_figures(asked), _with_figures(own))

    def beside(self, are_own_files: bool) -> str:
        """The user's own files are the very place for their own figures."""
        return self.asked if are_own_files else f"{self.asked}\n{self.own}".strip()


def _with_figures(texts: Sequence[str]) -> str:
    return "\n".join(dict.fromkeys(text for text in texts if re.search(r"\d", text)))
