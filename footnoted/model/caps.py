"""A cap on what a run's model calls may use up: dollars or tokens."""

from collections.abc import Callable
from dataclasses import dataclass, field

from footnoted.calls import Stage
from footnoted.errors import Message
from footnoted.model.catalog import Profile
from footnoted.model.completion import Completion

# The share of the reserve that a stage must leave to the later ones.
LEAVES = {"research": 1.0, "write": 0.4, "check": 0.0}
THINKING_SHARE = 0.25  # The most of a stage's allowance that one call's room to think may take.

Price = Callable[[int], float]  # The most that one call can use up, given its tokens of thinking.


@dataclass(frozen=True)
class Unit:
    noun: str
    phrase: str  # What a cap is called.
    flag: str
    limit: str  # How a cap is written,
    amount: str  # and how a call's use is.
    unanswered: str  # The kind of record, in a journal, of what calls without a reply may have used.
    at_worst: Callable[[Profile, int, int], float]  # Of so many input and output tokens.
    billed: Callable[[Completion], float]


DOLLARS = Unit(
    "cost",
    "the cost limit of {amount}",
    "--max-cost",
    "${:g}",
    "${:.2f}",
    "unanswered",
    Profile.worst_cost,
    lambda reply: reply.cost or 0,
)
TOKENS = Unit(
    "token",
    "the token limit of {amount}",
    "--max-tokens",
    "{:,.0f}",
    "{:,.0f} tokens",
    "unanswered_tokens",
    lambda profile, input_tokens, output_tokens: input_tokens + output_tokens,
    lambda reply: reply.input_tokens + reply.output_tokens,
)


@dataclass(eq=False)
class Cap:
    """Its budget's lock guards it."""

    unit: Unit
    most: float
    finishing: float  # What it takes to write and check a generous report.
    committed: float = 0.0  # Spent, plus the most that the calls in flight can use.
    held: list[float] = field(default_factory=list)  # For each call in flight.

    @property
    def name(self) -> Message:
        return Message(self.unit.phrase, {"amount": self.unit.limit.format(self.most)})

    @property
    def reserve(self) -> float:
        return min(self.most / 2, self.finishing)

    @property
    def left(self) -> float:
        return self.most - self.committed

    def allowed(self, stage: Stage) -> float:
        return self.most - self.reserve * LEAVES[stage]

    def free(self, stage: Stage) -> float:
        return self.allowed(stage) - self.committed

    def writing_window(self, profile: Profile, reply_share: float) -> int:
        """The tokens of prompt and reply that the writer's part of the reserve is sure to cover."""
        split = int(10_000 * (1 - reply_share)), int(10_000 * reply_share)
        per_thousand = self.unit.at_worst(profile, *split) / 10
        if not per_thousand or self.reserve < self.most / 2:
            return profile.context
        return max(1500, int(1000 * self.reserve * (1 - LEAVES["write"]) / per_thousand))

    def room_to_think(self, stage: Stage, price: Price, wanted: int) -> int:
        return affordable(price, wanted, price(0) + self.allowed(stage) * THINKING_SHARE)

    def hold(self, amount: float) -> float:
        self.held.append(held := max(0.0, min(amount, self.left)))
        self.committed += held
        return held

    def release(self, held: float) -> None:
        self.committed -= held
        self.held.remove(held)


def affordable(price: Price, tokens: int, allowance: float) -> int:
    """As many of `tokens` as the allowance covers."""
    least, most = price(0), price(tokens)
    if most <= max(least, allowance):
        return tokens
    return max(0, int(tokens * (allowance - least) / (most - least)))
