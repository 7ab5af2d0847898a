"""The accuracy of faces, through the service: `python -m benchmarks.face_accuracy DATA_FOLDER`."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar
from xml.etree import ElementTree

import click

from benchmarks.galleries import wait_for_svm
from benchmarks.lfw import is_held_out, person
from kinesia_client import InvalidRequestError, Kinesia
from kinesia_client.types import Box, Face
from kinesia_workers.training.metrics import wilson_interval
from tools.stack import Stack

T = TypeVar("T")
U = TypeVar("U")

ENROLLED_PHOTOS = 5
_LFW_MIDDLE = 125


class Pair(NamedTuple):
    one: Path
    other: Path
    same: bool


def each(function: Callable[[T], U], items: Iterable[T]) -> list[U]:
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(function, items))


def share(outcomes: Sequence[bool]) -> str:
    right, total = sum(outcomes), len(outcomes)
    low, high = wilson_interval(right, total)
    return f"{right / total:.2%} ({right} of {total}; {low:.1%} to {high:.1%})"


def listed(lfw: Path, name: str) -> list[Path]:
    return [lfw / line for line in (lfw / name).read_text().split()]


def read_pairs(lfw: Path) -> list[Pair]:
    rows = map(str.split, (lfw / "pairs.txt").read_text().splitlines())
    return [Pair(lfw / one, lfw / other, same == "1") for one, other, same in rows]


def is_verified(client: Kinesia, pair: Pair) -> bool:
    """Whether the answer is right. A refusal is wrong."""
    with suppress(InvalidRequestError):
        return client.verify(pair.one, pair.other).same == pair.same
    return False


def enrol_known(client: Kinesia, lfw: Path, photos_each: int = ENROLLED_PHOTOS) -> list[Path]:
    """Enrol everyone from their first photos. Returns the photos after their first five."""
    people = {name: list(own) for name, own in itertools.groupby(listed(lfw, "known.txt"), person)}

    def enrol(name: str) -> None:
        with suppress(InvalidRequestError):  # Their other photos then count as missed.
            client.identities.create(name, *people[name][:photos_each], consent=True)

    each(enrol, people)
    return [photo for photos in people.values() for photo in photos[ENROLLED_PHOTOS:]]


def name_in(client: Kinesia, photo: Path) -> str | None:
    """The name given to the face in the middle of an LFW photo."""
    meant = (
        face for face in client.faces(photo).faces if _holds(face.box, _LFW_MIDDLE, _LFW_MIDDLE)
    )
    face = next(meant, None)
    return face.identity.name if face and face.identity else None


def score_groups(client: Kinesia, labels: Path) -> tuple[int, int, int]:
    """How many faces are labelled, found and false. Each face must hold a label's centre."""
    labelled = found = false = 0
    for image in ElementTree.parse(labels).iter("image"):
        faces: list[Face] = client.faces(labels.parent / image.attrib["file"]).faces
        for box in image.iter("box"):
            left, top, width, height = (
                int(box.attrib[k]) for k in ("left", "top", "width", "height")
            )
            hits = [face for face in faces if _holds(face.box, left + width / 2, top + height / 2)]
            labelled += 1
            if hits:
                found += 1
                faces.remove(hits[-1])
        false += len(faces)
    return labelled, found, false


def _holds(box: Box, x: float, y: float) -> bool:
    return box.x < x < box.x + box.width and box.y < y < box.y + box.height


def report_naming(stack: Stack, client: Kinesia, lfw: Path, photos_each: int) -> None:
    known = enrol_known(client, lfw, photos_each)
    if stack.settings["face_matcher"] == "svm":
        wait_for_svm(stack)
    photos = [photo for photo in [*known, *listed(lfw, "strangers.txt")] if is_held_out(photo)]
    names = dict(zip(photos, each(partial(name_in, client), photos), strict=True))
    answers = [(person(photo), names.pop(photo)) for photo in known if photo in names]
    print(f"{len(list(client.identities.list()))} enrolled, from {photos_each} photos each")
    print("  Named rightly:", share([name == truth for truth, name in answers]))
    print("  Named wrongly:", share([name not in (truth, None) for truth, name in answers]))
    print("  Strangers named:", share([name is not None for name in names.values()]))


@click.command()
@click.argument("data", type=click.Path(True, file_okay=False, path_type=Path))
@click.option("--matcher", type=click.Choice(["nearest", "svm"]), default="nearest")
@click.option("--photos", default=ENROLLED_PHOTOS, help="How many each person enrols from.")
@click.option("--only-naming", is_flag=True, help="Leave out the pairs and the group photos.")
def main(data: Path, matcher: str, photos: int, only_naming: bool) -> None:
    with Stack(face_matcher=matcher) as stack, Kinesia(stack.url) as client:
        if not only_naming:
            pairs = read_pairs(data / "lfw")
            right = each(partial(is_verified, client), pairs)
            unseen = [is_held_out(pair.one) and is_held_out(pair.other) for pair in pairs]
            print("Pairs of held-out people:", share(list(itertools.compress(right, unseen))))
            print("All pairs:", share(right))
            for part in ("training", "testing"):
                counts = score_groups(client, data / "group_faces" / f"{part}.xml")
                print("Group photos, {}: {} faces, {} found, {} false".format(part, *counts))
        report_naming(stack, client, data / "lfw", photos)


if __name__ == "__main__":
    main()
