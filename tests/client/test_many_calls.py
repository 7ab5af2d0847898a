"""Many calls at once: from `imap`, and from a program's own threads."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from kinesia_client import InvalidRequestError, Kinesia, UnreachableError, imap
from tests.images import encode
from tools.stack import free_port


def blank(width):
    return encode(Image.new("RGB", (width, 16)))


def test_128_threads_each_get_their_own_answers_with_no_refusal(stack):
    widths = range(16, 516)
    with Kinesia(stack.url, retries=0) as client, ThreadPoolExecutor(128) as pool:
        results = pool.map(lambda width: client.pose(blank(width), quality="lite"), widths)
        assert [result.image.width for result in results] == list(widths)


@given(st.lists(st.sampled_from([0, 0.001, 0.003]), max_size=30), st.integers(1, 6))
def test_results_keep_their_order_and_the_concurrency_is_bounded(delays, concurrency):
    places = threading.Semaphore(concurrency)

    def call(at):
        assert places.acquire(blocking=False)
        time.sleep(delays[at])
        places.release()
        return at

    numbers = range(len(delays))
    assert list(imap(call, numbers, concurrency=concurrency)) == list(numbers)


def test_the_calls_do_run_at_once():
    together = threading.Barrier(4, timeout=30)
    assert sorted(imap(lambda _: together.wait(), range(4), concurrency=4)) == [0, 1, 2, 3]


def test_an_endless_source_is_read_only_a_little_ahead():
    source = itertools.count()
    assert list(itertools.islice(imap(str, source, concurrency=3), 5)) == list("01234")
    assert next(source) <= 5 + 2 * 3


def test_a_bad_photo_raises_in_its_place_or_is_returned(client, tmp_path):
    photos = [blank(20), b"no image", tmp_path / "absent.jpg", blank(30)]
    results = imap(client.pose, photos)
    assert next(results).image.width == 20
    with pytest.raises(InvalidRequestError):
        next(results)
    _, bad, absent, last = imap(client.pose, photos, return_errors=True, quality="lite")
    assert (type(bad), type(absent)) == (InvalidRequestError, FileNotFoundError)
    assert (last.image.width, last.pipeline) == (30, "lite")


def test_a_service_that_is_down_is_no_fault_of_one_photo():
    with pytest.raises(UnreachableError):
        list(imap(Kinesia(f"127.0.0.1:{free_port()}").pose, [blank(20)], return_errors=True))


def test_a_progress_bar_knows_the_total(capsys):
    list(imap(str, range(7)))
    assert capsys.readouterr().err == ""
    list(imap(str, range(7), progress=True))
    assert "/7" in capsys.readouterr().err
