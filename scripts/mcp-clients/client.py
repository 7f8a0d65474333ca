"""Calls `git meta mcp` through the official Python SDK, and prints what came back.

Usage: client.py legacy|auto CALLS, where CALLS is a JSON list of {name, arguments}.
The SDK raises if a result does not fit its tool's output schema.
"""

import asyncio
import json
import os
import sys
from typing import Any

from mcp import Client, StdioServerParameters


async def converse(mode: str, calls: list[dict[str, Any]]) -> dict[str, Any]:
    server = StdioServerParameters(command="git", args=["meta", "mcp"], env=dict(os.environ))
    async with Client(server, mode=mode, read_timeout_seconds=120) as client:
        listed = await client.list_tools()
        results = [await client.call_tool(call["name"], call["arguments"]) for call in calls]
        return {
            "protocol": client.protocol_version,
            "tools": [tool.model_dump(mode="json", by_alias=True) for tool in listed.tools],
            "results": [result.model_dump(mode="json", by_alias=True) for result in results],
        }


if __name__ == "__main__":
    json.dump(asyncio.run(converse(sys.argv[1], json.loads(sys.argv[2]))), sys.stdout)
