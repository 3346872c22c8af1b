"""Sets the demo up, on the running server if there is one and otherwise on a throw-away one, and clears it away."""

import secrets
import shlex
import tempfile
from contextlib import ExitStack
from pathlib import Path

from connectors.desktop.notifications import open_page
from podmate import settings
from podmate.laptop.page_link import browsable
from podmate.server.local import stack, stores
from podmate.server.local.ports import LOOPBACK
from podmate.server.local.stopping import until_stopped
from podmate.server.processes import is_alive
from podmate.terminal import say
from podmate.tools.demo.cast import Cast
from podmate.tools.demo.story import Story

BEAT_SECONDS = 3


def run_demo(then_exit: bool) -> int:
    code = 2
    with until_stopped(), ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="podmate-demo-"))).resolve()
        data = settings.data_folder()
        supervisor = None
        running = settings.running(data)
        if running is None or not is_alive(running.processes["up"]):
            data = folder / "data"
            supervisor, running = cleanup.enter_context(stack.local_stack(data, LOOPBACK, 0, None))
        cast = Cast(folder, data, f"demo-{secrets.token_hex(3)}")
        cast.found_repository()
        alice = cleanup.enter_context(cast.member("alice", "shipping-rates"))
        bob = cleanup.enter_context(cast.member("bob", "receipts"))
        say(f"Two scripted members of the pod {cast.pod}, each with a real clone and a real `podmate watch`.")
        page = browsable(bob.client.invite("bob"))
        say(f"Watch it on the Team memory page, as bob: {page}")
        say()
        Story(cast, alice, bob).tell(pause=BEAT_SECONDS if not then_exit and open_page(page) else 0)
        code = 0
        say("Every beat happened.", bold=True)
        if not then_exit:
            say("All of it keeps running until Ctrl-C. To go on as bob, in another terminal:")
            say()
            say("  export " + " ".join(f"{name}={shlex.quote(value)}" for name, value in cast.env.items()))
            say(f"  export PATH={shlex.quote(str(Path(settings.SELF[0]).parent))}:$PATH")
            say(f"  cd {shlex.quote(str(bob.root))} && podmate status")
            say()
            stores.print_addresses(data, running.servers)
            say(f"Page     {browsable(bob.client.invite('bob'))}")
            stack.keep_running(supervisor)
    return code
