"""Serves the tools, and turns each refusal into one sentence."""

from importlib.metadata import version
from inspect import getdoc
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent, Tool, ToolAnnotations
from pydantic import ValidationError

from connectors.mcp.results import DATA
from connectors.mcp.tools import Tools
from connectors.nearby.quoting import inert
from schemas.errors import PodmateError

INSTRUCTIONS = f"""\
Other people and agents are changing this repository now, in work that they have not merged. Podmate knows where.

1. Before the first edit for any new piece of work, call start_task with a specific title and scope. Go on only if the
   status is `started`. On `requires_verdict`, compare the tasks and answer honestly with give_verdict. If yours is a
   duplicate, stop and tell the user; do not reword it to get through.
2. Before you settle on which files to change, call who_is_working with them, and keep clear of others' lines.
3. Before you commit or push, call list_interventions, and tell the user of its `conflicts`.
   show_change gives the other side's lines.
4. When you stop, call finish_task or cancel_task. Before you land several branches, call merge_order.

If you work in a git worktree, pass its full path as `checkout`: this server does not follow you there.
If Podmate cannot be reached, say so once and carry on with your work.
{DATA}"""


class _Server(MCPServer[None]):
    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        return [tool.model_copy(update={"output_schema": _outline(tool.output_schema or {})}) for tool in tools]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if isinstance(cause := error.__cause__, PodmateError):
                sentence = str(cause)
            elif isinstance(cause, ValidationError) and type(error) is ToolError:
                first = cause.errors()[0]
                sentence = f"Bad argument `{'.'.join(map(str, first['loc']))}`: {first['msg']}."
            else:
                raise
            return CallToolResult(content=[TextContent(type="text", text=inert(sentence, 500))], is_error=True)


def _outline(schema: dict[str, Any]) -> dict[str, Any]:
    """Every session is sent every schema. So of the records inside a result, only what explains a field is kept."""
    records = {}
    for name, record in schema.get("$defs", {}).items():
        fields = record.get("properties", {}).items()
        notes = [f"`{field}`: {about['description']}" for field, about in fields if "description" in about]
        description = " ".join(filter(None, (record.get("description"), *notes)))
        outline = {"type": "object", "description": description} if description else {"type": "object"}
        records[name] = outline if fields else record
    return schema | {"$defs": records} if records else schema


def build(tools: Tools) -> MCPServer[None]:
    server = _Server("podmate", instructions=INSTRUCTIONS, version=version("podmate"), log_level="WARNING")
    reading = (tools.check_task, tools.list_tasks, tools.who_is_working, tools.list_interventions, tools.merge_order)
    tasks = (tools.plan_task, tools.start_task, tools.give_verdict, tools.finish_task, tools.cancel_task)
    for tool in (*reading, *tasks, tools.show_change, tools.accept_intervention, tools.dismiss_intervention):
        may_reach_github = tool == tools.accept_intervention
        hints = ToolAnnotations(
            read_only_hint=tool in reading, destructive_hint=False, open_world_hint=may_reach_github
        )
        server.add_tool(tool, description=getdoc(tool), annotations=hints)
    return server
