"""`footnoted mcp`: serve an MCP client over stdio."""

import sys

from footnoted.cli.arguments import Call
from footnoted.cli.output import with_command_defaults
from footnoted.mcp import create_server
from footnoted.settings import Settings


def run(call: Call, settings: Settings) -> int:
    server = create_server(with_command_defaults(settings))
    if sys.stdin.isatty():
        print("Waiting for an MCP client on standard input. Ctrl-C stops.", file=sys.stderr)
    server.run("stdio")
    return 0
