"""The settings, which every part may use. `loading` reads them, once, at the front door."""

from footnoted.settings.options import (
    DEFAULT_MODEL,
    DEFAULT_OUT,
    FORMATS,
    KEY_VARIABLES,
    NO_MODEL,
    OPENAI_URL,
    OPTIONS,
    SERVICE_KEYS,
    TABLE_FORMATS,
    Settings,
)

__all__ = [
    "DEFAULT_MODEL",
    "DEFAULT_OUT",
    "FORMATS",
    "KEY_VARIABLES",
    "NO_MODEL",
    "OPENAI_URL",
    "OPTIONS",
    "SERVICE_KEYS",
    "TABLE_FORMATS",
    "Settings",
]
