"""What users run today: each module here is a Flask app, served from its own environment."""

import os
import subprocess
import venv
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.load import run_load
from kinesia.settings import Settings, usable_cores
from tools.stack import answers, free_port, wait_for

MEDIAPIPE = ("mediapipe==0.10.21",)


def peer_python(requirements: Sequence[str]) -> Path:
    """The interpreter of an environment that holds the requirements, made once in the cache."""
    folder = Settings.load().cache_dir / "peers" / requirements[0].partition("=")[0]
    python = folder / "bin" / "python"
    if not (folder / "bin" / "gunicorn").exists():
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run(
            [python, "-m", "pip", "install", *requirements, "flask", "gunicorn"], check=True
        )
    return python


@contextmanager
def serve_peer(module: str, requirements: Sequence[str], workers: int) -> Iterator[str]:
    """Yields the address of a peer, which must answer `GET /health`."""
    address = f"127.0.0.1:{free_port()}"
    options = (
        f"--bind {address} --workers {workers} --timeout 120 --graceful-timeout 1 {module}:app"
    )
    with subprocess.Popen(
        [peer_python(requirements), "-B", "-m", "gunicorn", *options.split()],
        cwd=Path(__file__).parent,
        env=os.environ | {"PYTHONPATH": ""},
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            wait_for(lambda: answers(f"http://{address}/health"), f"the peer {module}")
            yield f"http://{address}"
        finally:
            process.terminate()


@contextmanager
def serve_best_peer(
    module: str, requirements: Sequence[str], path: str, bodies: Sequence[bytes]
) -> Iterator[str]:
    """Yields the URL of the peer's route, at whichever count of workers serves the most."""
    cores = usable_cores()
    with ExitStack() as peers:
        rates = {}
        for workers in sorted({cores, cores + 1, 2 * cores}):
            url = peers.enter_context(serve_peer(module, requirements, workers)) + path
            run_load(url, bodies, connections=16, seconds=3)  # until every worker has loaded
            rates[url] = run_load(url, bodies, connections=16, seconds=3).rate
            print(f"The peer with {workers} workers: {rates[url]:.0f} requests a second")
        yield max(rates, key=lambda url: rates[url])
