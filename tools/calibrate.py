"""Measure the ranges that let a network run in 8 bits: `tools/calibrate.py NETWORK PHOTOS`."""

import json
from pathlib import Path

import click
import numpy as np

from kinesia.settings import Settings
from kinesia_client.images import photos_in
from kinesia_workers.faces.embedding import aligned_region
from kinesia_workers.perception.faces.search import find_faces
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.runtime import int8
from kinesia_workers.runtime.cache import NetworkCache
from kinesia_workers.runtime.cpu import CpuEngine
from kinesia_workers.runtime.intel import openvino as ov
from kinesia_workers.runtime.networks.face import FACE_EMBEDDER
from kinesia_workers.runtime.specs import all_specs

_PHOTOS = 64


@click.command()
@click.argument("network", type=click.Choice([spec.name for spec in all_specs()]))
@click.argument("photos", type=click.Path(exists=True, file_okay=False, path_type=Path))
def calibrate(network: str, photos: Path) -> None:
    settings = Settings.load()
    [spec] = (spec for spec in all_specs() if spec.name == network)
    engine = CpuEngine(NetworkCache(settings.cache_dir))
    model = engine.read(spec)
    nodes = int8.convolutions(model)
    inputs = [ov.opset13.result(int8.input_of(node)) for node in nodes.values()]
    probe = ov.compile_model(
        ov.Model(inputs, model.get_parameters()), "CPU", {"INFERENCE_PRECISION_HINT": "f32"}
    )
    extremes = []
    paths = photos_in(photos)
    for path in paths[:: max(1, len(paths) // _PHOTOS)]:
        picture = Picture.decode(path.read_bytes(), settings.max_image_pixels)
        regions = [picture.whole]
        if spec is FACE_EMBEDDER:
            regions = [aligned_region(face) for face in find_faces(engine, [picture], [1])[0]]
        for region in regions:
            tensors = probe(picture.crop(region, spec.side)[None])
            extremes.append([(tensors[at].min(), tensors[at].max()) for at in range(len(nodes))])
    # The mean of the photos' extremes clips rare outliers, and leaves finer steps for the rest.
    ranges = np.mean(extremes, axis=0, dtype=float)
    if spec is FACE_EMBEDDER:  # Clipping would move some faces' embeddings far, so nothing is cut.
        lows, highs = np.array(extremes, float).T
        ranges = np.column_stack([lows.min(axis=1), highs.max(axis=1)])
    by_checksum = dict(zip(nodes, ranges.round(3).tolist(), strict=True))
    int8.ranges_path(spec).write_text(json.dumps(by_checksum) + "\n")


if __name__ == "__main__":
    calibrate()
