import socket
from threading import Event
from types import SimpleNamespace

from connectors.gateway.client import Client
from podmate.laptop.card_display import Showing
from podmate.laptop.server_news import follow_server


class ThreeTries(Event):
    tries = 0

    def wait(self, _):
        self.tries += 1
        if self.tries == 3:
            self.set()


def test_a_server_that_is_away_is_noticed_once_with_nothing_to_send(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        client, stop, breaks = Client(f"http://127.0.0.1:{closed.getsockname()[1]}"), ThreeTries(), []
        link, links = SimpleNamespace(membership=SimpleNamespace(member="bob")), SimpleNamespace(home=tmp_path)
        joined = SimpleNamespace(folder=tmp_path, link=link, links=links, client=lambda: client)
        follow_server(joined, stop, Showing(as_json=True, notify=False), on_break=lambda: breaks.append(stop.tries))
    assert (breaks, stop.tries) == ([0], 3)
