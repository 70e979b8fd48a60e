"""Prometheus metrics. Every label comes from a fixed set, never from a request."""

from collections import Counter
from collections.abc import Callable, Iterable

import prometheus_client as prometheus
from starlette.responses import Response

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)


class Metrics:
    def __init__(self, requests_in_hand: Callable[[], int]) -> None:
        self._registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self._requests = prometheus.Counter(
            "distress_requests", "Requests answered.", ["route", "code"], registry=registry
        )
        self._seconds = prometheus.Histogram(
            "distress_request_seconds", "Time to answer.", ["route"], registry=registry, buckets=_SECONDS
        )
        self._posts = prometheus.Counter(
            "distress_posts", "Posts that the API answered, by status.", ["status"], registry=registry
        )
        queued = prometheus.Gauge("distress_queue_requests", "Requests in the queue.", registry=registry)
        queued.set_function(requests_in_hand)

    def count_request(self, route: str, code: int, seconds: float) -> None:
        self._requests.labels(route, code).inc()
        self._seconds.labels(route).observe(seconds)

    def count_posts(self, statuses: Iterable[str]) -> None:
        for status, count in Counter(statuses).items():
            self._posts.labels(status).inc(count)

    def reply(self) -> Response:
        return Response(prometheus.generate_latest(self._registry), media_type=prometheus.CONTENT_TYPE_LATEST)
