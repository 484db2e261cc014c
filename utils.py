"""Import `call_llm` and `search_web` from here, or run this file to test your set-up."""

import sys

from footnoted.cli import main
from footnoted.jobs.selftest import call_llm, search_web

__all__ = ["call_llm", "search_web"]

if __name__ == "__main__":
    main(["check", *sys.argv[1:]])
