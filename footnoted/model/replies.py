"""Replies are input: the shape of each."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from footnoted.evidence.records import Role
from footnoted.language.text import one_line, shorten

MOST_CHARACTERS = 300
MOST_SENTENCES = 4  # In one fact.
MOST_SECTIONS = 12
MOST_NEEDS = 8  # Of one section.
PARAGRAPH_CHARACTERS = 1_600


def _digits(value: Any) -> Any:
    """Models asked for 4 also send "C4" or "[4]"."""
    return value.strip("[]CFLPQS ") if isinstance(value, str) else value


Line = Annotated[str, AfterValidator(lambda text: shorten(one_line(text), 2 * MOST_CHARACTERS))]
Phrase = Annotated[Line, Field(json_schema_extra={"maxLength": 120})]
Paragraph = Annotated[
    str,
    AfterValidator(lambda text: shorten(one_line(text), 2 * PARAGRAPH_CHARACTERS)),
    Field(json_schema_extra={"maxLength": PARAGRAPH_CHARACTERS}),
]
Number = Annotated[int, BeforeValidator(_digits)]


def _at_most(items: int, **options: Any) -> Any:
    """A bound for the server's grammar. A server that ignores it costs no retry."""
    return Field(json_schema_extra={"maxItems": items}, **options)


class Reply(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _null_means_nothing(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


# Fields that only some plans are asked for, by the prompt that describes them.
EXTRA_PLAN_FIELDS = {
    "plan_review": ("question", "reasons"),
    "plan_follow_up": ("goal", "enough"),
    "plan_instructions": ("instructions",),
}


def _or_first(*members: str) -> BeforeValidator:
    """An enum's first member means nothing extra, so it also stands in for a word that we do not know."""
    return BeforeValidator(lambda word: str(word).lower() if str(word).lower() in members else members[0])


Outline = Literal["report", "comparison", "steps", "requested"]
Kind = Literal["fact", "inference", "label", "background"]


class PlanReply(Reply):
    goal: Line = ""
    instructions: list[Line] = _at_most(2, default=[])
    enough: bool = False
    question: Line = ""
    parts: list[Phrase] = _at_most(40, default=[])
    queries: list[Phrase] = Field(json_schema_extra={"minItems": 3, "maxItems": 3})
    reasons: list[Phrase] = _at_most(3, default=[])
    narrow: bool = False
    outline: Annotated[Outline, _or_first(*get_args(Outline))] = "report"
    words: Number = 0
    language: Line = ""


class PickedFact(Reply):
    sentences: list[Number] = _at_most(MOST_SENTENCES)


class SourceRole(Reply):
    source: Number
    role: Annotated[Role, _or_first(*get_args(Role))] = "unknown"


class FactsReply(Reply):
    facts: list[PickedFact] = _at_most(8)
    # A runaway number is read as null. Here it names no part, and must not cost the picks.
    established: list[Annotated[Number, BeforeValidator(lambda n: n or 0)]] = _at_most(24, default=[])
    sources: list[SourceRole] = _at_most(6, default=[])


class StepReply(Reply):
    action: Literal["done", "search", "open"]
    query: Line = ""
    link: Number = 0
    more_queries: list[Phrase] = _at_most(5, default=[])


class Conflict(Reply):
    first: Number
    second: Number


class SectionPlan(Reply):
    title: Phrase
    brief: Paragraph = ""
    parts: list[Number] = _at_most(24, default=[])
    needs: list[Phrase] = _at_most(MOST_NEEDS, default=[])
    words: Number = 0


class SourcesInRole(Reply):
    role: Annotated[Role, _or_first(*get_args(Role))] = "unknown"
    sources: list[Number] = _at_most(80, default=[])


class DecisionReply(Reply):
    argument: Paragraph = ""
    gaps: list[Line] = _at_most(3, default=[])
    conflicts: list[Conflict] = _at_most(3, default=[])
    action: Annotated[Literal["research", "finalize"], BeforeValidator(lambda word: str(word).lower())]
    queries: list[Phrase] = _at_most(3, default=[])
    more_queries: list[Phrase] = _at_most(12, default=[])
    sections: list[SectionPlan] = _at_most(MOST_SECTIONS, default=[])
    roles: list[SourcesInRole] = _at_most(len(get_args(Role)), default=[])


class CellValue(Reply):
    question: Number
    value: Line
    facts: list[Number] = _at_most(6, default=[])


class CellsReply(Reply):
    cells: list[CellValue] = _at_most(48)


class ClaimVerdict(Reply):
    claim: Number
    supported: bool
    kind: Annotated[Kind, _or_first(*get_args(Kind))] = "fact"
    contradicted: bool = False
    why: Phrase = ""


class CheckReply(Reply):
    verdicts: list[ClaimVerdict] = Field(json_schema_extra={"minItems": 1, "maxItems": 1})


class ReasonedVerdict(ClaimVerdict):
    rests_on: list[Number] = _at_most(4, default=[])


class ReasonedCheckReply(Reply):
    verdicts: list[ReasonedVerdict] = Field(json_schema_extra={"minItems": 1, "maxItems": 1})


class GradedVerdict(ClaimVerdict):
    slight: bool = False


class GradedCheckReply(Reply):
    verdicts: list[GradedVerdict] = Field(json_schema_extra={"minItems": 1, "maxItems": 1})
