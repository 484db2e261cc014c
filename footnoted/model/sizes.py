"""Everything that depends on the model's size, which its context window stands in for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sizes:
    least_context: int
    pages_a_query: int
    pages_a_call: int
    passage_characters: int  # What one call may show of all its pages.
    facts_a_page: int
    parts: int
    fact_characters: int  # What the writer may be shown in one call.
    claims_a_call: int
    most_claims_a_call: int  # In a long report.
    # What ranking may add to the evidence in a first round. With none, a model picks, as the writer has
    # no room for whole passages.
    ranked_characters: int
    is_small: bool  # Such a model gets shorter prompts and simpler questions.


# fmt: off
SIZES = (
    #     context pages together passages facts parts    facts claims most ranked  small
    Sizes(32_000,     6,       9,  15_000,   10,   40, 110_000,   30, 110, 75_000, False),
    Sizes( 8_000,     6,       2,   8_000,    6,   12,  45_000,   20, 20,      0, False),
    Sizes( 4_000,     3,       1,   6_000,    4,    4,  45_000,    8,  8,      0,  True),
    Sizes(     0,     2,       1,   4_000,    4,    4,  45_000,    5,  5,      0,  True),
)
# fmt: on


def sizes_for(context: int | None) -> Sizes:
    """Without a model, there is no window to fit."""
    return next(sizes for sizes in SIZES if context is None or context >= sizes.least_context)
