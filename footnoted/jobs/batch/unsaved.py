"""Paid work that the disk would not take."""

from typing import Generic, TypeVar

from footnoted.errors import SaveError

T = TypeVar("T")


class UnsavedError(SaveError, Generic[T]):
    """A batch or a table ended because it could not be saved. `result` holds all that it had found."""

    def __init__(self, message: str, result: T) -> None:
        super().__init__(message)
        self.result = result

    def __reduce__(self) -> tuple[type, tuple[str, T]]:
        return type(self), (str(self), self.result)
