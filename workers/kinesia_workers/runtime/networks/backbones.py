"""timm's ImageNet weights. Trainings start from them; they are never served as they are."""

from kinesia_workers.runtime.sources import Download
from kinesia_workers.runtime.specs import ModelSpec


def _timm(name: str, revision: str, sha256: str) -> ModelSpec:
    return ModelSpec(
        filename=f"{name}.safetensors",
        sha256=sha256,
        source=Download(f"https://huggingface.co/timm/{name}/resolve/{revision}/model.safetensors"),
        licence="Apache-2.0",
        side=224,
        pixel_range=(0, 1),
        outputs=(),
        fetched_at_start=False,
    )


MOBILENET = _timm(
    "mobilenetv3_large_100.ra_in1k",
    "96f46a1c52932f27492dff66c72378eb99b443a7",
    "f425af34cc1cead2b5d6211f789a1f30b94835dc32f9c0fcc5a916e4fd2dde85",
)
RESNET18 = _timm(
    "resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
RESNET50 = _timm(
    "resnet50.a1_in1k",
    "767268603ca0cb0bfe326fa87277f19c419566ef",
    "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
)
BACKBONES = {"mobilenet": MOBILENET, "resnet18": RESNET18, "resnet50": RESNET50}
