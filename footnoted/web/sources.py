"""Where a run looks: on the web, in uploads, in the server's documents, or where an earlier run did."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from footnoted.errors import UsageError
from footnoted.settings import Settings
from footnoted.sources.web import default_provider
from footnoted.web.orders import Choice

# A run keeps these when it goes on, and hands them to its follow-ups.
SOURCE_OPTIONS = ("docs", "search", "site", "exclude_site", "since")


def choice_of(settings: Settings) -> Choice:
    return ("both" if settings.uses_web else "files") if settings.docs else "web"


def offered(settings: Settings) -> dict[str, list[str]]:
    """The names of what "web" and "files" stand for."""
    return {
        "search": list(settings.providers or [default_provider(settings)]),
        "docs": [Path(path).resolve().name for path in settings.docs],
    }


def source_options(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in SOURCE_OPTIONS}


def chosen_sources(settings: Settings, choice: Choice, uploaded: list[str]) -> dict[str, Any]:
    """As options. Uploads replace the documents of `settings`."""
    options = source_options(settings)
    if choice == "web":
        if uploaded:
            raise UsageError('With sources "web" the uploads would not be read. Choose "files" or "both".')
        return options | {"docs": ()}
    if not (docs := uploaded or settings.docs):
        raise UsageError("There are no files to read. Add some, or start the server with --docs.")
    return options | {"docs": docs, "search": offered(settings)["search"] if choice == "both" else ()}


def without_source_options(settings: Settings) -> Settings:
    """Only options that count as given override those of a saved run."""
    return replace(settings, given=settings.given.difference(SOURCE_OPTIONS))
