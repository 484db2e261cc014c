"""What only later steps need loads here, while a run's first reply is awaited."""

import time
from importlib import import_module

from footnoted import threads
from footnoted.net.connections import certificates
from footnoted.readers.reading import warm_up

HEAD_START_SECONDS = 0.1  # For that request, which would otherwise have to share the interpreter.

LATER_MODULES = ("sentencex", "yaml", "markdown_it")  # In the order of their first use.


def preload() -> None:
    time.sleep(HEAD_START_SECONDS)
    threads.start(warm_up)
    certificates()
    for module in LATER_MODULES:
        import_module(module)
