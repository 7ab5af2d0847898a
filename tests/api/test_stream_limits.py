"""Streams on a service that has a key and tight limits."""

import json
from contextlib import suppress

import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from kinesia_client import Kinesia, UnavailableError
from tools.stack import Stack, wait_for


@pytest.fixture(scope="module")
def stack():
    limits = {"max_sockets": 1, "max_streams": 2, "max_message_bytes": 300_000, "workers": 1}
    with Stack(api_key="key", allow_origin="https://app.test", queues="infer", **limits) as own:
        yield own


@pytest.fixture
def client(stack):
    with Kinesia(stack.url, "key", retries=0) as client:
        yield client


@pytest.fixture
def stream(client):
    with client.streams.open() as stream:
        yield stream


@pytest.fixture
def dial(stack, client, stream):
    """Opens the socket as a browser does, once the last one has been let go."""
    path = f"/v1/streams/{stream.id}/socket"

    def attempt(ticket=True, **options):
        query = f"?ticket={client.ticket(path).ticket}" * ticket
        try:
            return connect(stack.url.replace("http", "ws") + path + query, proxy=None, **options)
        except InvalidStatus as refusal:
            return refusal.response.status_code

    return lambda **options: wait_for(
        lambda: (outcome := attempt(**options)) != 503 and outcome, "a free socket"
    )


def test_a_socket_needs_a_ticket_and_an_admitted_origin(stack, dial, photo):
    assert dial(ticket=False) == 401
    assert dial(origin="https://elsewhere.test") == 403
    for origin in ("https://app.test", stack.url):
        with dial(origin=origin) as socket:
            socket.send(photo)
            assert len(json.loads(socket.recv(60))["people"]) == 1


def test_sockets_streams_and_messages_are_capped(client, stream, dial):
    with client.streams.open(), pytest.raises(UnavailableError, match="KINESIA_MAX_STREAMS"):
        client.streams.open()
    with dial() as socket:
        with pytest.raises(UnavailableError, match="sockets"), stream.socket():
            pass
        with pytest.raises(ConnectionClosed, match="too big"):  # noqa: PT012
            socket.send(bytes(300_001))
            socket.recv(60)


def test_a_killed_worker_costs_at_most_a_frame(stack, stream, photo):
    def attempt():
        with suppress(UnavailableError):
            return stream.send(photo, 0.1)

    stream.send(photo, 0)
    for worker in stack.processes("kinesia_workers"):
        worker.kill()
    result = wait_for(attempt, "a new worker")
    assert (result.frame, result.people[0].track) == (1, 1)
