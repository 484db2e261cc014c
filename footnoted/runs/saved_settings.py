"""The settings of a run or a conversation: how they are saved, and how far they are believed later."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from footnoted.config import split_options, with_documents_private, with_options
from footnoted.errors import UsageError
from footnoted.files import adapter, damaged
from footnoted.runs.seal import seal
from footnoted.settings import OPENAI_URL, OPTIONS, SERVICE_KEYS, Settings
from footnoted.trust import NOT_FROM_FILES, flag_of, refuse_outside_paths, with_files_checked

# These belong to one call of the command, not to the run.
NOT_SAVED = ("out", "json", "verbose")
# Fields of saved records. Evidence is stored word for word, and messages may repeat any address.
EVIDENCE = ("facts", "sources", "report", "full_report", "answer")
MESSAGES = ("error", "notices")


class Saved(Protocol):
    options: dict[str, Any]
    addresses: dict[str, str]
    seal: str


def saved_options(settings: Settings) -> dict[str, Any]:
    """The options that differ from their defaults, with paths that work from any folder."""
    whole = settings.with_whole_paths()
    options = {
        name: value
        for name in OPTIONS
        if name not in NOT_SAVED and (value := getattr(whole, name)) != getattr(Settings, name)
    }
    return options | {"search": list(settings.providers)}


def saved_addresses(settings: Settings) -> dict[str, str]:
    addresses = {name: url for name, url in settings.services.items() if name in SERVICE_KEYS}
    return {name: settings.redact(url.partition("?")[0]) for name, url in addresses.items()}


def sealed_json(saved: Saved, settings: Settings, folder: Path, indent: int | None = None) -> bytes:
    """The record as it is written to `folder`: without secrets, and with a seal on its settings."""
    # Types are told from the values, since building their schema would hold up the first request.
    data = _without_secrets(adapter(object).dump_python(saved, mode="json"), settings)
    data["seal"] = seal(folder, data["options"], data["addresses"])
    separators = None if indent else (",", ":")
    return json.dumps(data, ensure_ascii=False, indent=indent, separators=separators).encode()


def _without_secrets(value: Any, settings: Settings, field: str = "") -> Any:
    if field in EVIDENCE:
        return value
    if isinstance(value, dict):
        return {name: _without_secrets(item, settings, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_secrets(item, settings, field) for item in value]
    if isinstance(value, str):
        return settings.redact(value) if field in MESSAGES else settings.without_keys(value)
    return value


def reopened_settings(saved: Saved, file: Path, today: Settings) -> Settings:
    """The saved settings, but for the options passed today. Keys are never saved, so they are today's."""
    try:
        own = split_options(saved.options)[0]
    except UsageError:
        raise damaged(file) from None
    names = OPTIONS.keys() - today.given - set(NOT_SAVED)
    own = {name: own.get(name, getattr(Settings, name)) for name in names}
    blanks = SERVICE_KEYS.keys() - today.services.keys() - today.given
    addresses = {name: url for name, url in saved.addresses.items() if name in blanks}
    settings = _with_addresses(with_documents_private(replace(today, **own, notices=())), addresses)
    if saved.seal and saved.seal == seal(file.parent, saved.options, saved.addresses):
        return settings

    # It is from an earlier release, another machine or a stranger, so it counts as one of the folder's files.
    own_choices = {name for name in names - today.from_files if own[name] == getattr(today, name)}
    settings = replace(settings, from_files=(today.from_files | names | addresses.keys()) - own_choices)
    if addresses.get("OPENAI_BASE_URL", OPENAI_URL) != OPENAI_URL:
        refuse_outside_paths(settings)
    for name in names.intersection(NOT_FROM_FILES):
        if own[name] and own[name] != getattr(today, name):
            value = own[name] if isinstance(own[name], str) else ",".join(own[name])
            notice = (
                f"{file.name} cannot be shown to be your own, so its {flag_of(name)} is not used. "
                f"If you want it, pass {flag_of(name)} {value}"
            )
            settings = replace(settings, notices=(*settings.notices, notice), **{name: getattr(today, name)})
    return with_files_checked(settings)


def _with_addresses(settings: Settings, addresses: dict[str, str]) -> Settings:
    """An address that only a saved file names gets no key."""
    options = dict(addresses)
    for name, url in addresses.items():
        if (key := SERVICE_KEYS[name]) and url.rstrip("/") != OPENAI_URL:
            options[key] = ""
    return replace(settings, services=with_options(settings, **options).services)
