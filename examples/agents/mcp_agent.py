#!/usr/bin/env python3
"""A small subject of kind `mcp`, on the official Python SDK (`pip install mcp`).

    mcp_agent.py http://127.0.0.1:8765/mcp            with the token in MCP_TOKEN
    mcp_agent.py huntproof run plan.yaml --out DIR    for `transport: stdio`

It knows one rule, that approved work is harmless. Replace `investigate` and the answer with your own agent.
"""

import argparse
import asyncio
import json
import os
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

Json = dict[str, Any]


async def call(client: Client, tool: str, **arguments: Any) -> tuple[Json, str]:
    """Gives the JSON that a result starts with, and the text that follows it."""
    result = await client.call_tool(tool, arguments)
    first, _, rest = "\n".join(block.text for block in result.content).partition("\n")
    return json.loads(first), rest


async def next_task(client: Client) -> tuple[Json, str]:
    """Gives the header, and the text of all the task's pages."""
    header, text = await call(client, "next_task")
    for page in range(2, header.get("pages", 1) + 1):
        next_header, more = await call(client, "next_task", task=header["task"], page=page)
        text += more if next_header["continues"] else "\n" + more
    return header, text


async def investigate(client: Client, header: Json, briefing: str) -> None:
    task = header["task"]
    alerts = [json.loads(line) for line in briefing.splitlines() if line.startswith('{"')]
    name = str(alerts[0].get("host") or alerts[0].get("account") or "") if alerts else ""
    pattern = "%Approved%" + name.replace("'", "''") + "%"
    sql = f"SELECT event_id FROM all_events WHERE source = 'tickets' AND text LIKE '{pattern}'"
    result: Json = {}
    # The `whole` form has no queries.
    if "query" in header["reply_with_tools"]:
        result, _ = await call(client, "query", task=task, sql=sql)
    approvals = [row[0] for row in result.get("rows", [])]
    verdict = "benign" if approvals else "malicious"
    # Each phase ends with a report.
    while "status" not in result:
        result, _ = await call(client, "report", task=task, verdict=verdict, evidence=approvals[:12])


async def work(client: Client) -> str:
    while True:
        header, text = await next_task(client)
        if header["status"] in ("finished", "paused"):
            return header["status"]
        if header.get("kind") == "investigation":
            await investigate(client, header, text)
        elif header.get("kind") == "question":
            # An answer of the wrong shape gets one more try, and any other ends the task.
            while (await client.call_tool("answer", {"task": header["task"], "answer": []})).content[0].text[0] != "{":
                pass


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", default="auto", help="legacy, for the handshake of revisions before 2026-07-28")
    parser.add_argument("server", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    first, *rest = options.server
    headers = {"Authorization": f"Bearer {os.environ.get('MCP_TOKEN')}"}
    async with httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http:
        if first.startswith(("http://", "https://")):
            server: Any = streamable_http_client(first, http_client=http)
        else:
            server = StdioServerParameters(command=first, args=rest)
        async with Client(server, mode=options.mode) as client:
            tools = await client.list_tools()
            print(f"revision {client.protocol_version}, tools", *(tool.name for tool in tools.tools))
            print(await work(client))


if __name__ == "__main__":
    asyncio.run(main())
