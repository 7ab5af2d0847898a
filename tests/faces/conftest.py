import pytest
from matplotlib import cbook
from PIL import Image


@pytest.fixture(scope="session")
def admiral():
    """The US Navy's public-domain portrait of Grace Hopper, 512×600."""
    return Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)).convert("RGB")


@pytest.fixture(scope="session")
def other_astronaut(astronaut):
    """Another picture of the astronaut's face: smaller, tilted and darker."""
    return astronaut.rotate(12, Image.BICUBIC).resize((400, 400)).point(lambda value: value * 0.8)


@pytest.fixture
def identities(client):
    """The shared service's identities, erased afterwards."""
    yield client.identities
    for identity in list(client.identities.list()):
        client.identities.erase(identity)
