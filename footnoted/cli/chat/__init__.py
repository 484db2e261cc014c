"""`footnoted chat`."""

from footnoted.cli.chat.start import run

__all__ = ["run"]
