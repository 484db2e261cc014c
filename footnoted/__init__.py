"""Deep research in which every claim leads to the source's own words."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from footnoted.api import follow_up, research, resume, run_research_assistant
    from footnoted.config import load_settings
    from footnoted.errors import FootnotedError
    from footnoted.evidence.records import Hit, Report
    from footnoted.flow import create_deep_research_flow
    from footnoted.jobs.audit import audit
    from footnoted.jobs.batch.running import research_batch
    from footnoted.report.saving import load_report

__version__ = "0.1.0"
__all__ = [
    "FootnotedError",
    "Hit",
    "Report",
    "audit",
    "create_deep_research_flow",
    "follow_up",
    "load_report",
    "load_settings",
    "research",
    "research_batch",
    "resume",
    "run_research_assistant",
]

_HOMES = ("errors", "evidence.records", "config", "report.saving", "api", "jobs.audit", "jobs.batch.running")


def __getattr__(name: str) -> Any:
    """Names load when first used, so that `footnoted --help` is instant."""
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"footnoted.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'footnoted' has no attribute {name!r}")
