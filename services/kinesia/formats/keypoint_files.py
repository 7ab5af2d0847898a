"""Reading people's joints from whatever wrote them: OpenPose, AlphaPose, COCO, or Kinesia."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

import numpy as np

from kinesia.contracts.common import BodyLayout, Box, ImageSize
from kinesia.contracts.keypoint_files import GivenJoint, GivenPerson, KeypointFile
from kinesia.errors import InvalidError
from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.skeletons import KINECT20, OPENPOSE18, SKELETONS, Skeleton

_BODIES = [SKELETONS[name] for name in get_args(BodyLayout)]
_BY_COUNT = {len(skeleton): skeleton for skeleton in _BODIES}
_COUNTS = ", ".join(f"{count} ({_BY_COUNT[count].name})" for count in sorted(_BY_COUNT))
_Y, _Z, _SCORE = 1, 2, 3
# Coordinates that stay below this are fractions of the image; joints may lie a little outside it.
_MOST_AS_A_FRACTION = 3


class _Form(NamedTuple):
    """How a person is written. People of one form are read together, as one array."""

    layout: str
    width: int
    y_up: bool


def read_people(file: KeypointFile | Sequence[GivenPerson], layout: str | None = None) -> Keypoints:
    """Everyone in a file, in its order, as `openpose18` with y down."""
    if not isinstance(file, KeypointFile):
        file = KeypointFile(people=list(file))
    listed = file.annotations if file.people is None else file.people
    people = [file] if listed is None else listed
    forms: dict[_Form, dict[int, list[Any]]] = defaultdict(dict)
    for at, person in enumerate(people):
        try:
            form, numbers = _numbers(person, person.skeleton or file.skeleton or layout)
        except InvalidError as error:
            raise InvalidError(f"people[{at}]: " * bool(listed) + error.detail) from None
        forms[form][at] = numbers
    points = np.empty((len(people), len(OPENPOSE18), 3), np.float32)
    scores = np.empty(points.shape[:2], np.float32)
    for form, rows in forms.items():
        found = _keypoints(form, np.array([*rows.values()], np.float64), file.image).to(OPENPOSE18)
        points[[*rows]], scores[[*rows]] = found.points, found.scores
    return Keypoints(OPENPOSE18, points, scores)


def _numbers(person: GivenPerson, layout: str | None) -> tuple[_Form, list[Any]]:
    """A person's form, and their numbers in one flat list."""
    named = (person.keypoints, person.pose_keypoints_2d, person.pose_keypoints)
    given: list[Any] | None = next((joints for joints in named if joints is not None), None)
    if given is None:
        raise InvalidError(
            'There are no joints. Send {"keypoints": [...]}, {"people": [{"keypoints": [...]}]}, '
            "or an OpenPose, AlphaPose or COCO results file."
        )
    skeleton = SKELETONS[layout] if layout else None
    types = set(map(type, given)) - {type(None)}
    if not types:  # OpenPose writes an empty list where it saw only a face or a hand.
        return _Form(OPENPOSE18.name, 2, False), [None] * 2 * len(OPENPOSE18)
    if len(types) > 1:
        raise InvalidError("`keypoints` mixes numbers, lists and objects. Use one of them.")
    if types == {GivenJoint}:
        skeleton, numbers = _from_objects(given, skeleton)
        width = 4
    elif types == {list}:
        skeleton = body_layout(len(given), skeleton)
        width, numbers = _flattened(given)
    else:
        skeleton, numbers = _flat_layout(len(given), skeleton), given
        width = len(given) // len(skeleton)
    # A person with a box was found in an image, and so is in pixels whatever the layout.
    y_up = skeleton is KINECT20 and not isinstance(person.box, Box)
    return _Form(skeleton.name, width, y_up), numbers


def body_layout(joints: int, declared: Skeleton | None) -> Skeleton:
    if declared and len(declared) != joints:
        raise InvalidError(
            f"{declared.name} has {len(declared)} joints, and there are {joints}. "
            "Correct `skeleton`, and write null for an unknown joint."
        )
    if joints not in _BY_COUNT:
        raise InvalidError(
            f"No `skeleton` has {joints} joints. Send {_COUNTS}, with null for an unknown joint."
        )
    return _BY_COUNT[joints]


def _flat_layout(count: int, declared: Skeleton | None) -> Skeleton:
    for skeleton in [declared] if declared else _BODIES:
        if count / len(skeleton) in (2, 3, 4):
            return skeleton
    wanted = f"{len(declared)} ({declared.name})" if declared else _COUNTS
    raise InvalidError(
        f"{count} numbers fit no `skeleton`{' of that name' * bool(declared)}. Send x, y and "
        f"perhaps a score for each of {wanted} joints."
    )


def _flattened(joints: list[list[float | None] | None]) -> tuple[int, list[float | None]]:
    widths = {len(joint) for joint in joints if joint and joint[0] is not None} or {2}
    width = widths.pop()
    if widths or width < 2:
        raise InvalidError("Every joint must be [x, y], or every one [x, y, score], or null.")
    unknown = [None] * width
    rows = (joint if joint and len(joint) == width else unknown for joint in joints)
    return width, [number for row in rows for number in row]


def _from_objects(
    joints: list[GivenJoint | None], declared: Skeleton | None
) -> tuple[Skeleton, list[float | None]]:
    """Joints with names are placed by them, so that any order and any subset will do."""
    names = tuple([joint and joint.name for joint in joints])
    skeleton = declared or _BY_COUNT.get(len(joints))
    if any(names) and not (skeleton and skeleton.joints == names):
        named = {joint.name: joint for joint in joints if joint}
        candidates = [skeleton] if declared else [skeleton, *_BODIES]
        known = [s for s in candidates if s and named.keys() <= s.index.keys()]
        if not known or len(named) < len(joints) - joints.count(None):
            raise InvalidError(
                "The joints' names are not those of one `skeleton`, each given once. Name them "
                "like `left_wrist`, or leave the names out and list them in the layout's order."
            )
        skeleton, joints = known[0], [named.get(name) for name in known[0].joints]
    numbers: list[float | None] = []
    for joint in joints:
        if joint:
            score = joint.visibility if joint.score is None else joint.score
            numbers += joint.x, joint.y, joint.z, score
        else:
            numbers += None, None, None, None
    return body_layout(len(joints), skeleton), numbers


def _keypoints(form: _Form, numbers: Floats, image: ImageSize | None) -> Keypoints:
    skeleton = SKELETONS[form.layout]
    given = numbers.reshape(len(numbers), len(skeleton), form.width)
    joints = np.full((*given.shape[:2], 4), np.nan)
    joints[..., : form.width] = given
    xy = joints[..., :_Z]
    unknown = (xy == 0).all(axis=-1) | (xy == -1).all(axis=-1) | np.isnan(xy).any(axis=-1)
    joints[unknown] = np.nan
    if form.width == 3:
        # A third number is a score, unless it is a Kinect's or is ever negative: then it is depth.
        is_score = ~((joints[..., _Z] < 0).any(axis=-1) | form.y_up)
        joints[is_score, :, _SCORE], joints[is_score, :, _Z] = joints[is_score, :, _Z], np.nan
    joints[joints[..., _SCORE] <= 0] = np.nan
    if form.y_up:
        joints[..., _Y] *= -1
    elif image:
        are_fractions = ~(np.abs(xy) > _MOST_AS_A_FRACTION).any(axis=(1, 2))
        joints[are_fractions, :, :_SCORE] *= image.width, image.height, image.width
    scores = np.nan_to_num(joints[..., _SCORE], nan=1).clip(max=1)
    return Keypoints.of(skeleton, joints[..., :_SCORE], scores)
