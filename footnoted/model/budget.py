"""The limits on money and time. Part of each is kept back to write and check the report."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from footnoted.calls import Journal, Stage, read_records
from footnoted.errors import LimitError, UsageError
from footnoted.evidence.records import Usage
from footnoted.model.catalog import Profile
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
# Where the cap does not bound thinking, a call is expected to think a little longer than any before it,
UNCAPPED_MARGIN = 1.25
# and runs beside others only if all could afford this much, the limit of Gemini's models.
MOST_UNCAPPED_TOKENS = 32_768

# Kinds of record in a journal: completions, and what calls without a reply may have cost.
REPLIES = "model"
UNANSWERED = "unanswered"


def recorded_usage(records: Iterable[bytes]) -> Usage:
    """The sum of the bills in a journal's records of replies."""
    usage = Usage()
    for reply in read_records(records, Completion):
        _add(usage, reply)
    return usage


def _add(usage: Usage, reply: Completion) -> None:
    usage.calls += 1
    usage.input_tokens += reply.input_tokens
    usage.output_tokens += reply.output_tokens
    usage.cost = None if usage.cost is None or reply.cost is None else usage.cost + reply.cost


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
        self._in_flight = 0
        self._slowest = 0.0
        self._uncapped_tokens = 0  # The most that one reply has thought outside its cap.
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
        self, stage: Stage, worst_cost: Callable[[int], float], room: int, check: Callable[[], None]
    ) -> Iterator[int]:
        """Set aside a call's worst-case cost before it is sent, so that parallel calls cannot overrun.

        `worst_cost` prices the call with so many tokens of thinking. Yields how much of `room` it gets.
        """
        allowed = self.max_cost - self.cost_reserve * LEAVES[stage]
        room = _affordable(worst_cost, room, worst_cost(0) + allowed * THINKING_SHARE)

        def most() -> float:
            is_capped = self._usage.calls and not self._uncapped_tokens  # Only a reply can show that it is.
            return worst_cost(
                room if is_capped else room + max(MOST_UNCAPPED_TOKENS, self._expected_uncapped)
            )

        with self._changed:
            while self._in_flight and allowed - self.committed < most():
                self._changed.wait(POLL_SECONDS)
                check()
            free, uncapped = allowed - self.committed, self._expected_uncapped
            if worst_cost(uncapped) > max(0.0, free):
                raise LimitError(f"the cost limit of ${self.max_cost:g}")
            room = _affordable(lambda thinking: worst_cost(uncapped + thinking), room, free)
            held = max(0.0, min(most(), free))
            self.committed += held
            self._in_flight += 1
        try:
            yield room
        finally:
            with self._changed:
                self.committed -= held
                self._in_flight -= 1
                self._changed.notify_all()

    @property
    def _expected_uncapped(self) -> int:
        return int(self._uncapped_tokens * UNCAPPED_MARGIN)

    def spend(self, reply: Completion, seconds: float = 0.0) -> None:
        with self._changed:
            _add(self._usage, reply)
            self.committed += reply.cost or 0.0
            self._slowest = max(self._slowest, seconds)
            self._uncapped_tokens = max(self._uncapped_tokens, reply.uncapped_tokens)

    def restore(self, journal: Journal) -> None:
        """Count what a run had spent before it was resumed."""
        records = list(journal.recorded(f"{REPLIES}-*"))
        usage = recorded_usage(records)
        replies = list(read_records(records, Completion))
        self._usage = usage if self._usage.cost is not None else replace(usage, cost=None)
        self.committed = sum(reply.cost or 0.0 for reply in replies)
        self._uncapped_tokens = max((reply.uncapped_tokens for reply in replies), default=0)
        self.write_off(sum(read_records(journal.recorded(f"{UNANSWERED}-*"), float)))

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
