"""The limits on money and time. Part of each is kept back to write and check the report."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from footnoted.calls import Stage
from footnoted.errors import LimitError, UsageError
from footnoted.evidence.records import Usage
from footnoted.model.catalog import Profile
from footnoted.settings import Settings
from footnoted.threads import POLL_SECONDS

DEFAULT_MAX_COST = 2.0

# The share of the reserve that a stage must leave to the later ones.
LEAVES = {"research": 1.0, "write": 0.4, "check": 0.0}
# A generous report and its check: input and output tokens, and seconds.
FINISH_TOKENS = (100_000, 25_000)
FINISH_SECONDS = 180.0
SAVING_SECONDS = 0.5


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
        self._started = time.monotonic()
        self._changed = threading.Condition()

    @property
    def usage(self) -> Usage:
        return replace(self._usage, seconds=round(time.monotonic() - self._started, 2))

    def writing_window(self, profile: Profile, reply_share: float) -> int:
        """The tokens of prompt and reply that the writer's part of the reserve is sure to pay for."""
        per_thousand = profile.cost(int(1000 * (1 - reply_share)), int(1000 * reply_share))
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
    def hold(self, stage: Stage, least: float, most: float, check: Callable[[], None]) -> Iterator[float]:
        """Set aside a call's worst-case cost before it is sent, so that parallel calls cannot overrun."""

        def free() -> float:
            return self.max_cost - self.cost_reserve * LEAVES[stage] - self.committed

        with self._changed:
            while free() < most and self._in_flight:
                self._changed.wait(POLL_SECONDS)
                check()
            if least and free() < least:
                raise LimitError(f"the cost limit of ${self.max_cost:g}")
            held = max(0.0, min(most, free()))
            self.committed += held
            self._in_flight += 1
        try:
            yield held
        finally:
            with self._changed:
                self.committed -= held
                self._in_flight -= 1
                self._changed.notify_all()

    def spend(self, input_tokens: int, output_tokens: int, cost: float | None, seconds: float = 0.0) -> None:
        with self._changed:
            usage = self._usage
            usage.calls += 1
            usage.input_tokens += input_tokens
            usage.output_tokens += output_tokens
            usage.cost = None if usage.cost is None or cost is None else usage.cost + cost
            self.committed += cost or 0.0
            self._slowest = max(self._slowest, seconds)

    def write_off(self, cost: float) -> None:
        """Count against the cap a call that may have been billed although no reply came."""
        with self._changed:
            self.committed += cost
