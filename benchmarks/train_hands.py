"""Cross-validate the four hand networks on a folder of photos for each label.

    python -m benchmarks.train_hands cut hagrid_crops/ crops/   # finds the hands; needs Kinesia
    python -m benchmarks.train_hands train crops/ --at-once 12  # runs on a bare GPU host
    python -m benchmarks.train_hands table crops/

Each fold is scored by a network that neither learnt from it nor was chosen by it. A photo
in which no hand is found counts as wrong.
"""

import argparse
import json
from itertools import product
from pathlib import Path

import cv2
import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from safetensors.torch import save_file
from sklearn.model_selection import StratifiedKFold, train_test_split

from benchmarks.side_by_side import parser_of, pretrained_in, run_all
from kinesia.contracts.deep_training import SegmentedHandOptions
from kinesia_workers.hands.training.deep import fitting
from kinesia_workers.hands.training.deep.batches import HandBatches
from kinesia_workers.hands.training.deep.settings import with_epochs_for, with_paper_settings
from kinesia_workers.training.deep.loop import Trainer
from kinesia_workers.training.metrics import wilson_interval

FOLDS = 4
SIZE = with_paper_settings(SegmentedHandOptions(paper=True)).image_size
NETWORKS: dict[str, tuple[str, dict[str, object]]] = {
    "resnet50": ("hands-resnet50", {}),
    "resnet50-unaugmented": ("hands-resnet50", {"augment": None}),
    "segmented-end-to-end": ("hands-segmented", {"freeze_segmenter": False}),
    "segmented-frozen": ("hands-segmented", {}),
    "mobilenet": ("hands-mobilenet", {}),
    "simple-cnn": ("hands-simple-cnn", {}),
}
SETTINGS: dict[str, dict[str, object]] = {"defaults": {}, "paper": {"paper": True}}


def read_crop(path: Path, size: int) -> NDArray[np.uint8]:
    parts = Image.open(path), Image.open(path.with_suffix(".png"))
    return np.dstack([np.asarray(part.resize((size, size))) for part in parts])


def cut(arguments: argparse.Namespace) -> None:
    """Write each hand's crop, mask and joints, and an empty `.missed` for a photo without one."""
    from kinesia.settings import Settings
    from kinesia_workers.hands.crops import crop_region, joints_in_crop
    from kinesia_workers.hands.training.deep.masks import draw_mask
    from kinesia_workers.perception.hands.search import find_hands
    from kinesia_workers.perception.pictures import Picture
    from kinesia_workers.runtime.cache import NetworkCache
    from kinesia_workers.runtime.cpu import CpuEngine

    settings = Settings.load()
    engine = CpuEngine(NetworkCache(settings.cache_dir))
    photos, crops = arguments.folders
    for photo in sorted(photos.glob("*/*.jpg")):
        target = crops / photo.relative_to(photos)
        target.parent.mkdir(parents=True, exist_ok=True)
        picture = Picture.decode(photo.read_bytes(), settings.max_image_pixels)
        if hands := find_hands(engine, [picture], [1])[0]:
            joints = hands[0].keypoints.xy
            cv2.imwrite(target, picture.crop(crop_region(joints), SIZE)[..., ::-1])
            cv2.imwrite(target.with_suffix(".png"), draw_mask(joints, SIZE))
            np.save(target.with_suffix(".npy"), joints_in_crop(joints))
        else:
            target.with_suffix(".missed").touch()


def train(arguments: argparse.Namespace, setting: str, name: str, fold: int) -> None:
    recipe, given = NETWORKS[name]
    options = msgspec.convert(SETTINGS[setting] | arguments.options | given, SegmentedHandOptions)
    options = with_paper_settings(options)
    paths = sorted(arguments.folders[0].glob("*/*.jpg"))
    labels = np.array([path.parent.name for path in paths])
    crops = np.stack([read_crop(path, options.image_size) for path in paths])
    seen, test = list(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(paths, labels))[
        fold
    ]
    options = with_epochs_for(options, len(seen))
    learnt, validated = train_test_split(seen, test_size=options.validation, random_state=0)
    trainer = Trainer(torch.tensor(learnt), torch.tensor(validated), arguments.device, seed=fold)
    classes = sorted({*labels})  # None of HaGRID's has a direction.
    joints = np.stack([np.load(path.with_suffix(".npy")) for path in paths])
    batches = HandBatches(
        crops, joints, labels.tolist(), classes, classes, options.augment, arguments.device
    )
    network = fitting.train(recipe, trainer, batches, options, pretrained_in(arguments.weights))
    answers = batches.predict(network, torch.tensor(test)).argmax(axis=1)
    history = trainer.histories["classifier"]
    record = {
        "learnt": len(trainer.training_rows),
        "epochs": len(history),
        "side": options.image_size,
        "paper": options.paper,
        "answers": {
            f"{labels[row]}/{paths[row].name}": batches.classes[answer]
            for row, answer in zip(test, answers, strict=True)
        },
    }
    stem = arguments.out / f"{setting}_{name}_{fold}"
    stem.with_suffix(".json").write_text(json.dumps(record))
    if fold == 0:
        weights = {key: value.contiguous() for key, value in network.state_dict().items()}
        save_file(weights, stem.with_suffix(".safetensors"))
    print(f"{stem.name}: {history[-1]}", flush=True)


def table(arguments: argparse.Namespace) -> None:
    missed = len(list(arguments.folders[0].glob("*/*.missed")))
    for setting, name in product(arguments.settings, arguments.networks):
        files = arguments.out.glob(f"{setting}_{name}_*.json")
        folds = [json.loads(file.read_text()) for file in files]
        answers = {photo: label for fold in folds for photo, label in fold["answers"].items()}
        right = sum(photo.startswith(f"{label}/") for photo, label in answers.items())
        total = len(answers) + round(missed * len(folds) / FOLDS)
        low, high = wilson_interval(right, total)
        print(
            f"{setting}, {name}: {right / total:.1%} ({low:.1%} to {high:.1%}) of {total}; "
            f"photos learnt and epochs: {[(fold['learnt'], fold['epochs']) for fold in folds]}"
        )


def train_all(arguments: argparse.Namespace) -> None:
    run_all(
        train, list(product(arguments.settings, arguments.networks, arguments.folds)), arguments
    )


if __name__ == "__main__":
    steps = {"cut": cut, "train": train_all, "table": table}
    parser = parser_of(__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=SETTINGS)
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=NETWORKS)
    parser.add_argument("--folds", nargs="+", type=int, default=range(FOLDS))
    parser.add_argument("--options", type=json.loads, default={}, help="JSON, over the settings")
    arguments = parser.parse_args()
    steps[arguments.step](arguments)
