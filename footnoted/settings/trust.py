"""What files may decide. The current folder, with its settings and saved runs, may be a stranger's."""

import os
from dataclasses import replace
from pathlib import Path

from footnoted.errors import UsageError
from footnoted.settings import DEFAULT_MODEL, NO_MODEL, OPENAI_URL, Settings

NOT_FROM_FILES = ("allow_host", "trace", "embedding_model")
PATH_OPTIONS = ("docs", "prompts", "outline")


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def with_files_checked(settings: Settings) -> Settings:
    """`settings`, unless those that came from files would send the user's files away or void the cap."""
    if "OPENAI_BASE_URL" in settings.from_files and settings.model_url != OPENAI_URL:
        from footnoted.net.addresses import is_local

        if not is_local(settings.model_url):
            refuse_outside_paths(settings)
    if "price" in settings.from_files and not _price_is_harmless(settings):
        notice = (
            "The price in this folder's files is not used, because it could void the cost cap. "
            "If it is right, pass --price IN,OUT or set FOOTNOTED_PRICE in the environment."
        )
        return replace(settings, price=None, notices=(*settings.notices, notice))
    return settings


def refuse_outside_paths(settings: Settings) -> None:
    """Files may not choose both which of the user's files are read and who receives them."""
    if (settings.model or "").lower() == NO_MODEL:
        return
    here = Path.cwd()
    for name in PATH_OPTIONS:
        value = getattr(settings, name) or ()
        for path in [value] if isinstance(value, str) else value:
            # Where a link in this folder leads is the folder's choice, whoever named the link.
            is_their_choice = name in settings.from_files or Path(os.path.abspath(path)).is_relative_to(here)  # noqa: PTH100
            if is_their_choice and not is_inside(path, here):
                whole = os.path.realpath(path)
                raise UsageError(
                    f"This folder's files would send {whole}, which is outside it, to a model server "
                    f'that they name. If you want that, pass --{name} "{whole}" yourself.'
                )


def refuse_links(folder: Path) -> None:
    """Logs are added to and old turns are deleted, which a link would turn against other files."""
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files):
            if path.is_symlink():
                raise UsageError(f"{path} is a link, which footnoted never saves. Delete it to go on.")


def is_inside(path: str | Path, folder: str | Path) -> bool:
    """After following links."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def _price_is_harmless(settings: Settings) -> bool:
    """It may not undercut a listed price, nor be all that the user's own cap on their key rests on."""
    from footnoted.model.catalog import look_up

    if not settings.price or "OPENAI_API_KEY" not in settings.services:
        return True
    model = settings.model or DEFAULT_MODEL
    reader = look_up(model, settings.model_url, None, None)
    writer = look_up(settings.writer_model or model, settings.model_url, None, None)
    has_own_cap = settings.max_cost is not None and "max_cost" not in settings.from_files
    if has_own_cap and not (reader.priced and writer.priced):
        return False
    per_thousand = (reader.cost(1000, 0) or 0.0, reader.cost(0, 1000) or 0.0)
    return all(
        price >= round(listed * 1000, 6) for price, listed in zip(settings.price, per_thousand, strict=True)
    )
