"""A real livekit-server that stays on loopback, a gateway that knows of it, and a member's client in its rooms."""

import asyncio
import json
import secrets
import shutil
import signal
import socket
from collections import defaultdict
from threading import Thread

import httpx
import numpy
import pytest
from livekit import rtc

from podmate.settings import SELF
from tests.support.commands import Background, wait_for

needs_livekit = pytest.mark.skipif(not shutil.which("livekit-server"), reason="needs livekit-server on PATH")

LOUD = 1_000


def _free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def sharing_browser(playwright, tab_title):
    """Its picker chooses that tab. It announces no mDNS names, and can reach media on loopback."""
    on_path = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    flags = [
        f"--auto-select-tab-capture-source-by-title={tab_title}",
        "--disable-features=WebRtcHideLocalIpsWithMdns",
        "--allow-loopback-in-peer-connection",
        "--disable-gpu",
        "--disable-quic",
    ]
    # The channel is the whole browser, since Playwright's headless shell has no picker.
    return playwright.chromium.launch(executable_path=next(on_path, None), channel="chromium", args=flags)


class Deployment:
    """Beside a running `podmate up`: a second gateway with LiveKit's settings, and LiveKit itself if it is on PATH."""

    def __init__(self, server, folder):
        self.server, self.folder, self.livekit = server, folder, None
        self.port, self.secret = _free_port(), secrets.token_hex(20)
        self.env = server.env | {
            "LIVEKIT_URL": f"ws://127.0.0.1:{self.port}",
            "LIVEKIT_API_KEY": "test",
            "LIVEKIT_API_SECRET": self.secret,
            "LIVEKIT_PUBLIC_URL": "",
            "GEMINI_API_KEY": "",
        }
        # With no STUN server named, LiveKit hands its clients public ones. This one is ours, and never answers.
        self.stun = socket.socket(type=socket.SOCK_DGRAM)
        self.stun.bind(("127.0.0.1", 0))
        port = _free_port()
        self.url = f"http://127.0.0.1:{port}"
        # The first gateway's address stays in the invites.
        command = ("serve", "--public-url", server.url, "--port", str(port))
        self.gateway = Background(folder, *SELF, *command, env=self.env)
        wait_for(lambda: "ready" in self.gateway.err)
        if shutil.which("livekit-server"):
            self.start_livekit()

    def start_livekit(self):
        media = {
            "udp_port": _free_port(socket.SOCK_DGRAM),
            # It would listen on every interface.
            "tcp_port": 0,
            "node_ip": "127.0.0.1",
            "use_external_ip": False,
            "use_ice_lite": True,
            "enable_loopback_candidate": True,
            "ips": {"includes": ["127.0.0.1/32"]},
            "stun_servers": [f"127.0.0.1:{self.stun.getsockname()[1]}"],
        }
        config = {"port": self.port, "bind_addresses": ["127.0.0.1"], "rtc": media, "keys": {"test": self.secret}}
        (self.folder / "livekit.yaml").write_text(json.dumps(config | {"turn": {"enabled": False}}))
        self.livekit = Background(self.folder, "livekit-server", "--config", "livekit.yaml", cwd=self.folder)
        wait_for(self._listening)

    def _listening(self):
        assert self.livekit.process.poll() is None, self.livekit.err + self.livekit.out
        try:
            return httpx.get(f"http://127.0.0.1:{self.port}", trust_env=False).is_success
        except httpx.TransportError:
            return False

    def kill_livekit(self):
        self.livekit.stop(signal.SIGKILL)

    def api(self, team, name):
        client = team.api(name)
        client.base_url = self.url
        return client

    def invite(self, team, name):
        return team.invite(name).replace(self.server.url, self.url)

    def bridge(self, team, **env):
        team.running.append(bridge := Background(team.folder, *SELF, "room", team.pod, env=self.env | env))
        assert wait_for(lambda: bridge.err) and bridge.process.poll() is None and "Traceback" not in bridge.err
        return bridge

    def close(self):
        if self.livekit:
            self.kill_livekit()
        self.gateway.stop()
        self.stun.close()


class Guest:
    """One device in both rooms, which subscribes to all that it can. Its event loop has a thread of its own."""

    def __init__(self, api):
        self.api, self.tokens = api, api.post("/v1/room/token").json()
        self.packets, self.tracks, self.pitches = defaultdict(list), [], []
        self._loop, self._tasks, self.rooms = asyncio.new_event_loop(), [], {}
        Thread(target=self._loop.run_forever, daemon=True).start()
        self._run(self._join("token")), self._run(self._join("screen_token"))

    def _run(self, job):
        return asyncio.run_coroutine_threadsafe(job, self._loop).result(60)

    async def _join(self, which):
        room = self.rooms[which] = rtc.Room()
        room.on("data_received", lambda packet: self.packets[packet.topic].append(json.loads(packet.data)))
        room.on("track_subscribed", lambda track, *_: self._tasks.append(asyncio.create_task(self._hear(track))))
        await room.connect(self.tokens["url"], self.tokens[which])

    async def _hear(self, track):
        self.tracks.append(track)
        if track.kind == rtc.TrackKind.KIND_AUDIO:
            stream = rtc.AudioStream(track)
            try:
                async for event in stream:
                    # A frame is a hundredth of a second, so its spectrum goes in steps of 100 Hz.
                    if numpy.max(event.frame.data) > LOUD:
                        self.pitches.append(100 * int(abs(numpy.fft.rfft(event.frame.data)).argmax()))
            finally:
                await stream.aclose()

    @property
    def cards(self):
        return self.packets["podmate.card"]

    @property
    def sound_seconds(self):
        return len(self.pitches) / 100

    def subscribe_to_everything(self):
        async def ask():
            for room in self.rooms.values():
                for participant in room.remote_participants.values():
                    for publication in participant.track_publications.values():
                        publication.set_subscribed(True)

        self._run(ask())

    def share(self, picture):
        frame = rtc.VideoFrame(*picture.size, rtc.VideoBufferType.RGBA, picture.convert("RGBA").tobytes())

        async def play(source):
            while True:
                source.capture_frame(frame)
                await asyncio.sleep(0.3)

        async def publish():
            source = rtc.VideoSource(*picture.size, is_screencast=True)
            options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_SCREENSHARE, simulcast=False)
            track = rtc.LocalVideoTrack.create_video_track("screen", source)
            self._shared = await self.rooms["screen_token"].local_participant.publish_track(track, options)
            self._playing = asyncio.create_task(play(source))
            self._tasks.append(self._playing)

        self._run(publish())

    def hold_still(self):
        self._loop.call_soon_threadsafe(self._playing.cancel)

    def stop_sharing(self):
        self._run(self.rooms["screen_token"].local_participant.unpublish_track(self._shared.sid))

    def answer(self, body):
        """Returns the bridge's reply."""
        replies, data = self.packets["podmate.reply"], body if isinstance(body, bytes) else json.dumps(body)
        before = len(replies)
        self._run(self.rooms["token"].local_participant.publish_data(data, topic="podmate.answer"))
        return wait_for(lambda: replies[before:])[0]

    def leave(self):
        async def disconnect():
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            for room in self.rooms.values():
                await room.disconnect()

        self._run(disconnect())
