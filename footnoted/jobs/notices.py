"""What a job tells its user beside its result."""

from collections.abc import Sequence

from footnoted.language.text import counted

MOST_NOTICES = 20


def first_notices(notices: Sequence[str]) -> list[str]:
    """A folder may give thousands, so the rest are only counted."""
    rest = len(notices) - MOST_NOTICES
    return [*notices[:MOST_NOTICES], f"And {counted(rest, 'more notice')}."] if rest > 0 else list(notices)
