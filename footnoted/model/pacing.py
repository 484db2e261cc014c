"""When the next request may go to a server, going by its headers and its refusals.

A refusal names a wait that frees room for one request, not for all that are queued. So after one, requests
go out at the rate that the server was just seen to take, and speed up again with each answer.
"""

import math
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from footnoted.errors import ServiceError
from footnoted.net import retry
from footnoted.system.threads import POLL_SECONDS

LONGEST_WAIT = 600.0  # Beyond this, stopping and resuming serves the user better than waiting.
MOST_REFUSALS_IN_A_ROW = 12
REMEMBERED_SECONDS = 60.0
SECONDS_FOR_A_REFUSAL = 2.0  # A request that is out for longer was let in.

SAFETY_MARGIN = 1.15
SPEED_UP = 0.015  # The nth answer in a row shortens the gap between requests by n times this.
# One stray refusal says little, so it is read as if at least this many requests had been let in,
FEWEST_ADMITTED = 5
# and only a refusal that follows another can slow things further, by at most this factor.
MOST_SLOWING = 4

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "": 1}


def duration(text: str) -> float | None:
    """The seconds in "6m0s", "20ms", "7.5s" or "12"."""
    if not re.fullmatch(r"(\d{1,9}(\.\d+)?(ms|s|m|h|$)){1,4}", text):
        return None
    return sum(float(number) * _UNITS[unit] for number, unit in re.findall(r"([\d.]+)([a-z]*)", text))


@dataclass(eq=False)
class Turn:
    """One request."""

    model: str
    tokens: int
    sent: float = 0.0
    state: Literal["out", "ended", "refused"] = "out"

    def charge(self, unit: str) -> int:
        return self.tokens if unit == "tokens" else 1


@dataclass
class _Allowance:
    """What the headers said is left of one limit, less what was sent since."""

    left: int
    renewed_at: float
    as_of: float


class Pace:
    """The arithmetic of pacing. It is told the time and never waits."""

    def __init__(self) -> None:
        self.refusals_in_a_row = 0
        self.tokens_a_minute: dict[str, int] = {}  # By model, where the server has named it.
        self._answers_in_a_row = 0
        self._recent: list[Turn] = []
        self._allowances: dict[tuple[str, str], _Allowance] = {}  # By model and unit.
        self._refused_at = self._resume_at = self._last_sent = -math.inf
        self._last_wait = 0.0
        self._gap = 0.0
        self._gap_at_refusal = 0.0
        self._sample: list[Turn] = []  # The requests that led up to the latest refusal.

    @property
    def is_idle(self) -> bool:
        return all(turn.state != "out" for turn in self._recent)

    def wait(self, turn: Turn, now: float) -> float:
        """The seconds until this request may go, as far as is known."""
        gap = self._gap
        if self.refusals_in_a_row:  # The last request tries the server for all.
            gap = max(gap, min(self._last_wait, SECONDS_FOR_A_REFUSAL))
        ready_at = max(self._resume_at, self._last_sent + gap)
        for (model, unit), allowance in self._allowances.items():
            if model == turn.model and allowance.left < turn.charge(unit):
                ready_at = max(ready_at, allowance.renewed_at)
                # How much has come back is known only from the headers of one request sent since.
                if any(t.state == "out" and t.sent >= allowance.renewed_at for t in self._recent):
                    ready_at = max(ready_at, now + POLL_SECONDS)
        tokens_out = sum(t.tokens for t in self._recent if t.state == "out" and t.model == turn.model)
        if tokens_out and tokens_out + turn.tokens > self.tokens_a_minute.get(turn.model, math.inf):
            ready_at = max(ready_at, now + POLL_SECONDS)
        return max(0.0, ready_at - now)

    def send(self, turn: Turn, now: float) -> None:
        if self._last_sent <= self._refused_at:
            self._gap = self._measured_gap()
        turn.sent = self._last_sent = now
        self._recent = [t for t in self._recent if t.state == "out" or t.sent > now - REMEMBERED_SECONDS]
        self._recent.append(turn)
        for (model, unit), allowance in self._allowances.items():
            if model == turn.model:
                allowance.left -= turn.charge(unit)

    def answered(self, turn: Turn, headers: Mapping[str, str], now: float) -> None:
        turn.state = "ended"
        self._read_headers(turn, headers, now)
        if turn.sent > self._refused_at:
            self.refusals_in_a_row = 0
            self._answers_in_a_row += 1
            self._gap *= max(0.5, 1 - SPEED_UP * self._answers_in_a_row)

    def refused(self, turn: Turn, named_wait: float | None, now: float) -> None:
        turn.state = "refused"
        if turn.sent <= self._refused_at:  # It was on its way already, so this is no news.
            self._resume_at = max(self._resume_at, now + (named_wait or 0.0))
            return
        since_last = [t for t in self._recent if t.sent > self._refused_at]
        if any(t.state != "refused" for t in since_last):
            self._sample, self._gap_at_refusal = since_last, self._gap
        self._last_wait = self._pause_after_refusal(named_wait)
        self._refused_at, self._resume_at = now, now + self._last_wait
        self.refusals_in_a_row += 1
        self._answers_in_a_row = 0

    def _pause_after_refusal(self, named_wait: float | None) -> float:
        """A named wait is believed until it has failed. Four blind waits in a row add up to a minute."""
        failed_waits = self.refusals_in_a_row - (named_wait is not None)
        blind_wait = retry.FIRST_WAIT * 3.0 ** min(failed_waits + 1, 4)
        return max(named_wait or 0.0, blind_wait)

    def _measured_gap(self) -> float:
        admitted = [turn for turn in self._sample if turn.state != "refused"]
        if not admitted:
            return self._gap
        seconds = min(self._resume_at - admitted[0].sent, 2 * REMEMBERED_SECONDS) * SAFETY_MARGIN
        hopeful = seconds / max(len(admitted), FEWEST_ADMITTED)
        return max(hopeful, min(seconds / len(admitted), self._gap_at_refusal * MOST_SLOWING))

    def _read_headers(self, turn: Turn, headers: Mapping[str, str], now: float) -> None:
        later = [t for t in self._recent if t.model == turn.model and t.sent > turn.sent]
        for unit in ("requests", "tokens"):
            remaining = headers.get(f"x-ratelimit-remaining-{unit}", "")
            renewal = duration(headers.get(f"x-ratelimit-reset-{unit}", "")) or 0.0
            # A daily allowance is not waited for: the refusal that ends it names the cause.
            if not re.fullmatch(r"[0-9]{1,15}", remaining) or renewal > LONGEST_WAIT:
                self._allowances.pop((turn.model, unit), None)
                continue
            left = int(remaining) - sum(t.charge(unit) for t in later if t.state != "refused")
            known = self._allowances.get((turn.model, unit))
            if known is None or known.as_of <= turn.sent:
                self._allowances[turn.model, unit] = _Allowance(left, now + renewal, turn.sent)


class Pacer:
    """The queue of all threads that want to call one server, first come first served."""

    def __init__(self) -> None:
        self._pace = Pace()
        self._queue: deque[Turn] = deque()
        self._changed = threading.Condition()
        self._given_up: ServiceError | None = None

    def wait_for_turn(self, turn: Turn, waiting: Callable[[float], None]) -> None:
        """`waiting` is told the seconds to go, again and again, and ends the wait by raising."""
        with self._changed:
            self._queue.append(turn)
            given_up_before = self._given_up
        try:
            while True:
                with self._changed:
                    if self._given_up is not given_up_before:
                        raise ServiceError(str(self._given_up))
                    seconds = self._pace.wait(self._queue[0], time.monotonic())
                    if not seconds and self._queue[0] is turn:
                        self._pace.send(turn, time.monotonic())
                        return
                    began = time.monotonic()
                    self._changed.wait(min(seconds or POLL_SECONDS, POLL_SECONDS))
                waiting(max(0.0, seconds - (time.monotonic() - began)))
        finally:
            with self._changed:
                self._queue.remove(turn)
                self._changed.notify_all()

    def answered(self, turn: Turn, headers: Mapping[str, str]) -> None:
        with self._changed:
            self._pace.answered(turn, headers, time.monotonic())
            self._changed.notify_all()

    def limit_tokens(self, model: str, a_minute: int) -> None:
        with self._changed:
            self._pace.tokens_a_minute[model] = a_minute

    def ended(self, turn: Turn) -> None:
        """The request is no longer out, whatever came of it."""
        with self._changed:
            turn.state = "ended"

    def refused(self, turn: Turn, named_wait: float | None, said: str) -> None:
        """Hold everyone back. If the server takes nothing however long we wait, fail everyone."""
        with self._changed:
            self._pace.refused(turn, named_wait, time.monotonic())
            if self._pace.refusals_in_a_row >= MOST_REFUSALS_IN_A_ROW and self._pace.is_idle:
                self._pace = Pace()
                self._given_up = ServiceError(
                    f"The model server refuses every request, however long the pause ({said}). "
                    "Check the account's limits, or try again later."
                )
                raise self._given_up
