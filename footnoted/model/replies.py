"""Replies are input: the shape of each."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from footnoted.text import one_line, shorten

MOST_CHARACTERS = 300


def _digits(value: Any) -> Any:
    """Models asked for 4 also send "C4" or "[4]"."""
    return value.strip("[]CFL ") if isinstance(value, str) else value


Line = Annotated[str, AfterValidator(lambda text: shorten(one_line(text), 2 * MOST_CHARACTERS))]
Phrase = Annotated[Line, Field(json_schema_extra={"maxLength": 120})]
Number = Annotated[int, BeforeValidator(_digits)]


def _at_most(items: int, **options: Any) -> Any:
    """A bound for the server's grammar. A server that ignores it costs no retry."""
    return Field(json_schema_extra={"maxItems": items}, **options)


class Reply(BaseModel, defer_build=True):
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


class PlanReply(Reply):
    goal: Line = ""
    instructions: list[Line] = _at_most(2, default=[])
    enough: bool = False
    question: Line = ""
    queries: list[Phrase] = Field(json_schema_extra={"minItems": 3, "maxItems": 3})
    reasons: list[Phrase] = _at_most(3, default=[])
    parts: list[Phrase] = _at_most(5, default=[])
    narrow: bool = False
    language: Line = ""


class PickedFact(Reply):
    sentences: list[Number] = _at_most(3)
    statement: Line = ""


class FactsReply(Reply):
    facts: list[PickedFact] = _at_most(8)


class StepReply(Reply):
    action: Literal["done", "search", "open"]
    query: Line = ""
    link: Number = 0


class Conflict(Reply):
    first: Number
    second: Number


class DecisionReply(Reply):
    gaps: list[Line] = _at_most(3, default=[])
    conflicts: list[Conflict] = _at_most(3, default=[])
    action: Annotated[Literal["research", "finalize"], BeforeValidator(lambda word: str(word).lower())]


class Verdict(Reply):
    claim: Number
    supported: bool


class CheckReply(Reply):
    verdicts: list[Verdict] = Field(json_schema_extra={"minItems": 1, "maxItems": 1})
