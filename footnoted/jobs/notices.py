"""What a job tells its user beside its result."""

from collections.abc import Sequence

from footnoted.errors import FootnotedError
from footnoted.settings import Settings
from footnoted.text import counted

MOST_NOTICES = 20


def first_notices(notices: Sequence[str]) -> list[str]:
    """A folder may give thousands, so the rest are only counted."""
    rest = len(notices) - MOST_NOTICES
    return [*notices[:MOST_NOTICES], f"And {counted(rest, 'more notice')}."] if rest > 0 else list(notices)


def reason_of(error: BaseException, settings: Settings) -> str:
    """Why one of many runs failed, without any key. An error that we did not foresee is named by its type."""
    is_ours = isinstance(error, FootnotedError)
    return settings.redact(str(error) if is_ours else f"{type(error).__name__}: {error}")
