"""Finding everyone in a picture with care: DETR's boxes, and several looks at each."""

from kinesia_workers.perception.blazepose import read_body
from kinesia_workers.perception.bodies import MIN_PRESENCE, same_body
from kinesia_workers.perception.landmarks import Figure, Landmarker
from kinesia_workers.perception.person_boxes import PersonBox
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.perception.regions import Region
from kinesia_workers.runtime.engine import Engine
from kinesia_workers.runtime.networks.accurate import HEAVY_POSE_LANDMARKS

HEAVY_LANDMARKER = Landmarker(HEAVY_POSE_LANDMARKS, read_body)


def bodies_in_boxes(
    engine: Engine, picture: Picture, people: list[PersonBox], max_people: int
) -> list[Figure]:
    found: list[Figure] = []
    for (x, y, width, height), _ in people[:max_people]:
        region = Region(x + width / 2, y + height / 2, 1.4 * max(width, height))
        for _ in range(3):
            [body] = HEAVY_LANDMARKER.locate(engine, [View(picture, region)])
            region = body.region
        if body.score >= MIN_PRESENCE and not any(same_body(body, other) for other in found):
            found.append(body)
    return sorted(found, key=lambda body: -body.box.area)
