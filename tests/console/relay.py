"""A network that can fail, between a browser and a port on loopback."""

import socket
import threading
from contextlib import contextmanager, suppress


class Relay:
    def __init__(self, port):
        self._target = ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._sockets, self._is_cut, self._flowing = [], False, threading.Event()

    def __enter__(self):
        self._flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        _shut(self._listener, *self._sockets)
        for each in (self._listener, *self._sockets):
            each.close()

    @contextmanager
    def cut(self):
        """Every connection is closed, and new ones are too."""
        self._is_cut = True
        _shut(*self._sockets)
        try:
            yield
        finally:
            self._is_cut = False

    @contextmanager
    def stall(self):
        """Connections stay open, but nothing passes."""
        self._flowing.clear()
        try:
            yield
        finally:
            self._flowing.set()

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = [self._listener.accept()[0], socket.create_connection(self._target)]
                self._sockets += ends
                if self._is_cut:
                    _shut(*ends)
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=self._pass_on, args=pair, daemon=True).start()

    def _pass_on(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self._flowing.wait()
                sink.sendall(data)
        _shut(source, sink)


def _shut(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
