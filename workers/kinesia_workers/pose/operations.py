"""What the workers do for `/v1/pose` before they take a request. `scenes` answers it."""

from kinesia_workers.perception.bodies.outputs import BODY_LANDMARKER
from kinesia_workers.runtime.handlers import on_start
from kinesia_workers.runtime.worker import Worker


@on_start("infer")
def load_networks(worker: Worker) -> None:
    """A detector for each shape of picture is loaded when the first of that shape comes."""
    worker.engine.network(BODY_LANDMARKER.network)
