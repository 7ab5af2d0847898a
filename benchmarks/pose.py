"""Served pose against MediaPipe behind Flask: `python -m benchmarks.pose FLIC_FOLDER`."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import click
import cv2
import httpx
import numpy as np

from benchmarks import flic
from benchmarks.load import Run, interleave, run_load
from benchmarks.peers import MEDIAPIPE, serve_best_peer
from tools.stack import Stack

_LARGE_PHOTOS = 24


def enlarged(frames: Sequence[flic.Frame], width: int, height: int, noise: int) -> list[bytes]:
    """Frames at a camera's size. Its grain, of `noise` levels, makes files slow to decode."""
    grain = np.random.default_rng(0).integers(0, noise, (height, width, 1), np.uint8)
    grain = grain.repeat(3, axis=2)
    photos = []
    for frame in frames[:: len(frames) // _LARGE_PHOTOS]:
        pixels = cv2.imread(str(frame.path))
        assert pixels is not None
        pixels = cv2.add(cv2.resize(pixels, (width, height)), grain)
        photos.append(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes())
    return photos


def compare(
    title: str, urls: Mapping[str, str], load: Callable[[str], Run], figure: Callable[[Run], float]
) -> None:
    runs = interleave(urls, load)
    ours, peers = (statistics.median(map(figure, runs[name])) for name in ("Kinesia", "MediaPipe"))
    print(f"| {title} | {ours:.1f} | {peers:.1f} | {ours / peers:.2f}× |", flush=True)


def _rate(run: Run) -> float:
    return run.rate


def accuracy(url: str, frames: Sequence[flic.Frame]) -> str:
    with httpx.Client(trust_env=False) as http:
        replies = [http.post(url, content=frame.path.read_bytes()).json() for frame in frames]
    return "{:.1f}, {:.1f}".format(*flic.score(frames, [flic.arms_in(reply) for reply in replies]))


def report_memory(stack: Stack, url: str, bodies: Sequence[bytes], requests: int) -> None:
    for done in range(0, requests + 1, requests // 5):
        run = run_load(url, bodies, 16, seconds=3600, limit=requests // 5 if done else 1000)
        print(
            f"After {done} requests: {stack.resident_bytes() / 1e6:.0f} MB, {run.failures} failed"
        )


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seconds", default=4.0, help="The length of each run.")
@click.option("--memory", type=int, help="Instead, watch memory over this many requests.")
@click.option("--precision", default="auto", help="KINESIA_PRECISION.")
def main(folder: Path, seconds: float, memory: int | None, precision: str) -> None:
    frames = flic.read_frames(folder)
    small = [frame.path.read_bytes() for frame in frames]
    with Stack(precision=precision) as stack:
        url = f"{stack.url}/v1/pose?max_people=1"
        if memory:
            report_memory(stack, url, small, memory)
            return
        with serve_best_peer("mediapipe_pose", MEDIAPIPE, "/v1/pose", small) as peer:
            urls = {"Kinesia": url, "MediaPipe": peer}
            run_load(url, small, connections=16, seconds=2)
            print("| Measure | Kinesia | MediaPipe | Ratio |\n|---|---|---|---|")
            photos = {
                "FLIC": small,
                "1080p": enlarged(frames, 1920, 1080, noise=1),
                "1080p with grain": enlarged(frames, 1920, 1080, noise=14),
                "12 megapixels with grain": enlarged(frames, 4000, 3000, noise=14),
            }
            for name, bodies in photos.items():
                load = partial(run_load, bodies=bodies, connections=16, seconds=seconds)
                size = f"{statistics.mean(map(len, bodies)) / 1000:.0f} kB"
                compare(f"Requests a second, {name} ({size})", urls, load, _rate)
            load = partial(run_load, bodies=small, connections=16, seconds=seconds)
            for quality in ("lite", "fast"):
                everyone = urls | {"Kinesia": f"{stack.url}/v1/pose?quality={quality}"}
                load(everyone["Kinesia"])
                compare(f"Requests a second, FLIC, everyone by `{quality}`", everyone, load, _rate)
            load = partial(run_load, bodies=small, connections=1, seconds=seconds)
            compare("Median ms, one connection", urls, load, lambda run: run.median_ms)
            print(f"| Elbows, wrists | {accuracy(url, frames)} | {accuracy(peer, frames)} | |")


if __name__ == "__main__":
    main()
