"""The MCP server."""

from footnoted.mcp.server import create_server

__all__ = ["create_server"]
