"""Finding the joints in a dataset's photos."""

from kinesia.contracts.presets import DEFAULT_PRESET
from kinesia.errors import InvalidError
from kinesia.formats.examples import Example
from kinesia.formats.keypoints import Keypoints
from kinesia.formats.posture_sets import Body
from kinesia.formats.skeletons import OPENPOSE18
from kinesia_workers.perception.bodies.pipeline import Pipeline
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.training.files import read_photos
from kinesia_workers.training.recipes import Training


def with_joints(run: Training[Body]) -> list[Example[Keypoints]]:
    """Every usable example as joints. In a photo, the largest person is the one meant."""
    pipeline = Pipeline.of(run.job.worker.engine, DEFAULT_PRESET)

    def largest_body(picture: Picture) -> Keypoints:
        bodies = pipeline.find_in(picture, max_people=3)
        if not bodies:
            raise InvalidError("Nobody was found in it. Show the person from the head down.")
        return bodies[0].keypoints.to(OPENPOSE18)

    return read_photos(run, largest_body, until=0.35)
