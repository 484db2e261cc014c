"""The limits on money and time. Part of each is kept back to write and check the report."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

from footnoted.calls import Journal, Stage, read_records
from footnoted.errors import LimitError, UsageError
from footnoted.evidence.records import Usage
from footnoted.model.catalog import LONGEST_THINKING, Profile
from footnoted.model.completion import Completion
from footnoted.settings import Settings
from footnoted.threads import POLL_SECONDS

DEFAULT_MAX_COST = 2.0

# The share of the reserve that a stage must leave to the later ones.
LEAVES = {"research": 1.0, "write": 0.4, "check": 0.0}
# A generous report and its check: input and output tokens, and seconds.
FINISH_TOKENS = (100_000, 25_000)
FINISH_SECONDS = 180.0
SAVING_SECONDS = 0.5

THINKING_SHARE = 0.25  # The most of a stage's money that one call's room to think may take.
UNCAPPED_MARGIN = 1.25  # A call is expected to think a little longer outside its cap than any before it.

# Kinds of record in a journal: completions, and what calls without a reply may have cost.
REPLIES = "model"
UNANSWERED = "unanswered"


def recorded_usage(records: Iterable[bytes]) -> Usage:
    """The sum of the bills in a journal's records of replies."""
    usage = Usage()
    for reply in read_records(records, Completion):
        _add(usage, reply)
    return usage


def unanswered_cost(records: Iterable[bytes]) -> float:
    return sum(read_records(records, float))


def _add(usage: Usage, reply: Completion) -> None:
    usage.calls += 1
    usage.input_tokens += reply.input_tokens
    usage.output_tokens += reply.output_tokens
    usage.cost = None if usage.cost is None or reply.cost is None else usage.cost + reply.cost


@dataclass(frozen=True)
class Grant:
    """What the money allows one call."""

    room: int  # Tokens to think, within the reply's cap.
    may_think: bool  # Otherwise it must ask for as little thinking as the server takes.
    cost: float  # What it counts for if no bill comes.


class Budget:
    def __init__(self, settings: Settings, profiles: list[Profile]) -> None:
        """`profiles` are the models in use, the writer last."""
        unpriced = [profile.name for profile in profiles if not profile.priced]
        if settings.max_cost and unpriced:
            raise UsageError(
                f"--max-cost cannot hold, because the price of {unpriced[0]} is unknown. "
                "Give it with --price IN,OUT (US dollars per million tokens), or drop the cap."
            )
        self.max_cost = settings.max_cost or DEFAULT_MAX_COST
        self.max_time = settings.max_time or math.inf
        self.cost_reserve = min(self.max_cost / 2, (profiles and profiles[-1].cost(*FINISH_TOKENS)) or 0.0)
        self._uses_model = bool(profiles)
        self._usage = Usage(cost=None if unpriced else 0.0)
        self.committed = 0.0  # Spent, plus the most that the calls in flight can cost.
        self._held: list[float] = []  # For each call in flight.
        self._slowest = 0.0
        self._uncapped: dict[str, int] = {}  # For each model that has replied, its most tokens outside a cap.
        self._started = time.monotonic()
        self._changed = threading.Condition()

    @property
    def usage(self) -> Usage:
        return replace(self._usage, seconds=round(time.monotonic() - self._started, 2))

    def writing_window(self, profile: Profile, reply_share: float) -> int:
        """The tokens of prompt and reply that the writer's part of the reserve is sure to pay for."""
        per_thousand = profile.worst_cost(int(10_000 * (1 - reply_share)), int(10_000 * reply_share)) / 10
        if not per_thousand or self.cost_reserve < self.max_cost / 2:
            return profile.context
        return max(1500, int(1000 * self.cost_reserve * (1 - LEAVES["write"]) / per_thousand))

    def seconds_left(self, stage: Stage) -> float:
        reserve = min(self.max_time / 2, max(FINISH_SECONDS, 4 * self._slowest)) * self._uses_model
        saving = min(SAVING_SECONDS, self.max_time / 10)
        return self.max_time - saving - reserve * LEAVES[stage] - (time.monotonic() - self._started)

    def check_time(self, stage: Stage, needed: float = 0.0) -> None:
        if self.seconds_left(stage) <= needed:
            raise LimitError(f"the time limit of {self.max_time:g} s")

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        """A person's thinking does not count as research time."""
        began = time.monotonic()
        yield
        self._started += time.monotonic() - began

    @contextmanager
    def hold(
        self,
        stage: Stage,
        profile: Profile,
        worst_cost: Callable[[int], float],
        room: int,
        wants_to_think: bool,
        check: Callable[[], None],
    ) -> Iterator[Grant]:
        """Set aside a call's worst-case cost before it is sent, so that parallel calls cannot overrun.

        `worst_cost` prices the call with so many tokens of thinking, and `room` is how many it would like.
        """
        worst_cost = cache(worst_cost)  # A listed price is slow to work out.
        allowed = self.max_cost - self.cost_reserve * LEAVES[stage]
        room = _affordable(worst_cost, room, worst_cost(0) + allowed * THINKING_SHARE)
        with self._changed:
            while True:
                most, may_think = self._risk(
                    profile, lambda past_cap: worst_cost(room + past_cap), wants_to_think
                )
                if not self._held or most <= allowed - self.committed:
                    break
                self._changed.wait(POLL_SECONDS)
                check()
            free, left = allowed - self.committed, self.max_cost - self.committed
            limit, expected = f"the cost limit of ${self.max_cost:g}", self._expected_past_cap(profile)
            if worst_cost(expected) > max(0.0, free):
                raise LimitError(limit)
            risk = 0.0 if profile.name in self._uncapped else profile.first_call_risk
            if risk and worst_cost(0) + risk > left:
                raise LimitError(f"{limit} (one call to {profile.name} may think for ${risk:.2f})")
            room = _affordable(lambda thinking: worst_cost(expected + thinking), room, free)
            held = max(0.0, min(most, left))
            self.committed += held
            self._held.append(held)
        try:
            yield Grant(room, may_think, worst_cost(room + expected))
        finally:
            with self._changed:
                self.committed -= held
                self._held.remove(held)
                self._changed.notify_all()

    def _risk(
        self, profile: Profile, cost: Callable[[int], float], wants_to_think: bool
    ) -> tuple[float, bool]:
        """The most that a call can cost, and whether it may think. `cost` takes the tokens past its cap.

        A reply can show that the cap does not bound thinking, but never that it does.
        """
        seen = self._uncapped.get(profile.name)
        if profile.thinking == "capped" and not seen:
            return cost(0), wants_to_think
        at_worst = cost(max(LONGEST_THINKING, self._expected_past_cap(profile)))
        may_think = wants_to_think and at_worst <= self.max_cost - self.committed + sum(self._held)
        stays_within_cap = seen == 0 and not may_think
        return cost(0) if stays_within_cap else at_worst, may_think

    def _expected_past_cap(self, profile: Profile) -> int:
        return int(self._uncapped.get(profile.name, 0) * UNCAPPED_MARGIN)

    def spend(self, reply: Completion, seconds: float = 0.0) -> None:
        with self._changed:
            _add(self._usage, reply)
            self.committed += reply.cost or 0.0
            self._slowest = max(self._slowest, seconds)
            self._learn(reply)

    def _learn(self, reply: Completion) -> None:
        self._uncapped[reply.model] = max(self._uncapped.get(reply.model, 0), reply.uncapped_tokens)

    def restore(self, journal: Journal) -> None:
        """Count what a run had spent before it was resumed."""
        records = list(journal.recorded(f"{REPLIES}-*"))
        usage = recorded_usage(records)
        replies = list(read_records(records, Completion))
        self._usage = usage if self._usage.cost is not None else replace(usage, cost=None)
        self.committed = sum(reply.cost or 0.0 for reply in replies)
        for reply in replies:
            self._learn(reply)
        self.write_off(unanswered_cost(journal.recorded(f"{UNANSWERED}-*")))

    def absorb(self, usage: Usage, worst_cost: float) -> None:
        """Count the bill of a run that is part of this one, and that had a budget of its own."""
        with self._changed:
            own = self._usage
            own.calls += usage.calls
            own.input_tokens += usage.input_tokens
            own.output_tokens += usage.output_tokens
            own.cost = None if own.cost is None else own.cost + (usage.cost or 0.0)
            self.committed += worst_cost

    def write_off(self, cost: float) -> None:
        """Count against the cap a call that may have been billed although no reply came."""
        with self._changed:
            self.committed += cost


def _affordable(cost: Callable[[int], float], tokens: int, money: float) -> int:
    """As many of `tokens` as the money pays for."""
    least, most = cost(0), cost(tokens)
    if most <= max(least, money):
        return tokens
    return max(0, int(tokens * (money - least) / (most - least)))
