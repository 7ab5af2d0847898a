import tempfile
from pathlib import Path

import pytest

from tests.deployment.cluster import Cluster
from tests.figures import json_lines, upload


@pytest.fixture(scope="package")
def cluster(network_cache):
    with tempfile.TemporaryDirectory(prefix="kinesia-cluster-") as folder:
        Path(folder).chmod(0o711)  # PostgreSQL may run as another user.
        running = Cluster(Path(folder), network_cache.folder)
        try:
            running.up()
            yield running
        finally:
            running.down()


@pytest.fixture(scope="package")
def one(cluster):
    with cluster.client("api") as client:
        yield client


@pytest.fixture(scope="package")
def other(cluster):
    with cluster.client("api2") as client:
        yield client


@pytest.fixture(scope="package")
def training(one, tmp_path_factory):
    """Of the model `signals`, on the first server."""
    dataset = upload(one, tmp_path_factory.mktemp("data"), json_lines(["lying", "cheering"]))
    started = one.trainings.create(dataset, name="signals", options={"epochs": 10})
    started.wait()
    return started


@pytest.fixture
def eileen(one, photo):
    yield one.identities.create("Eileen Erasable", photo, consent=True, on_map=True)
    for identity in list(one.identities.list()):
        one.identities.erase(identity)
