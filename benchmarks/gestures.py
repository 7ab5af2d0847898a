"""Gesture accuracy and speed, through the service. Name MEASURES to run only those.

Odd-numbered subjects are trained on, and even-numbered ones are tested.
"""

import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import av
import click
import msgspec
import numpy as np
from sklearn.model_selection import StratifiedKFold

from kinesia.formats.bundles import builtin_bundle
from kinesia.formats.keypoints import Keypoints
from kinesia.formats.skeletons import BLAZEPOSE33, KINECT20
from kinesia_client import Kinesia
from kinesia_client.types import Model
from kinesia_workers.gestures.model import GestureModel, GestureState
from tools.gesture_sets import (
    CREDITS,
    UNSEEN_BACKGROUND,
    Line,
    builtin_set,
    captured,
    public_set,
    walks_off,
    write_lines,
)
from tools.stack import Stack

RECIPES = ("convolutions", "logistic", "softmax", "naive-bayes")
VIDEOS = ("kth_overlaid/handclapping_out.avi", "kth_overlaid/boxing_out.avi")
FRAMES_AN_HOUR = 30 * 3600


@dataclass
class Bench:
    client: Kinesia
    data: Path
    scratch: Path
    training_seconds: float = 0

    def train(self, learnt: list[Line], tested: list[Line], recipe: str = RECIPES[0]) -> Model:
        dataset, test_dataset = (
            self.client.datasets.create(
                write_lines(self.scratch / "a.jsonl", lines), kind="gestures"
            )
            for lines in (learnt, tested)
        )
        start = time.perf_counter()
        model = self.client.trainings.create(
            dataset, name="measured", recipe=f"gestures-{recipe}", test_dataset=test_dataset
        ).wait(progress=False)
        self.training_seconds = time.perf_counter() - start
        return model

    def named_right(self, model: Model, lines: list[Line]) -> list[bool]:
        answers = (self.client.gestures(line, segment=False, model=model.name) for line in lines)
        return [
            a.gestures[0].label == line["label"] for a, line in zip(answers, lines, strict=True)
        ]


def odd_and_even(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    is_odd = [int(str(line["subject"]).split()[-1]) % 2 == 1 for line in lines]
    return (
        [line for line, odd in zip(lines, is_odd, strict=True) if odd],
        [line for line, odd in zip(lines, is_odd, strict=True) if not odd],
    )


def share(right: list[bool]) -> str:
    return f"{np.mean(right):.1%} ({sum(right)} of {len(right)})"


def nine(bench: Bench) -> None:
    lines = public_set(bench.data, "cs228_kinect")
    labels = [line["label"] for line in lines]
    for recipe in RECIPES:
        right: dict[int, bool] = {}
        for learnt, tested in StratifiedKFold(4, shuffle=True, random_state=0).split(
            labels, labels
        ):
            held = [lines[at] for at in tested]
            model = bench.train([lines[at] for at in learnt], held, recipe)
            right |= dict(zip(tested, bench.named_right(model, held), strict=True))
        sound = [right[at] for at, line in enumerate(lines) if not walks_off(line)]
        click.echo(f"Nine gestures, {recipe}: {share([*right.values()])}; no walks, {share(sound)}")


def utd(bench: Bench) -> None:
    learnt, tested = odd_and_even(public_set(bench.data, "utd_mhad"))
    model = bench.train(learnt, tested)
    right = bench.named_right(model, tested)
    click.echo(f"UTD-MHAD: {share(right)}, trained and scored in {bench.training_seconds:.1f} s")


def transfer(bench: Bench) -> None:
    learnt = [
        line for name in CREDITS if name != "utd_mhad" for line in builtin_set(bench.data, name)
    ]
    _, even = odd_and_even(builtin_set(bench.data, "utd_mhad"))
    tested = [line for line in even if line["label"] in ("clap", "wave", "throw", "punch")]
    right = bench.named_right(bench.train(learnt, tested), tested)
    click.echo(f"UTD-MHAD's four gestures, with that set left out: {share(right)}")


def precog(bench: Bench) -> None:
    report = bench.train(*odd_and_even(public_set(bench.data, "precog"))).card.report
    assert report
    click.echo(f"PRECOG, {report.test_examples} gestures: {report.metrics}")


def few(bench: Bench) -> None:
    odd, even = odd_and_even(public_set(bench.data, "utd_mhad"))
    rng, right, unknown = np.random.default_rng(0), [], []
    for _ in range(5):
        classes = rng.choice(sorted({line["label"] for line in odd}), 10, replace=False).tolist()
        shuffled = [odd[at] for at in rng.permutation(len(odd))]
        learnt = [line for c in classes for line in [s for s in shuffled if s["label"] == c][:5]]
        tested = [line for line in even if line["label"] in classes]
        others = [line | {"label": None} for line in even[::4] if line["label"] not in classes]
        model = bench.train(learnt, tested)
        right += bench.named_right(model, tested)
        unknown += bench.named_right(model, others)
    click.echo(f"Five examples a class: {share(right)}; other classes unnamed, {share(unknown)}")


def builtin(bench: Bench) -> None:
    report = bench.client.models.get("builtin-gestures").card.report
    assert report
    click.echo(f"The built-in's card, on people held back: {report.metrics}")
    lines = captured(bench.data, UNSEEN_BACKGROUND)
    named = Counter(g.label for a in lines for g in bench.client.gestures(a).gestures if g.label)
    minutes = sum(len(line["frames"]) / line["fps"] for line in lines) / 60
    click.echo(f"False gestures in {minutes:.1f} minutes of motion capture: {dict(named)}")


def videos(bench: Bench) -> None:
    for name in VIDEOS:
        path = bench.data / "videos" / name
        with av.open(path) as video:
            frames = [*video.decode(video=0)]
        found = (bench.client.pose(f.to_ndarray(format="rgb24"), max_people=1) for f in frames)
        people = [next(iter(result.people), None) for result in found]
        result = bench.client.gestures(people, times=[frame.time or 0 for frame in frames])
        click.echo(f"{name}: {dict(Counter(gesture.label for gesture in result.gestures))}")
        job = bench.client.videos.create(path, overlay=False, include=["gestures"])
        events = job.wait(progress=False).summary.events
        click.echo(f"  tracked: {dict(Counter(e.label for e in events if e.type == 'gesture'))}")


def speed(bench: Bench) -> None:
    runs = np.concatenate([line["frames"] for line in public_set(bench.data, "precog")])
    hour = np.resize(runs, (FRAMES_AN_HOUR, len(KINECT20), 3))
    pixels = Keypoints.of(KINECT20, 500 - 300 * hour).to(BLAZEPOSE33)
    bench.client.gestures(hour[:3000], fps=30)
    for layout, frames in (("kinect20", hour), ("blazepose33", np.nan_to_num(pixels.points))):
        for count in (60, FRAMES_AN_HOUR // 4, FRAMES_AN_HOUR):
            sequence = {"fps": 30, "frames": frames[:count].astype(float).round(3).tolist()}
            body = msgspec.json.encode(sequence)
            start = time.perf_counter()
            found = len(bench.client.gestures(body).gestures)
            seconds = time.perf_counter() - start
            click.echo(f"{count} frames of {layout}: {seconds:.3f} s, {found} gestures")

    model, stored = (
        GestureModel.load(builtin_bundle("gestures")),
        [msgspec.msgpack.encode(GestureState())],
    )
    start = time.process_time()
    for at in range(3000):
        state = msgspec.msgpack.decode(stored[-1], type=GestureState)
        model.follow(state, pixels[at : at + 1], np.array([at / 15]))
        stored.append(msgspec.msgpack.encode(state))
    each = (time.process_time() - start) / 3
    click.echo(
        f"Frame by frame: {each:.2f} ms, with at most {max(map(len, stored))} bytes of state"
    )


MEASURES: dict[str, Callable[[Bench], None]] = {
    measure.__name__: measure
    for measure in (nine, utd, transfer, precog, few, builtin, videos, speed)
}


@click.command(help=__doc__)
@click.argument("measures", nargs=-1, type=click.Choice([*MEASURES]))
@click.option(
    "--data", envvar="KINESIA_TEST_DATA", required=True, type=click.Path(True, path_type=Path)
)
def main(measures: tuple[str, ...], data: Path) -> None:
    with Stack() as stack, Kinesia(stack.url) as client, tempfile.TemporaryDirectory() as scratch:
        for name in measures or MEASURES:
            MEASURES[name](Bench(client, data, Path(scratch)))


if __name__ == "__main__":
    main()
