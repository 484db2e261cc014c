"""One cost cap and one limit on requests, shared out among runs that need no contact with each other."""

from contextlib import closing

from footnoted.events import Ended, Event
from footnoted.model.budget import DEFAULT_MAX_COST, FINISH_TOKENS
from footnoted.runs.run import Run
from footnoted.settings import Settings
from footnoted.sources.lookup import Borrowed

# A generous whole run, in multiples of what writing and checking its report may cost.
WHOLE_RUN = 4
REQUESTS_A_RUN = 4


def runs_at_once(settings: Settings, waiting: int) -> int:
    return min(waiting, max(REQUESTS_A_RUN, settings.max_requests // REQUESTS_A_RUN))


class Limits:
    """For one thread's use. Each `take` is followed by a `settle`."""

    def __init__(
        self,
        settings: Settings,
        at_once: int,
        finish: tuple[int, int] = FINISH_TOKENS,
        borrowed: Borrowed | None = None,
    ) -> None:
        """`finish` is the most tokens, in and out, that it takes to end one run."""
        self.cap = settings.max_cost
        self.at_once = max(1, min(at_once, settings.max_requests))
        self.requests_each = settings.max_requests // self.at_once
        self.spent = 0.0
        self._held: list[float] = []
        # This also finds what is wrong with the settings.
        with closing(Run(settings, borrowed=borrowed)) as run:
            finishing = (run.writer and run.writer.profile.cost(*finish)) or 0.0
            thinking = max(
                model.profile.first_call_risk if model else 0.0 for model in (run.reader, run.writer)
            )
        self._whole_run = min(WHOLE_RUN * finishing + thinking, self.cap or 0.0)

    @property
    def running(self) -> int:
        return len(self._held)

    def take(self) -> float | None:
        """The dollars that one more run may spend. None means wait or, with nothing running, give up.

        Whole reports on some topics are worth more than scraps on all, so a run waits for what
        the others leave over rather than start with too little.
        """
        if self.running >= self.at_once:
            return None
        allowance = DEFAULT_MAX_COST
        if self.cap:
            free = self.cap - self.spent - sum(self._held)
            if free <= 0 or free < (self._whole_run if self.running else self._whole_run / WHOLE_RUN):
                return None
            allowance = min(free, max(self._whole_run, free / (self.at_once - self.running)))
        self._held.append(allowance)
        return allowance

    def settle(self, allowance: float, spent: float) -> None:
        self._held.remove(allowance)
        self.spent += spent


class Meter:
    """A listener that keeps a run's bill, however the run ends."""

    def __init__(self) -> None:
        self.cost: float | None = 0.0
        self.worst_cost = 0.0

    def __call__(self, event: Event) -> None:
        if isinstance(event, Ended):
            self.cost, self.worst_cost = event.cost, event.worst_cost
