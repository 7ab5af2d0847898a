"""The speed of faces: `python -m benchmarks.face_speed peer DATA_FOLDER`, or `... gallery ...`."""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import httpx

from benchmarks.galleries import made_up_people, write_backup
from benchmarks.load import interleave, run_load
from benchmarks.peers import serve_peer
from kinesia.settings import usable_cores
from kinesia_client import Kinesia
from tools.stack import Stack

FACE_RECOGNITION = ("face_recognition==1.3.0", "setuptools<80")
PHOTOS = {
    "Webcam frames": "hagrid_frames",
    "Film frames": "flic",
    "Group photos": "group_faces",
    "Portraits": "lfw",
}
_PHOTOS_A_SET = 12

data_argument = click.argument("data", type=click.Path(True, file_okay=False, path_type=Path))


def sample(folder: Path) -> list[bytes]:
    photos = sorted(folder.rglob("*.jpg"))
    return [photo.read_bytes() for photo in photos[:: max(1, len(photos) // _PHOTOS_A_SET)]]


def add_people(client: Kinesia, count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        client.identities.restore(write_backup(Path(folder, "backup"), made_up_people(count)))


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


@click.group()
def main() -> None:
    """Measure how fast faces are served."""


@main.command()
@data_argument
@click.option("--seconds", default=3.0, help="The length of each run.")
def peer(data: Path, seconds: float) -> None:
    """Requests a second against `face_recognition`, with 80 people enrolled."""
    with (
        Stack() as stack,
        Kinesia(stack.url) as client,
        serve_peer("dlib_faces", FACE_RECOGNITION, usable_cores()) as address,
    ):
        add_people(client, 80)
        urls = {"Kinesia": f"{stack.url}/v1/faces", "face_recognition": f"{address}/v1/faces"}
        for url in urls.values():
            run_load(url, sample(data / "lfw"), connections=16, seconds=4)
        print(
            "| Photos | Faces found | Kinesia | face_recognition | Ratio |\n|---|---|---|---|---|"
        )
        for title, folder in PHOTOS.items():
            bodies = sample(data / folder)
            found = [
                sum(len(httpx.post(url, content=body).json()["faces"]) for body in bodies)
                for url in urls.values()
            ]
            load = partial(run_load, bodies=bodies, connections=16, seconds=seconds)
            runs = interleave(urls, load, rounds=3).values()
            ours, peers = (statistics.median(run.rate for run in rounds) for rounds in runs)
            row = f"{found[0]} and {found[1]} in {len(bodies)} | {ours:.0f} | {peers:.1f}"
            print(f"| {title} | {row} | {ours / peers:.1f}× |", flush=True)


@main.command()
@data_argument
@click.option("--people", default=100_000, help="The size of the gallery.")
def gallery(data: Path, people: int) -> None:
    """What a large gallery adds to naming, enrolling and erasing, as seen through the SDK."""
    with Stack() as stack, Kinesia(stack.url) as client:
        photos = [photo for photo in sample(data / "lfw") if len(client.faces(photo).faces) == 1]
        ask = partial(client.faces, photos[0])
        client.identities.create("Known", photos[0], consent=True)  # so each size looks up a name
        for added in (1, people - 1):
            print(f"Importing {added}: {milliseconds(partial(add_people, client, added)):.0f} ms")
            naming = [milliseconds(ask) for _ in range(200)]
            print(
                f"  Naming a face: {statistics.median(naming):.1f} ms, at worst {max(naming):.0f}"
            )
            enrolling, next_faces = [], []
            for photo in photos:
                enrol = partial(client.identities.create, "Someone", photo, consent=True)
                enrolling.append(milliseconds(enrol))
                next_faces.append(milliseconds(ask))
            print(
                f"  Enrolling: {statistics.median(enrolling):.0f} ms, at worst {max(enrolling):.0f}"
            )
            print(f"  The next face: {statistics.median(next_faces):.0f} ms")
            erase = partial(client.identities.erase, next(client.identities.list()))
            print(
                f"  Erasing: {milliseconds(erase):.0f} ms; the next face: {milliseconds(ask):.0f}"
            )


if __name__ == "__main__":
    main()
