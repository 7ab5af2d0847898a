import pytest

from kinesia_client import Kinesia


@pytest.fixture(scope="module")
def client(stack):
    """Each module has a `stack` of its own. This client shows every 503."""
    with Kinesia(stack.url, retries=0) as kinesia:
        yield kinesia
