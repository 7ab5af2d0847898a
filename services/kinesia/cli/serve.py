"""`kinesia serve`, and its parts for several machines."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from kinesia.cli.networks import pull_networks

Function = TypeVar("Function", bound=Callable[..., Any])


def _options(**helps: str) -> Callable[[Function], Function]:
    """Options for settings. `Settings` checks their values, and reads their variables."""

    def decorate(function: Function) -> Function:
        for name, text in reversed(helps.items()):
            flag = f"--{name.replace('_', '-')}"
            about = f"{text}  [KINESIA_{name.upper()}]"
            click.option(flag, help=about, multiple=name == "allow_origin")(function)
        return function

    return decorate


_state_options = _options(
    data_dir="The folder for datasets, models and records.",
    redis_url="The Redis to use. It must not save to disk.",
)
_api_options = _options(
    host="The address to listen on (127.0.0.1). Any other than loopback needs a key.",
    port="The port to listen on (8000).",
    allow_origin="Admit a web app, such as https://app.example. May repeat.",
    tls_cert="Serve HTTPS with this certificate.",
    tls_key="The certificate's private key.",
)
_worker_options = _options(
    workers="Inference workers (one for each core).", device="Where the networks run: cpu."
)


@click.command()
@_api_options
@_state_options
@_worker_options
def serve(**options: object) -> None:
    """Run the API, the workers and Redis together. Ctrl-C stops them all."""
    from kinesia.launch import run_everything
    from kinesia.settings import Settings

    settings = Settings.load(**options)
    run_everything(settings, prepare=lambda: pull_networks(settings.cache_dir, everything=False))


@click.command()
@_api_options
@_state_options
def api(**options: object) -> None:
    """Run the API alone."""
    from kinesia.launch import run_api
    from kinesia.settings import Settings

    run_api(Settings.load(**options))


@click.command()
@_options(queues="The queues to serve (infer,slow,jobs).")
@_worker_options
@_state_options
def worker(**options: object) -> None:
    """Run workers alone."""
    from kinesia.launch import run_workers
    from kinesia.settings import Settings

    settings = Settings.load(**options)
    run_workers(settings, prepare=lambda: pull_networks(settings.cache_dir, everything=False))
