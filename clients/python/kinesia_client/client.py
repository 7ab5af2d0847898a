"""The client."""

import os
import ssl
from typing import Self

from kinesia_client.alerts import AlertCalls
from kinesia_client.cameras import CameraCalls
from kinesia_client.datasets import DatasetCalls
from kinesia_client.evaluations import EvaluationCalls
from kinesia_client.events import EventCalls
from kinesia_client.faces import FaceCalls
from kinesia_client.games import GameCalls
from kinesia_client.gestures import GestureCalls
from kinesia_client.hands import HandCalls
from kinesia_client.identities import IdentityCalls
from kinesia_client.jobs import JobCalls
from kinesia_client.keys import KeyCalls
from kinesia_client.map import MapCalls
from kinesia_client.pose import PoseCalls
from kinesia_client.postures import PostureCalls
from kinesia_client.scenes import SceneCalls
from kinesia_client.streams import StreamCalls
from kinesia_client.trainings import ModelCalls, TrainingCalls
from kinesia_client.transport import Transport
from kinesia_client.types import Health, Ticket
from kinesia_client.videos import VideoCalls


class Kinesia(PoseCalls, PostureCalls, HandCalls, GestureCalls, FaceCalls, SceneCalls):
    """A connection to a Kinesia service. Threads may share one.

    Args:
        url: The service. By default it is KINESIA_URL, or else the local one.
        api_key: By default it is KINESIA_API_KEY. An empty one sends none.
        timeout: The seconds to wait for an answer.
        retries: How often a 503 is tried again. A write that may have been carried out never is.
        verify: For HTTPS: the context that trusts your own certificate, or False to check none.
        concurrency: The most calls in flight. Further threads wait for their turn. Raise it for a
            service with many workers or a GPU.
    """

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float = 150,
        retries: int = 3,
        verify: ssl.SSLContext | bool = True,
        concurrency: int = 16,
    ) -> None:
        url = url or os.environ.get("KINESIA_URL") or "http://127.0.0.1:8000"
        api_key = os.environ.get("KINESIA_API_KEY") if api_key is None else api_key
        transport = Transport(url, api_key, timeout, retries, verify, concurrency)
        super().__init__(transport)
        self.streams = StreamCalls(transport)
        self.videos = VideoCalls(transport)
        self.cameras = CameraCalls(transport)
        self.events = EventCalls(transport)
        self.map = MapCalls(transport)
        self.alerts = AlertCalls(transport)
        self.games = GameCalls(transport)
        self.datasets = DatasetCalls(transport)
        self.trainings = TrainingCalls(transport)
        self.identities = IdentityCalls(transport)
        self.evaluations = EvaluationCalls(transport)
        self.jobs = JobCalls(transport)
        self.models = ModelCalls(transport)
        self.keys = KeyCalls(transport)

    def health(self) -> Health:
        """Whether the service and its workers are up."""
        return self._transport.call(Health, "GET", "/health")

    def metrics(self) -> str:
        """In Prometheus's text format."""
        return self._transport.send("GET", "/metrics").decode()

    def ticket(self, path: str) -> Ticket:
        """A short-lived stand-in for the key, with which a browser can open one path.

        Args:
            path: Such as `/v1/map/events`.
        """
        return self._transport.call(Ticket, "POST", "/v1/tickets", json={"path": path})

    def close(self) -> None:
        """Close the connections. Leaving a `with` block does it too."""
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
