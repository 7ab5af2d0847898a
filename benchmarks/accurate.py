"""What `quality=accurate` finds and costs, through the service.

python -m benchmarks.accurate accuracy DATA
python -m benchmarks.accurate speed DATA
"""

import argparse
import io
import statistics
from pathlib import Path
from typing import Any

import httpx
from PIL import Image, ImageOps

from benchmarks import coco, flic
from benchmarks.load import run_load
from tools.stack import Stack

ACCURATE = "/v1/pose?quality=accurate&skeleton=coco17"


def accuracy(stack: Stack, data: Path) -> None:
    def ask(photo: Path) -> Any:
        reply = httpx.post(stack.url + ACCURATE, content=photo.read_bytes(), timeout=120)
        return reply.raise_for_status().json()

    frames = flic.read_frames(data / "flic")
    elbows, wrists = flic.score(frames, [flic.arms_in(ask(frame.path)) for frame in frames])
    print(f"FLIC, {len(frames)} frames: elbows {elbows:.1f}, wrists {wrists:.1f}")
    replies = {photo: ask(photo) for photo in coco.photos_in(data / "coco")}
    print(f"COCO, {len(replies)} photos: AP {coco.average_precision(data / 'coco', replies):.1f}")


def speed(stack: Stack, data: Path) -> None:
    """One connection, so one worker's core does all the work."""
    groups = {
        "COCO's photos": coco.photos_in(data / "coco")[:40],
        "photos of groups": sorted((data / "coco/yolo/images/val2017").glob("*.jpg")),
    }
    first = run_load(stack.url + ACCURATE, [_at_640(groups["COCO's photos"][0])], 1, 120, limit=1)
    print(f"The first request, which loads the networks: {first.median_ms:.0f} ms")
    for name, photos in groups.items():
        run = run_load(stack.url + ACCURATE, list(map(_at_640, photos)), 1, 120, len(photos))
        median, worst = statistics.median(run.latencies), max(run.latencies)
        print(
            f"{len(run.latencies)} {name}: median {1000 * median:.0f} ms, worst {1000 * worst:.0f}"
        )
    [worker] = stack.processes("kinesia_workers slow")
    print(f"The worker holds {worker.memory_info().rss >> 20} MiB")


def _at_640(photo: Path) -> bytes:
    file = io.BytesIO()
    ImageOps.pad(Image.open(photo).convert("RGB"), (640, 480)).save(file, "JPEG", quality=90)
    return file.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {"accuracy": accuracy, "speed": speed}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path, help="the folder that holds flic/ and coco/")
    arguments = parser.parse_args()
    with Stack(queues="slow", workers=1) as stack:
        measures[arguments.measure](stack, arguments.data)


if __name__ == "__main__":
    main()
