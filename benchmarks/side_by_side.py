"""Several trainings on one GPU, which a single small one leaves mostly idle."""

import argparse
import multiprocessing
from collections.abc import Callable, Sequence
from pathlib import Path

import torch

from kinesia_workers.training.deep.layers import Pretrained


def parser_of(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--out", type=Path, default=Path("build/trainings"))
    parser.add_argument("--weights", type=Path, help="holds resnet18.safetensors and the like")
    parser.add_argument("--at-once", type=int, default=1, help="trainings that share the device")
    parser.add_argument("--device", default="cuda", choices=["cpu", "cuda"])
    return parser


def pretrained_in(folder: Path | None) -> Pretrained:
    if folder:
        return lambda name: folder / f"{name}.safetensors"
    # Imported here, so that a host that is given the weights needs none of the service's packages.
    from kinesia.settings import Settings
    from kinesia_workers.training.deep.in_job import ImageNetWeights

    return ImageNetWeights(Settings.load())


def run_all(
    train: Callable[..., None], orders: Sequence[tuple[object, ...]], arguments: argparse.Namespace
) -> None:
    arguments.out.mkdir(parents=True, exist_ok=True)
    # Forking is safe, because CUDA has not started.
    context = multiprocessing.get_context("fork")
    with context.Pool(arguments.at_once, torch.set_num_threads, [1]) as pool:
        pool.starmap(train, [(arguments, *order) for order in orders], chunksize=1)
