"""The records that pass between the steps, from a search hit to the finished report."""

from dataclasses import dataclass, field
from typing import Literal

QUOTE_GAP = " … "

# How a source was read: by us, by a provider's scraper, as text that its provider handed over, or not at all.
Access = Literal["full", "scraper", "provided", "snippet"]
ClaimStatus = Literal["checked", "inference", "quote", "unchecked", "removed"]


@dataclass(frozen=True)
class Hit:
    """One search result. With `text`, that is the source and nothing is fetched."""

    url: str
    title: str = ""
    snippet: str = ""
    date: str = ""
    text: str = ""
    private: bool = False
    leads: tuple[int, ...] = ()  # A document's best sentences, as positions in its page, best first.


@dataclass(frozen=True, slots=True)
class Sentence:
    """A source's own words, with white space collapsed. A table row is one sentence."""

    text: str
    paragraph: int = 0
    heading: str = ""
    lead_in: str = ""  # The line that introduces a list, or a table's caption and header row.
    page: int | None = None
    place: str = ""  # Where a citation points when there is no page: "Sheet Prices, row 12", "Slide 4".
    ocr: bool = False  # Read from a picture, so a figure may be misread.


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    text: str


@dataclass
class Page:
    """A web page or a document, read in full."""

    url: str
    title: str
    sentences: list[Sentence]
    kind: str = "web page"
    date: str = ""  # YYYY-MM-DD, or empty when undated.
    publisher: str = ""
    links: list[Link] = field(default_factory=list)
    access: Access = "full"
    retrieved: str = ""
    private: bool = False  # The user's own material, which must never shape a web query.
    omissions: list[str] = field(default_factory=list)  # Parts that were not read: "scanned pages 4-6".

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


@dataclass
class Source:
    id: int
    url: str
    title: str
    kind: str = "web page"
    date: str = ""
    publisher: str = ""
    access: Access = "full"
    retrieved: str = ""
    private: bool = False
    copies: list[str] = field(default_factory=list)  # Other addresses of the same text.
    text: str = field(default="", repr=False)  # For the name check; left out of the evidence file.


@dataclass
class Fact:
    """Sentences that the model picked. The quote and its context are evidence; the statement is not."""

    id: str
    statement: str
    quote: str
    source: int
    heading: str = ""
    lead_in: str = ""
    before: str = ""
    after: str = ""
    page: int | None = None


@dataclass
class Claim:
    """A sentence, bullet, table cell or heading of the report, without its citation marks."""

    text: str
    facts: list[str] = field(default_factory=list)
    status: ClaimStatus = "unchecked"
    repaired: bool = False
    reason: str = ""  # Why it was removed or repaired.


@dataclass(frozen=True)
class Failure:
    """A page, file or search that gave nothing, and why."""

    subject: str
    reason: str


@dataclass
class Search:
    query: str
    sources: list[str] = field(default_factory=list)  # Addresses of the pages read for it.
    error: str = ""


@dataclass
class Round:
    searches: list[Search] = field(default_factory=list)
    new_facts: int = 0
    gaps: list[str] = field(default_factory=list)


@dataclass
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0  # US dollars; None when the price is unknown.
    seconds: float = 0.0


@dataclass
class Report:
    """The finished report with its evidence. Cited sources come first, and their ids are their numbers."""

    topic: str
    markdown_report: str = field(repr=False)
    date: str = ""
    model: str = ""
    language: str = ""
    claims: list[Claim] = field(default_factory=list, repr=False)
    removed: list[Claim] = field(default_factory=list, repr=False)
    facts: list[Fact] = field(default_factory=list, repr=False)
    sources: list[Source] = field(default_factory=list, repr=False)
    failures: list[Failure] = field(default_factory=list, repr=False)
    rounds: list[Round] = field(default_factory=list, repr=False)
    gaps: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # Limits reached and steps done without the model.
    earlier_topics: list[str] = field(default_factory=list)  # What this one follows up, oldest first.
    instructions: list[str] = field(default_factory=list)  # The user's standing instructions.
    usage: Usage = field(default_factory=Usage)
    files: list[str] = field(default_factory=list)  # Where it was saved, the Markdown first.
