"""A run's first request goes out with little loaded. The rest loads here, while its reply is awaited."""

import time
from importlib import import_module

from footnoted import threads
from footnoted.net.connections import certificates
from footnoted.readers.reading import warm_up

HEAD_START_SECONDS = 0.1  # For that request, which would otherwise have to share the interpreter.

# In the order of their first use.
LATER_MODULES = (
    "sentencex",
    "footnoted.gathering.model_picker",
    "footnoted.appraisal.leads",
    "yaml",
    "footnoted.report.writing",
    "footnoted.appraisal.conflicts",
    "markdown_it",
    "footnoted.report.draft",
    "footnoted.checking.revision",
    "footnoted.checking.model_judge",
    "footnoted.checking.gaps",
    "footnoted.report.markdown",
    "footnoted.report.saving",
)


def preload() -> None:
    time.sleep(HEAD_START_SECONDS)
    threads.start(warm_up)
    certificates()
    for module in LATER_MODULES:
        import_module(module)
