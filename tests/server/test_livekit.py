"""LiveKit's settings and packets, which need no server."""

import pytest
from msgspec.structs import replace

from connectors.livekit.packets import MAX_BYTES, card_packet
from connectors.livekit.settings import configured
from schemas.codec import decode, encode, parse
from schemas.domain.collisions import Intervention
from schemas.errors import PodmateError
from tests.support.given import Given, edit


@pytest.fixture
def settings(monkeypatch):
    def set_up(**given):
        for name, value in ({"URL": "ws://livekit:7880", "API_KEY": "key", "API_SECRET": "hush"} | given).items():
            monkeypatch.setenv(f"LIVEKIT_{name}", value)
        return configured()

    return set_up


def test_browsers_are_sent_to_the_public_address(settings):
    livekit = settings(PUBLIC_URL="https://rooms.example.com/livekit/")
    assert (livekit.url, livekit.public_url) == ("ws://livekit:7880", "wss://rooms.example.com/livekit")
    assert livekit.origins == ("wss://rooms.example.com", "https://rooms.example.com")
    assert "hush" not in repr(livekit)


def test_no_settings_are_fine_and_half_of_them_are_not(settings):
    assert settings(URL="", API_KEY="", API_SECRET="") is None
    with pytest.raises(PodmateError, match="set LIVEKIT_URL and LIVEKIT_API_KEY"):
        settings(URL="", API_KEY=" ")


@pytest.mark.parametrize("url", ["hush", "ftp://x", "ws://", "ws://x:99999", "ws://me:hush@x", "ws://x; script-src *"])
def test_a_wrong_address_is_refused_and_not_quoted(settings, url):
    with pytest.raises(PodmateError, match=r"^LIVEKIT_PUBLIC_URL is not a LiveKit address") as refused:
        settings(PUBLIC_URL=url)
    assert "hush" not in str(refused.value)


@pytest.mark.parametrize("character", ["x", "\x01", "\N{HANDSHAKE}"])
def test_the_largest_card_fits_a_packet_and_can_still_be_answered(character):
    pod = Given("alice", "bob")
    pod.reports("alice", edit(1, "hers")), pod.reports("bob", edit(1, "his"))
    (card,) = pod.cards
    assert card_packet(card) == encode(card)

    path, lines = character * 4096, tuple((line, line) for line in range(10**9, 10**9 + 1_000))
    texts = dict.fromkeys(("message", "why", "next_step", "voice"), character * 20_000)
    sides = tuple(replace(side, path=path, lines=lines) for side in card.sides)
    packet = card_packet(replace(card, path=path, sides=sides, symbols=(character * 255,) * 20, **texts))
    assert len(packet) <= MAX_BYTES and parse(packet)["shortened"]
    short = decode(packet, Intervention)
    assert (short.id, short.engineers, short.message[:100]) == (card.id, card.engineers, character * 100)
