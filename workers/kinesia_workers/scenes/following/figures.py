"""Finding and naming the figures in shots."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from kinesia.contracts.pose import PoseOptions
from kinesia.contracts.pose_models import POSE_KIND
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.tracking.finders import body_finder, face_finder, hand_finder
from kinesia_workers.perception.tracking.following import follow
from kinesia_workers.perception.tracking.steps import Followed
from kinesia_workers.pose.people import find_people
from kinesia_workers.runtime.batches import by_kind
from kinesia_workers.runtime.worker import Worker
from kinesia_workers.scenes.following.names import Naming, Question, ask
from kinesia_workers.scenes.following.shots import Shot


def track_figures(worker: Worker, shots: Sequence[Shot]) -> None:
    """Find the figures in the next shot of each of several streams, which share the batches."""

    def including(part: str) -> list[Shot]:
        return [shot for shot in shots if part in shot.follower.options.include]

    for shot in shots:
        shot.now = shot.follower.memory.clock.tick(shot.time)

    posed = [shot for shot in shots if shot.follower.is_posed]
    for shot, bodies in zip(posed, by_kind(_follow_people, posed, _way_of_finding), strict=True):
        shot.bodies = bodies

    if handed := including("hands"):
        known = {shot.picture: [body.figure for body in shot.bodies] for shot in posed}
        steps = [shot.step(shot.follower.memory.hands, each=2) for shot in handed]
        finder = hand_finder(worker.engine, known)
        for shot, hands in zip(handed, follow(finder, steps), strict=True):
            shot.hands = hands

    if faced := including("faces"):
        steps = [shot.step(shot.follower.memory.faces) for shot in faced]
        for shot, faces in zip(faced, follow(face_finder(worker.engine), steps), strict=True):
            shot.faces = faces
        _name(worker, faced)


def _way_of_finding(shot: Shot) -> Hashable:
    return shot.follower.options.quality, shot.follower.setup.models.get(POSE_KIND)


def _follow_people(alike: list[Shot]) -> list[list[Followed[Figure]]]:
    first = alike[0].follower
    worker, quality, models = first.worker, first.options.quality, first.setup.models

    def search(pictures: Sequence[Picture], wanted: Sequence[int]) -> list[list[Figure]]:
        options = [PoseOptions(max_people=most, quality=quality) for most in wanted]
        return find_people(worker, pictures, options, [models] * len(pictures))

    finder = replace(body_finder(worker.engine, quality), search=search)
    steps = [replace(s.step(s.follower.memory.bodies), glimpses=s.glimpses) for s in alike]
    return follow(replace(finder, locate=None) if POSE_KIND in models else finder, steps)


def _name(worker: Worker, shots: list[Shot]) -> None:
    asking, questions = [], []
    for shot in shots:
        memory = shot.follower.memory
        memory.namings = {face: memory.namings.get(face) or Naming() for face in memory.faces.ids}
        if not shot.follower.setup.identify:
            memory.namings = dict.fromkeys(memory.namings, Naming())
            continue
        for face in shot.faces:
            naming = memory.namings[face.track]
            asking.append(shot)
            questions.append(Question(naming, shot.picture, face, shot.now, shot.gallery_revision))
    for shot, event in zip(asking, ask(worker, questions), strict=True):
        shot.named += [event] if event else []
