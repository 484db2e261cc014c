"""Wrong calls that have an HTTP status of their own. Any other is a 400."""

from footnoted.errors import UsageError


class RefusalError(UsageError):
    status = 400


class NotFoundError(RefusalError):
    status = 404


class WrongStateError(RefusalError):
    status = 409


class TooLargeError(RefusalError):
    status = 413
