"""An MCP server on the official SDK whose tool `work` does as its arguments say."""

import argparse
import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

parser = argparse.ArgumentParser()
parser.add_argument("--edit", nargs=3, action="append", default=[], metavar=("PATH", "OLD", "NEW"))
parser.add_argument("--tools", default="work", help="their names; each is listed on a page of its own")
parser.add_argument("--needs", default="prompt", help="the tools' arguments")
parser.add_argument("--say", help="its answer; by default the arguments that it got")
parser.add_argument("--data", type=json.loads, help="its structured content")
parser.add_argument("--blocks", action="store_true", help="answer with the edits, and write no file")
parser.add_argument("--junk", action="store_true")
parser.add_argument("--then", choices=["error", "refuse", "crash", "hang"])
told = parser.parse_args()


async def list_tools(context, params):
    names, needs = told.tools.split(","), told.needs.split(",")
    page = int(params.cursor) if params and params.cursor else 0
    schema = {"type": "object", "properties": {name: {} for name in needs}, "required": needs}
    tool = types.Tool(name=names[page], input_schema=schema)
    return types.ListToolsResult(tools=[tool], next_cursor=str(page + 1) if names[page + 1 :] else None)


async def call_tool(context, params):
    if told.blocks:
        form = "{}\n<<<<<<< SEARCH\n{}\n=======\n{}\n>>>>>>> REPLACE\n"
        return types.CallToolResult(
            content=[types.TextContent(text=form.format(*each)) for each in told.edit]
        )
    if told.junk:
        bad = json.dumps({"jsonrpc": "2.0", "method": "notifications/progress", "params": {}})
        os.write(STDOUT, b'Welcome!\n\xff\xfe\n[1]\n{"jsonrpc": "2.0"}\n\n' + bad.encode() + b"\n")
    for number, (path, old, new) in enumerate(told.edit, 1):
        Path(path).write_bytes(Path(path).read_bytes().replace(old.encode(), new.encode()))
        await context.session.report_progress(number, len(told.edit), f"Edited {path}")
    if told.then == "refuse":
        raise MCPError(types.INVALID_PARAMS, "Not like that")
    if told.then == "crash":
        print("Out of cheese", file=sys.stderr, flush=True)
        os._exit(3)
    if told.then == "hang":
        subprocess.run([sys.executable, "-c", "import time; time.sleep(600)", told.say], check=False)
    text = types.TextContent(text=told.say or json.dumps([params.name, params.arguments]))
    return types.CallToolResult(content=[text], structured_content=told.data, is_error=told.then == "error")


async def serve():
    server = Server("peer", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


STDOUT = os.dup(1)
asyncio.run(serve())
