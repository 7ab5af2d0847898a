"""The app under gunicorn."""

import gc

from flask import Flask
from gunicorn.app.base import BaseApplication

from kinesia.api.app import create_app
from kinesia.logs import adopt
from kinesia.settings import Settings

# Threads beyond the caps, so that one is free to refuse a request, or to answer /health.
_SPARE_THREADS = 32


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        super().__init__()

    def load_config(self) -> None:
        settings = self._settings
        capped = settings.max_requests + settings.max_uploads + settings.max_sockets
        config = {
            "bind": settings.address,
            "workers": settings.api_processes,
            "worker_class": "gthread",
            "threads": capped + _SPARE_THREADS,
            "worker_connections": capped + 1000,
            "keepalive": 75,  # longer than clients and proxies keep an idle connection
            "graceful_timeout": 2,
            "certfile": settings.tls_cert and str(settings.tls_cert),
            "keyfile": settings.tls_key and str(settings.tls_key),
            "control_socket_disable": True,
            "loglevel": "warning",
            "on_starting": lambda arbiter: adopt(arbiter.log.error_log),
        }
        for name, value in config.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        app = create_app(self._settings)
        gc.freeze()
        return app
