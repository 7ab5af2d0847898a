"""Uploading and correcting datasets of photos and of rows: `python -m benchmarks.datasets DATA`."""

import io
import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from zipfile import ZipFile

import click
import numpy as np

from kinesia_client import Kinesia
from tools.stack import Stack

_LABELS = 10
_REPEATS = 5


def photos(data: Path, count: int) -> bytes:
    """Real frames. Bytes after a JPEG's end make each a different file."""
    frames = [photo.read_bytes() for photo in sorted(data.glob("hagrid_frames/*/*.jpg"))]
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for at, frame in enumerate(islice(cycle(frames), count)):
            archive.writestr(f"class{at % _LABELS}/{at}.jpg", frame + at.to_bytes(4))
    return packed.getvalue()


def rows(data: Path, count: int) -> bytes:
    bodies = np.loadtxt(data / "posture/X_train.txt", delimiter=",").reshape(-1, 18, 2).tolist()
    lines = (
        json.dumps({"label": f"class{at % _LABELS}", "keypoints": body})
        for at, body in enumerate(islice(cycle(bodies), count))
    )
    return "\n".join(lines).encode()


def milliseconds(*calls: Callable[[], object]) -> float:
    """The median of some calls."""
    taken = []
    for call in calls:
        start = time.perf_counter()
        call()
        taken.append(time.perf_counter() - start)
    return 1000 * statistics.median(taken)


def measure(client: Kinesia, upload: bytes) -> dict[str, float]:
    calls = client.datasets
    times = {"Upload": milliseconds(partial(calls.create, upload, kind="postures"))}
    dataset = next(calls.list())
    items = [*calls.items(dataset)]
    some = items[:: len(items) // _REPEATS + 1]
    calls.preview(dataset, items[0])
    times |= {
        "List every item": milliseconds(lambda: [*calls.items(dataset)]),
        "List one label": milliseconds(lambda: [*calls.items(dataset, label="class3")]),
        "Preview one": milliseconds(*(partial(calls.preview, dataset, item) for item in some)),
        "Relabel one": milliseconds(*(partial(calls.relabel, dataset, i, "new") for i in some)),
        "Upload the same again": milliseconds(partial(calls.add, dataset, upload)),
        "Remove one": milliseconds(*(partial(calls.remove, dataset, item) for item in some)),
        "Merge two labels": milliseconds(partial(calls.rename_label, dataset, "class1", "class2")),
        "Remove a label": milliseconds(partial(calls.remove_label, dataset, "class3")),
    }
    return times | {"Delete the dataset": milliseconds(partial(calls.delete, dataset))}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    columns = {}
    # With no `slow` worker, the photos are not checked meanwhile.
    with Stack(queues="infer", workers=1) as stack, Kinesia(stack.url) as client:
        measure(client, rows(data, 100))
        for make in (photos, rows):
            for count in (1000, 10_000):
                upload = make(data, count)
                heading = f"{count:,} {make.__name__}, {len(upload) / 1e6:.1f} MB"
                columns[heading] = measure(client, upload)
    print(f"| Milliseconds | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for step in next(iter(columns.values())):
        print(f"| {step} | {' | '.join(f'{times[step]:,.0f}' for times in columns.values())} |")


if __name__ == "__main__":
    main()
