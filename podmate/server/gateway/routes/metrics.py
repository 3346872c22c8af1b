"""Prometheus metrics for the whole deployment. No label names a pod or a member."""

import asyncio
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from pymongo.errors import PyMongoError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from podmate.server.gateway.operations import TEXT, Routes
from podmate.server.gateway.requests import backend_of, token_of
from podmate.server.health import SOURCES, Health, read_health
from schemas import environment
from streams.kafka.client import KafkaUnavailable

FRESH_SECONDS = 1
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

routes = Routes()


class Metrics(Collector):
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        self.health: Health | None = None
        self.read_at = 0.0
        self.reading = asyncio.Lock()
        self.requests = Counter("podmate_http_requests", "Requests answered.", ["route", "status"], registry=registry)
        self.request_seconds = Histogram(
            "podmate_http_latency_seconds", "Until an answer starts.", ["route"], registry=registry, buckets=_BUCKETS
        )
        self.card_seconds = Histogram(
            "podmate_intervention_latency_seconds",
            "From a signal to its intervention.",
            registry=registry,
            buckets=_BUCKETS,
        )
        registry.register(self)

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("podmate_stores_up", "Whether Kafka and MongoDB answered.", float(bool(self.health)))
        if health := self.health:
            running = {name: health.running[name] for name in (*SOURCES, *health.running)}
            yield _by(GaugeMetricFamily("podmate_processes", "Running now.", labels=["service"]), running)
            yield _by(GaugeMetricFamily("podmate_lag_messages", "Still to be read.", labels=["stage"]), health.lag)
            yield _by(
                CounterMetricFamily("podmate_model_calls", "Frames or texts.", labels=["model"]), health.model_calls
            )
            yield _by(CounterMetricFamily("podmate_messages", "Ever written.", labels=["topic"]), health.written)
            yield CounterMetricFamily("podmate_rejections", "Messages that could not be used.", health.rejections)


def _by(family: GaugeMetricFamily | CounterMetricFamily, values: dict[str, int]) -> Metric:
    for label, value in sorted(values.items()):
        family.add_metric([label], value)
    return family


class Measured:
    """Counts each request under its route's pattern, since a path is whatever a client sent."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app = app
        self.metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")
                self.metrics.requests.labels(route, message["status"]).inc()
                self.metrics.request_seconds.labels(route).observe(time.perf_counter() - started)
            await send(message)

        await self.app(scope, receive, counted)


@routes("GET /metrics", "Prometheus metrics; needs PODMATE_METRICS_TOKEN if that is set", TEXT, public=True)
async def scrape(request: Request) -> Response:
    wanted = environment.METRICS_TOKEN.read(os.environ)
    metrics = request.app.state.metrics
    if wanted and not secrets.compare_digest(token_of(request).encode(), wanted.encode()):
        raise HTTPException(
            401, "The metrics need PODMATE_METRICS_TOKEN as a bearer token.", {"WWW-Authenticate": "Bearer"}
        )
    async with metrics.reading:
        if time.monotonic() - metrics.read_at > FRESH_SECONDS:
            metrics.health = None
            with suppress(KafkaUnavailable, PyMongoError):
                metrics.health = await read_health(backend_of(request))
            metrics.read_at = time.monotonic()
    return Response(generate_latest(metrics.registry), media_type="text/plain; version=0.0.4")
