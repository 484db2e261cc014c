"""What a request may choose: its sources, and limits that are never above the server's own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from footnoted.errors import UsageError
from footnoted.model.budget import DEFAULT_MAX_COST, DEFAULT_MAX_TOKENS
from footnoted.model.catalog import look_up
from footnoted.settings import DEFAULT_MODEL, NO_MODEL, Settings
from footnoted.settings.trust import flag_of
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


def highest_caps(server: Settings, run: Settings) -> dict[str, Any]:
    """The server's caps for the models of `run`. Without a price, only tokens can be capped."""
    model = run.model or DEFAULT_MODEL
    names = () if model.lower() == NO_MODEL else (model, run.writer_model or model)
    if all(look_up(name, run.model_url, None, run.price).priced for name in names):
        return {"max_cost": server.max_cost or DEFAULT_MAX_COST, "max_tokens": server.max_tokens}
    return {"max_cost": None, "max_tokens": server.max_tokens or DEFAULT_MAX_TOKENS}


def checked_limits(server: Settings, run: Settings, **wished: float | None) -> dict[str, Any]:
    highest = highest_caps(server, run) | {"max_time": server.max_time, "loops": server.loops}
    if wished.get("max_cost") and not highest["max_cost"]:
        raise UsageError(
            "max_cost cannot hold, because the model's price is unknown. "
            "Give max_tokens instead, or start the server with --price."
        )
    for name, value in wished.items():
        if value is not None and (most := highest[name]) is not None and value > most:
            raise UsageError(
                f"{name} is {value:,}, and this server allows {most:,.12g} at most. "
                f"To raise that, start it with {flag_of(name)}."
            )
    return dict(wished)
