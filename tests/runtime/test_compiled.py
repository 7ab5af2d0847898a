import shutil

import numpy as np
import pytest

from kinesia_workers.runtime.cache import NetworkCache
from kinesia_workers.runtime.cpu import CpuEngine
from kinesia_workers.runtime.networks.face import NEAR_FACE_DETECTOR

NOISE = np.random.default_rng(0).integers(256, size=(1, 128, 128, 3), dtype=np.uint8)


@pytest.fixture
def answer(tmp_path, network_cache):
    """What a new engine, with a cache of its own, makes of some noise."""
    cache = NetworkCache(tmp_path)
    cache.folder.mkdir()
    shutil.copy(network_cache.path(NEAR_FACE_DETECTOR), cache.folder)
    return lambda precision="auto": CpuEngine(cache, precision).network(NEAR_FACE_DETECTOR)(NOISE)[
        0
    ]


def kept(folder):
    return list(folder.glob(f"compiled/{NEAR_FACE_DETECTOR.name}-*"))


def test_a_network_is_compiled_once_for_each_precision(tmp_path, answer):
    first = answer()
    [file] = kept(tmp_path)
    written = file.stat().st_mtime_ns
    assert (answer() == first).all()
    assert file.stat().st_mtime_ns == written
    answer("f32")
    assert len(kept(tmp_path)) == 2


@pytest.mark.parametrize("damage", [lambda _: b"", lambda b: b[:9000] + bytes(9000) + b[18000:]])
def test_a_damaged_file_is_made_again(tmp_path, answer, damage):
    first = answer()
    [file] = kept(tmp_path)
    file.write_bytes(damage(file.read_bytes()))
    assert (answer() == first).all()


def test_a_cache_that_cannot_be_written_changes_no_answer(tmp_path, answer):
    first = answer()
    shutil.rmtree(tmp_path / "compiled")
    (tmp_path / "compiled").touch()
    assert (answer() == first).all()


def test_a_network_that_cannot_be_kept_still_answers(tmp_path, answer):
    (tmp_path / "compiled").touch()
    unkept = answer()
    (tmp_path / "compiled").unlink()
    assert (unkept == answer()).all()
