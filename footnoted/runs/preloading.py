"""What only later steps need loads here, while a run's first reply is awaited."""

import time
from importlib import import_module

from footnoted.evidence.records import Hit
from footnoted.model.client import load_package
from footnoted.model.completion import Completion
from footnoted.net.connections import certificates
from footnoted.readers.reading import warm_up
from footnoted.runs.state import Texts
from footnoted.sources.adapter import Visit
from footnoted.system import threads
from footnoted.system.files import adapter

HEAD_START_SECONDS = 0.1  # For that request, which would otherwise have to share the interpreter.

# In the order of their first use.
RECORDED_SHAPES = (Completion, list[Hit], Visit, Texts)
LATER_MODULES = ("sentencex", "yaml", "markdown_it")


def preload() -> None:
    load_package()
    time.sleep(HEAD_START_SECONDS)
    threads.start(warm_up)
    for shape in RECORDED_SHAPES:
        adapter(shape)
    certificates()
    for module in LATER_MODULES:
        import_module(module)
