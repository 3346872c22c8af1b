"""The `podmate` command. Each subcommand is imported only when it is run, so laptop commands start fast."""

import os
import sys
from importlib import import_module
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import click

from connectors.files.full_disk import cannot_write, is_full, temporary_folder
from podmate.terminal import warn
from schemas.errors import PodmateError


class _Listed(NamedTuple):
    module: str
    summary: str


_SECTIONS = {
    "Every day": {
        "check": _Listed("member.check", "Find what my work conflicts with now."),
        "order": _Listed("member.check", "Say in which order to land my branches."),
        "watch": _Listed("member.watch", "Follow my work as it changes, and show my cards."),
        "status": _Listed("member.pod", "Who is working where, and what collides."),
        "diff": _Listed("member.diff", "Show the other side's change, where it meets mine."),
        "accept": _Listed("member.memory", "Say that a card was useful, and who goes first."),
        "dismiss": _Listed("member.memory", "Say that a card was not useful."),
        "page": _Listed("member.devices", "Open the Team memory page, signed in."),
        "task": _Listed("member.task", "Check, plan, start and finish tasks."),
    },
    "Setting up": {
        "init": _Listed("member.init", "Set this repository and my coding agents up, in one step."),
        "join": _Listed("member.pod", "Link this repository to a pod."),
        "hook": _Listed("member.coding_agents", "Warn a coding agent as it edits, or me as I push."),
        "mcp": _Listed("member.coding_agents", "Answer a coding agent over MCP."),
        "lsp": _Listed("member.lsp", "Mark other people's lines in my editor."),
        "add-device": _Listed("member.devices", "Invite another machine of mine."),
        "uninvite": _Listed("member.devices", "Cancel an invite that I made."),
        "trust": _Listed("member.devices", "Follow my server to TLS, or to a new certificate."),
        "doctor": _Listed("tools.doctor", "Find what is missing or broken, and say how to fix it."),
        "leave": _Listed("member.pod", "Withdraw this repository's work, and unlink it."),
    },
    "Sharing more or less": {
        "mute": _Listed("member.mute", "Stop telling me of a worktree, branch, path or teammate."),
        "unmute": _Listed("member.mute", "Undo a mute."),
        "share": _Listed("member.diff", "Show my side of a card to the others on it."),
        "pause": _Listed("member.pause", "Withdraw my work and my screen."),
        "resume": _Listed("member.pause", "Share again."),
        "ignore": _Listed("member.sharing", "Never send these paths."),
        "target": _Listed("member.sharing", "Show or choose the long-lived branch that my work is for."),
        "screen": _Listed("member.screen", "Share this machine's screen."),
    },
    "The pod's cards and memory": {
        "tail": _Listed("member.pod", "Print the pod's cards as they come."),
        "report": _Listed("member.report", "How the cards ended, and what was missed."),
        "lessons": _Listed("member.memory", "What the pod has learned."),
        "forget": _Listed("member.memory", "Forget a lesson."),
        "graph": _Listed("member.memory", "Show the pod's graph, or ask it a question."),
        "pulls": _Listed("member.pulls", "List the sync pull requests, and why any failed."),
    },
    "On the server": {
        "demo": _Listed("tools.demo", "Watch two checkouts collide, through the real pipeline."),
        "up": _Listed("operator.serve", "Run Kafka, MongoDB, the workers and the gateway."),
        "invite": _Listed("operator.pods", "Invite a member to a pod."),
        "devices": _Listed("operator.pods", "List the devices that have joined a pod."),
        "revoke": _Listed("operator.pods", "Cut off a member, or one of their devices."),
        "settings": _Listed("operator.pods", "Show or change a pod's settings."),
        "integrations": _Listed("operator.integrations", "Connect a pod to Slack, a webhook or GitHub."),
        "export": _Listed("operator.log", "Print a pod's recording."),
        "replay": _Listed("operator.log", "Play a recording into a new pod."),
        "rebuild": _Listed("operator.log", "Rebuild MongoDB from the log."),
        "erase": _Listed("operator.erase", "Remove a pod or a member from everything stored."),
        "room": _Listed("operator.room", "Bridge a pod's LiveKit room: frames in, cards and speech out."),
        "worker": _Listed("operator.serve", "Run stages of a deployment."),
        "serve": _Listed("operator.serve", "Run the gateway of a deployment."),
    },
    "Measuring and inspecting": {
        "backtest": _Listed("tools.backtest", "Score Podmate on a repository's own history."),
        "eval": _Listed("tools.evaluate", "Score a matcher or the screen reader on a labelled set."),
        "schema": _Listed("tools.schema", "Print a record's JSON Schema."),
    },
}
_COMMANDS = {name: listed for section in _SECTIONS.values() for name, listed in section.items()}


class _Lazy(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        if cmd_name in _SECTIONS["On the server"]:
            # Never for a member's command: the `.env` in a checkout is that project's.
            import_module("podmate.server.dotenv").load(Path(".env"))
        module = import_module(f"podmate.cli.{_COMMANDS[cmd_name].module}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name, listed.summary) for name, listed in section.items()])


@click.group(cls=_Lazy, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="podmate")
def podmate() -> None:
    """Tells people and coding agents that their unmerged work is about to conflict."""


def main() -> None:
    """Exits with 0 if all is well, 1 for a finding and 2 for an error."""
    try:
        code = podmate.main(prog_name="podmate", standalone_mode=False)
    except click.ClickException as error:
        error.show(usage := StringIO())
        _warn_lines(usage.getvalue())
        code = 2
    except click.Abort:
        code = 130
    except PodmateError as error:
        warn(str(error))
        code = 2
    except ModuleNotFoundError as error:
        warn(f"This command needs the `server` extra ({error.name} is missing): install Podmate as 'podmate[server]'.")
        code = 2
    except OSError as error:
        warn(_in_words(error))
        code = 2
    except Exception:
        # A bug. Python's own exit code for it, 1, would read as a finding.
        _warn_lines(import_module("traceback").format_exc())
        code = 2
    sys.exit(code)


def _in_words(error: OSError) -> str:
    if error.filename:
        return f"Cannot use {os.fsdecode(error.filename)}: {error.strerror}."
    if is_full(error):
        return cannot_write(f"{temporary_folder()} or to this command's output", error)
    return f"{error}."


def _warn_lines(text: str) -> None:
    for line in text.removesuffix("\n").split("\n"):
        warn(line)
