"""A landmark model as a file that takes raw joints."""

from pathlib import Path

from kinesia.catalog import ExportFormat
from kinesia.formats.bundles import Bundle
from kinesia_workers.hands.landmark_model import (
    INPUT_WIDTH,
    LandmarkModel,
)
from kinesia_workers.models.tracing import export_graph


def export(bundle: Bundle, to: ExportFormat, path: Path) -> None:
    export_graph(LandmarkModel.load(bundle).graph, INPUT_WIDTH, bundle.card, to, path)
