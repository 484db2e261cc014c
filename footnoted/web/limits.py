"""How much a request may ask for: never more than the server itself was given."""

from typing import Any

from footnoted.errors import UsageError
from footnoted.model.budget import DEFAULT_MAX_COST, DEFAULT_MAX_TOKENS
from footnoted.model.catalog import look_up
from footnoted.settings import DEFAULT_MODEL, NO_MODEL, Settings
from footnoted.trust import flag_of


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
