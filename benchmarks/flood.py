"""An open-loop HTTP load: requests leave on time, whether or not the earlier ones are answered."""

import selectors
import socket
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

_MOST_CONNECTIONS = 1000


class Flood(NamedTuple):
    seconds: float
    # By status, each from when its request was due.
    latencies: dict[int, list[float]]

    def rate(self, *statuses: int) -> float:
        return sum(len(self.latencies[status]) for status in statuses) / self.seconds


def flood(port: int, requests: Sequence[bytes], rate: float, seconds: float) -> Flood:
    """Send whole HTTP requests in turn. It shares the cores with the server, so it does little."""
    idle: list[socket.socket] = []
    busy: dict[socket.socket, tuple[float, bytes]] = {}
    latencies: dict[int, list[float]] = defaultdict(list)
    selector, start = selectors.DefaultSelector(), time.perf_counter()
    sent, total = 0, round(rate * seconds)
    while sent < total or busy:
        while sent < total and (due := start + sent / rate) < time.perf_counter():
            if not idle:
                if len(busy) >= _MOST_CONNECTIONS:
                    break
                idle.append(socket.create_connection(("127.0.0.1", port)))
                selector.register(idle[-1], selectors.EVENT_READ, idle[-1])
            connection = idle.pop()
            connection.sendall(requests[sent % len(requests)])
            busy[connection], sent = (due, b""), sent + 1
        for key, _ in selector.select(0.001):
            if not (received := key.data.recv(1 << 16)):
                raise ConnectionError("The service closed a connection.")
            due, reply = busy.pop(key.data)
            if _is_whole(reply := reply + received):
                latencies[int(reply[9:12])].append(time.perf_counter() - due)
                idle.append(key.data)
            else:
                busy[key.data] = due, reply
    elapsed = time.perf_counter() - start
    for connection in idle:
        connection.close()
    selector.close()
    return Flood(elapsed, latencies)


def _is_whole(reply: bytes) -> bool:
    head, end, body = reply.partition(b"\r\n\r\n")
    return bool(end) and len(body) >= int(head.partition(b"Content-Length: ")[2].split()[0])
