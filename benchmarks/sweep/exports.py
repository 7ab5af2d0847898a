"""The sweep's calls that hand results on: many photos at once, parts of videos, and exports."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from time import sleep
from typing import Any

import httpx

from benchmarks.sweep.inputs import Inputs
from benchmarks.sweep.timing import Stopwatch
from kinesia_client import Kinesia, imap
from kinesia_client.exports import EXPORTERS, AnnotationFormat


def _new_folder(make: Inputs) -> Path:
    return Path(tempfile.mkdtemp(dir=make.folder))


def _plain_http(time: Stopwatch) -> httpx.Client:
    return httpx.Client(base_url=time.url, timeout=60, trust_env=False, verify=False)


def albums(time: Stopwatch, make: Inputs) -> None:
    album = make.album(20)
    photos = sorted(album.iterdir())

    def post(photo: Path) -> None:
        http.post("/v1/pose", content=photo.read_bytes()).raise_for_status()

    def post_all() -> None:
        with ThreadPoolExecutor(12) as pool:
            list(pool.map(post, photos))

    def pose_all() -> object:
        return list(imap(client.pose, photos, progress=False))

    def export(format: AnnotationFormat) -> Path:
        with client.exporter(format, _new_folder(make)) as exporter:
            results = imap(client.pose, photos, progress=False, skeleton=exporter.skeleton)
            for photo, result in zip(photos, results, strict=True):
                exporter.add(photo.name, result, photo)
        return exporter.folder

    # The stopwatch's own client must stay on one thread, where it sees every response.
    with Kinesia(time.url, retries=0) as client, _plain_http(time) as http:
        time("Pose, 20 photos", pose_all, ["pose", album], runs=1, over_http=post_all)
        for format in EXPORTERS:
            command = ["pose", album, "--export", format, "--out", _new_folder(make)]
            folder = time(f"Those, exported as {format}", partial(export, format), command, runs=0)
            if format != "openpose":
                upload = partial(time.client.datasets.create, folder, kind="poses")
                client.datasets.delete(time(f"Upload that {format} dataset", upload, runs=0))


def clips(time: Stopwatch, make: Inputs) -> None:
    client, clip = time.client, make.video(150)

    def post(options: dict[str, Any]) -> None:
        with _plain_http(time) as http:
            reply = http.post("/v1/videos", params=options, files={"video": clip.read_bytes()})
            while (job := reply.raise_for_status().json())["state"] != "succeeded":
                if job["state"] not in ("queued", "running"):
                    raise RuntimeError(job["error"])
                sleep(0.05)
                reply = http.get(f"/v1/jobs/{job['id']}")

    def follow(options: dict[str, Any]) -> None:
        client.videos.create(clip, **options).wait()

    def export(format: AnnotationFormat) -> None:
        job = client.videos.create(clip, skeleton=EXPORTERS[format].skeleton).wait()
        job.export(format, _new_folder(make))

    variants: dict[str, dict[str, Any]] = {
        "with its plot": {},
        "without its plot": {"plot": False},
        "at 5 frames a second": {"fps": 5},
        "only its last second": {"start": 5 * make.times - 1},
    }
    follow({"end": 0.1})  # This starts the job's process.
    for name, options in variants.items():
        flags = [f"--{key}={value}" if value else f"--no-{key}" for key, value in options.items()]
        command = ["video", clip, "--out", _new_folder(make), *flags]
        time(f"Video, 5 s, {name}", partial(follow, options), command, 0, partial(post, options))
    for format in ("coco", "openpose"):
        command = ["video", clip, "--export", format, "--out", _new_folder(make)]
        over_http = partial(post, {"skeleton": EXPORTERS[format].skeleton})
        time(f"Video, 5 s, exported as {format}", partial(export, format), command, 0, over_http)
