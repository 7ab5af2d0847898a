"""What each preset finds and costs, through the service.

python -m benchmarks.people accuracy DATA
python -m benchmarks.people speed DATA
"""

import argparse
import statistics
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from benchmarks import coco, flic
from benchmarks.load import run_load
from kinesia.contracts.presets import PRESETS
from tools.stack import Stack


def ask(url: str, photo: Path) -> Any:
    return httpx.post(url, content=photo.read_bytes(), timeout=120).raise_for_status().json()


def accuracy(url: str, data: Path) -> str:
    send, frames = partial(ask, url), flic.read_frames(data / "flic")
    elbows, wrists = flic.score(frames, [flic.arms_in(send(frame.path)) for frame in frames])
    replies = {photo: send(photo) for photo in coco.photos_in(data / "coco")}
    precision = coco.average_precision(data / "coco", replies)
    low, high = coco.interval(data / "coco", replies)
    empty = sum(not reply["people"] for reply in replies.values())
    return (
        f"COCO AP {precision:.1f} ({low:.1f} to {high:.1f}), nobody in {empty} of {len(replies)}; "
        f"FLIC elbows {elbows:.1f}, wrists {wrists:.1f}"
    )


def speed(url: str, data: Path) -> str:
    """One connection, so one worker's core does all the work."""
    figures = []
    for name, photos in {
        "COCO's photos": coco.photos_in(data / "coco"),
        "groups": sorted((data / "coco/yolo/images/val2017").glob("*.jpg")),
    }.items():
        bodies = [photo.read_bytes() for photo in photos]
        run_load(url, bodies, 1, 120, len(bodies))  # until each size of network is loaded
        latencies = run_load(url, bodies, 1, 120, len(bodies)).latencies
        median, worst = 1000 * statistics.median(latencies), 1000 * max(latencies)
        figures.append(f"{len(latencies)} {name}: median {median:.0f} ms, worst {worst:.0f}")
    return "; ".join(figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {"accuracy": accuracy, "speed": speed}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path, help="the folder that holds flic/ and coco/")
    arguments = parser.parse_args()
    with Stack(workers=1) as stack:
        for quality in PRESETS:
            url = f"{stack.url}/v1/pose?quality={quality}&skeleton=coco17"
            print(f"{quality}: {measures[arguments.measure](url, arguments.data)}", flush=True)
        for queue in ("infer", "slow"):
            [worker] = stack.processes(f"kinesia_workers {queue}")
            print(f"The `{queue}` worker holds {worker.memory_info().rss >> 20} MiB")


if __name__ == "__main__":
    main()
