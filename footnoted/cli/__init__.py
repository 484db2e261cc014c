"""The command line."""

from footnoted.cli.command import main

__all__ = ["main"]
