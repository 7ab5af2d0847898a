"""What a camera's stream includes, at the centre and on an edge alike."""

from collections.abc import Iterable

from kinesia.cameras.records import CameraRecord
from kinesia.contracts.cameras import Camera
from kinesia.contracts.streams import Capability
from kinesia.places.sightings import needed_by


def capabilities_for(
    camera: Camera | CameraRecord, asked: Iterable[Capability]
) -> list[Capability]:
    """Those that were asked for, and those that its zones, its count, the map and naming need."""
    bodies: list[Capability] = ["pose"] if camera.zones or not camera.calibrated else []
    return list(dict.fromkeys([*asked, *bodies, *needed_by(camera)]))
