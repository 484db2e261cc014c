"""Where settings come from: an option, the environment, `.env`, `footnoted.yaml`, the default."""

import difflib
import io
import os
import re
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from footnoted.errors import UsageError
from footnoted.files import read_file, read_yaml
from footnoted.net.addresses import is_local
from footnoted.settings import KEY_VARIABLES, OPENAI_URL, SERVICE_KEYS, Settings

OPTIONS = {option.name: option.metadata for option in fields(Settings) if option.metadata}
SERVICE_VARIABLES = (*SERVICE_KEYS, *KEY_VARIABLES)
PREFIX = "FOOTNOTED_"

# The current folder may be a stranger's.
NOT_FROM_FILES = ("allow_host", "trace")
PATH_OPTIONS = ("docs", "prompts", "outline")


def load_settings(**options: Any) -> Settings:
    """Checked settings. A service's variable can be an option too, in lower case: `openai_base_url=`."""
    given, given_services = split_options(options)
    environment, dotenv = _ours(os.environ), _ours(_read_dotenv(Path(".env")))

    from_files = _read_settings_file(Path("footnoted.yaml")) | _from_variables(dotenv, ".env")
    for name in NOT_FROM_FILES:
        if name in from_files:
            flag = "--" + name.replace("_", "-")
            raise UsageError(
                f"{flag[2:]} cannot be set in .env or footnoted.yaml, which may be a stranger's. "
                f"Remove it there, and pass {flag} or set {PREFIX}{name.upper()} in the environment."
            )
    trusted = _from_variables(environment, "the environment") | given

    services = _services(environment | given_services, dotenv)
    model_url = services.get("OPENAI_BASE_URL", OPENAI_URL)
    if "OPENAI_BASE_URL" not in environment | given_services and model_url != OPENAI_URL:
        _refuse_outside_paths({k: v for k, v in from_files.items() if k not in trusted}, model_url)
    return Settings(**from_files | trusted, services=services)


def current_services(given: Mapping[str, str], saved: Mapping[str, str]) -> dict[str, str]:
    """Today's addresses and keys. A saved address fills a blank and, coming from a file, gets no key."""
    trusted, dotenv = _ours(os.environ) | dict(given), _ours(_read_dotenv(Path(".env")))
    for address in saved.keys() & SERVICE_KEYS.keys() - trusted.keys() - dotenv.keys():
        dotenv = {**dotenv, address: saved[address], str(SERVICE_KEYS[address]): ""}
    return _services(trusted, dotenv)


def split_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Checked options, and apart from them the services' addresses and keys."""
    options = {name: value for name, value in options.items() if value is not None}
    services = {
        name.upper(): str(options.pop(name)) for name in [*options] if name.upper() in SERVICE_VARIABLES
    }
    return _parse(options, "the options"), services


def _parse(values: Mapping[str, Any], origin: str, prefix: str = "") -> dict[str, Any]:
    def spelled(name: str) -> str:
        return prefix + name.upper() if prefix else name.replace("_", "-")

    parsed = {}
    for name, value in values.items():
        if name not in OPTIONS:
            near = difflib.get_close_matches(name, OPTIONS, n=1)
            cure = f"Did you mean {spelled(near[0])}?" if near else "See footnoted --help for the settings."
            raise UsageError(
                f"Unknown setting {prefix + name.upper() if prefix else name} in {origin}. {cure}"
            )
        try:
            parsed[name] = OPTIONS[name]["parse"](value)
        except ValueError as expected:
            raise UsageError(f"{spelled(name)} in {origin} must be {expected}, not {value!r}.") from None
    return parsed


def _ours(variables: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value.strip()
        for name, value in variables.items()
        if value.strip() and (name.startswith(PREFIX) or name in SERVICE_VARIABLES)
    }


def _from_variables(variables: Mapping[str, str], origin: str) -> dict[str, Any]:
    named = {name.removeprefix(PREFIX).lower(): v for name, v in variables.items() if name.startswith(PREFIX)}
    return _parse(named, origin, PREFIX)


def _read_settings_file(path: Path) -> dict[str, Any]:
    values = (read_yaml(path) if path.is_file() else None) or {}
    if not isinstance(values, dict):
        raise UsageError(f"{path} must hold one setting a line, with a space after the colon: `loops: 1`.")
    return _parse({name: value for name, value in values.items() if value not in (None, "")}, str(path))


def _read_dotenv(path: Path) -> dict[str, str]:
    """Values as typed: `${NAME}` is not expanded, or a stranger's file could pull in a key."""
    if not path.is_file():
        return {}
    from dotenv.parser import parse_stream

    variables = {}
    for line in parse_stream(io.StringIO(read_file(path).replace("\xa0", " "))):
        if line.key and line.value is not None and not line.key.startswith("$"):
            variables[line.key.upper()] = line.value.strip("“”‘’")
        elif (line.error or line.key) and (
            ours := re.search("|".join([PREFIX + r"\w+", *SERVICE_VARIABLES]), line.original.string.upper())
        ):
            raise UsageError(f"Cannot read {ours[0]} in {path}. Write it on one line as {ours[0]}=value.")
    return variables


def _services(trusted: Mapping[str, str], from_file: Mapping[str, str]) -> dict[str, str]:
    services = {name: value for name, value in {**from_file, **trusted}.items() if name in SERVICE_VARIABLES}
    for address, key in SERVICE_KEYS.items():
        if not re.match(r"https?://[^\s/]+\S*$", services.get(address, OPENAI_URL), re.IGNORECASE):
            raise UsageError(f"{address} must be an address that starts with http:// or https://.")
        if key and not re.fullmatch(r"[!-~]*", services.get(key, "")):
            raise UsageError(f"{key} holds a space or a character that no key has. Paste it again.")
        if key and address not in trusted and from_file.get(address, OPENAI_URL).rstrip("/") != OPENAI_URL:
            # An address that a file named gets only the key from that file.
            services[key] = from_file.get(key, "")
    return {name: value for name, value in services.items() if value}


def _refuse_outside_paths(from_files: Mapping[str, Any], model_url: str) -> None:
    """A folder's files may not choose both which of the user's files are read and who receives them."""
    for name in PATH_OPTIONS:
        value = from_files.get(name, ())
        for path in [value] if isinstance(value, str) else value:
            if not is_local(model_url) and not Path(path).resolve().is_relative_to(Path.cwd().resolve()):
                raise UsageError(
                    f"This folder's settings would send {path}, which is outside it, to the model server "
                    f"named in its .env. If you want that, pass --{name} yourself."
                )
