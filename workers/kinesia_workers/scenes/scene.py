"""Everything in a picture: finding it, describing it and drawing it, as separate steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kinesia.contracts.models import ModelIds
from kinesia.contracts.scenes import Analysis, SceneOptions
from kinesia_workers.hands.gestures import describe_hands
from kinesia_workers.perception.drawing import SIDE_COLOURS, Canvas
from kinesia_workers.perception.hands import find_hands
from kinesia_workers.perception.hands_reading import HandFigure
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.results import image_size
from kinesia_workers.pose.people import find_people, joints_asked_for
from kinesia_workers.runtime.worker import Worker
from kinesia_workers.scenes.poses import describe_people
from kinesia_workers.scenes.ties import hand_owners


@dataclass
class Scene:
    """Figures as their finders give them: in a mirrored picture, only bodies have swapped sides."""

    picture: Picture
    options: SceneOptions
    models: ModelIds
    bodies: list[Figure] = field(default_factory=list)
    hands: list[HandFigure] = field(default_factory=list)


def find_figures(worker: Worker, scenes: Sequence[Scene]) -> None:
    """Fill each scene with what its options include."""
    posed = [scene for scene in scenes if "pose" in scene.options.include]
    bodies = find_people(
        worker, [s.picture for s in posed], [s.options for s in posed], [s.models for s in posed]
    )
    for scene, found in zip(posed, bodies, strict=True):
        scene.bodies = found

    handed = [scene for scene in scenes if "hands" in scene.options.include]
    hands = find_hands(
        worker.engine,
        [scene.picture for scene in handed],
        [scene.options.max_hands for scene in handed],
        [scene.bodies if "pose" in scene.options.include else None for scene in handed],
    )
    for scene, found_hands in zip(handed, hands, strict=True):
        scene.hands = found_hands


def describe_scene(worker: Worker, scene: Scene) -> Analysis:
    """Each figure, in the scene's order, with what the classifiers make of it."""
    options, models = scene.options, scene.models
    people = describe_people(worker, scene.bodies, options, models)
    hands = describe_hands(worker, scene.picture, scene.hands, options.mirrored, models)
    owners = hand_owners(scene.hands, scene.bodies, options.mirrored)
    for hand, owner in zip(hands, owners, strict=True):
        hand.person = owner
    return Analysis(image_size(scene.picture), people, hands)


def draw_scene(scene: Scene, analysis: Analysis) -> Canvas:
    canvas = Canvas(scene.picture)
    for body, person in zip(scene.bodies, analysis.people, strict=True):
        canvas.box(body.box)
        canvas.skeleton(joints_asked_for(body, scene.options), body.box)
        canvas.caption(person.posture.label if person.posture else None, body.box)
    for figure, hand in zip(scene.hands, analysis.hands, strict=True):
        canvas.skeleton(figure.keypoints, figure.box, SIDE_COLOURS[hand.side])
        canvas.caption(hand.gesture.label, figure.box, SIDE_COLOURS[hand.side])
    return canvas
