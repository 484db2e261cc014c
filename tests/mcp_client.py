"""A client of the MCP server, in this process: over stdio, each server takes seconds to start."""

from mcp import Client

import footnoted
from footnoted.mcp import create_server


def connected(**options):
    return Client(create_server(footnoted.load_settings(**options)))
