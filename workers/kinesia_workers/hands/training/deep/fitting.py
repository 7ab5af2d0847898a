"""Fitting the paper's networks to hand crops."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

from kinesia_workers.hands.training.deep.architectures import (
    ARCHITECTURES,
    Segmented,
    Segmenter,
    with_softmax,
)
from kinesia_workers.hands.training.deep.batches import HandBatches
from kinesia_workers.training.deep.layers import Pretrained
from kinesia_workers.training.deep.loop import Trainer

if TYPE_CHECKING:
    from kinesia.contracts.deep_training import HandNetworkOptions, SegmentedHandOptions


def train(
    recipe: str,
    trainer: Trainer,
    batches: HandBatches,
    options: HandNetworkOptions,
    pretrained: Pretrained,
) -> nn.Module:
    """A network from crops to the probability of each of `batches.classes`."""
    network = ARCHITECTURES[recipe](len(batches.classes), batches.size, pretrained)
    if isinstance(network, Segmented):
        _train_segmenter(network.segmenter, trainer, batches, cast("SegmentedHandOptions", options))

    def cross_entropy(rows: Tensor, learning: bool) -> Tensor:
        images, _ = batches(rows, learning)
        return F.cross_entropy(network(images), batches.targets[rows])

    trainer.fit("classifier", network, cross_entropy, options)
    return with_softmax(network)


def _train_segmenter(
    segmenter: Segmenter, trainer: Trainer, batches: HandBatches, options: SegmentedHandOptions
) -> None:
    def cross_entropy(rows: Tensor, learning: bool) -> Tensor:
        images, masks = batches(rows, learning)
        return F.binary_cross_entropy_with_logits(segmenter(images), masks)

    trainer.fit("segmenter", segmenter, cross_entropy, options.segmenter)
    segmenter.requires_grad_(not options.freeze_segmenter)
