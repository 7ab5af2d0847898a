import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinesia.formats.skeletons import BODIES, COCO17, KINECT20
from kinesia_client import InvalidRequestError, NotFoundError
from tests.figures import figure
from tests.performers import filmed, perform

CLASSES = ["standing", "bending", "crouching"]


def scores(person):
    return {choice.label: choice.score for choice in person.posture.alternatives}


def without(body, *parts):
    return body * np.c_[[not joint.endswith(parts) for joint in COCO17.joints]]


def test_the_builtin_names_the_five_postures(client):
    poses = [*CLASSES, "sitting", "lying"]
    people = client.posture(np.array([figure(pose) for pose in poses])).people
    assert [person.posture.label for person in people] == poses
    for person in people:
        chances = [choice.score for choice in person.posture.alternatives]
        assert chances == sorted(chances, reverse=True)
        assert chances[0] > 0.5
        assert sum(chances) <= 1.001
    assert [round(person.angles["left_knee"]) for person in people] == [180, 180, 50, 90, 180]


@given(
    pose=st.sampled_from(CLASSES),
    seed=st.integers(0, 1000),
    scale=st.floats(1e-3, 50),
    shift=st.floats(-1000, 5000),
    flipped=st.booleans(),
    swapped=st.booleans(),
    layout=st.sampled_from(["coco17", "openpose18", "body25", "blazepose33", "kinect20"]),
)
def test_position_scale_mirroring_and_layout_change_nothing(
    client, pose, seed, scale, shift, flipped, swapped, layout
):
    original, moved = (
        figure(pose, np.random.default_rng(seed), name, wobble=25) for name in ("coco17", layout)
    )
    if swapped and layout == "coco17":
        moved = moved[COCO17.mirror]
    axes = [-1 if flipped else 1, -1 if layout == "kinect20" else 1]
    moved = np.where(moved == 0, 0, (moved * axes + shift + 0.123) * scale)
    # Small numbers would otherwise be taken for fractions, whose aspect is unknown.
    [after] = client.posture(moved, space="world" if layout == "kinect20" else "pixels").people
    [before] = client.posture(original).people
    assert scores(after) == pytest.approx(scores(before), abs=2e-3)


@pytest.mark.parametrize(
    "hidden", [("hip",), ("hip", "knee", "ankle"), ("shoulder", "knee"), ("",)]
)
def test_posture_is_null_when_the_joints_in_view_cannot_decide(client, hidden):
    assert client.posture(without(figure("standing"), *hidden)).people[0].posture is None


def test_without_legs_it_answers_only_where_the_rest_decides(client):
    bodies = [without(figure(pose), "knee", "ankle") for pose in ("standing", "cheering")]
    arms_hanging, arms_up = client.posture(np.array(bodies)).people
    assert (arms_hanging.posture.label, arms_up.posture) == ("standing", None)


@given(st.sampled_from(["standing", "sitting", "crouching"]), st.floats(0, 0.44))
def test_legs_that_were_only_guessed_change_nothing(client, legs, score):
    is_leg = [joint.endswith(("knee", "ankle")) for joint in COCO17.joints]
    body = np.where(np.c_[is_leg], figure(legs), figure("cheering"))
    guessed = np.c_[body, np.where(is_leg, score, 0.9)]
    hidden = np.c_[without(body, "knee", "ankle"), np.where(is_leg, 0, 0.9)]
    one, other = client.posture([{"keypoints": guessed}, {"keypoints": hidden}]).people
    assert one.posture == other.posture


def test_someone_who_lies_is_named_from_faint_joints(client):
    [person] = client.posture([{"keypoints": np.c_[figure("lying"), np.full(17, 0.35)]}]).people
    assert person.posture.label == "lying"


def test_a_posture_that_depends_on_an_unknown_aspect_is_null(client):
    leaning = figure("standing")
    leaning[:11, 0] += (leaning[11, 1] - leaning[:11, 1]) * 0.5
    bodies = np.array([figure("standing"), leaning]) / 1000
    unsized = client.posture(bodies, space="fractions").people
    assert (unsized[0].posture.label, unsized[1].posture) == ("standing", None)
    assert client.posture(bodies, space="fractions", width=900, height=900).people[1].posture


def test_a_stream_tells_when_a_posture_becomes_unknown(client):
    standing, hidden = figure("standing"), without(figure("standing"), "hip", "knee", "ankle")
    frames = np.repeat(
        [hidden, standing, hidden, standing, hidden, standing], [15, 10, 5, 10, 15, 10], 0
    )
    with client.streams.open() as stream:
        events = stream.send_joints(frames, fps=10).events
    told = [(event.label, event.start) for event in events]
    assert told == [("standing", 1.5), ("unknown", 4), ("standing", 5.5)]


def test_one_side_of_the_body_is_enough(client):
    body = figure("crouching")
    body[[joint.startswith("left") for joint in COCO17.joints]] = 0
    [person] = client.posture(body).people
    assert (person.posture.label, person.angles["left_knee"]) == ("crouching", None)


def test_a_body_that_fits_no_class_has_no_label(client):
    handstand, dot = figure("cheering") * [1, -1], np.full((17, 2), 7)
    for person in client.posture([handstand, dot]).people:
        assert (person.posture.label, len(person.posture.alternatives)) == (None, 3)


def test_the_builtin_keeps_its_accuracy_on_the_published_test_rows(client, test_data):
    rows = np.loadtxt(test_data / "posture/X_test.txt", delimiter=",")
    truths = np.array(CLASSES)[np.loadtxt(test_data / "posture/Y_test.txt", dtype=int)]
    people = client.posture(rows).people
    right = [p.posture.label == truth for p, truth in zip(people, truths, strict=True) if p.posture]
    assert sum(right) >= 0.96 * len(truths)  # A null counts as wrong.
    assert np.mean(right) >= 0.97
    assert np.mean(right) == pytest.approx(
        client.models.get("builtin-postures").card.report.accuracy
    )


def test_a_whole_videos_people_are_answered_in_order(client):
    people = client.posture(np.array([figure(pose) for pose in CLASSES] * 1100)).people
    assert [person.posture.label for person in people] == CLASSES * 1100


def test_people_in_a_videos_results_are_told_their_frames(client):
    one = {"keypoints": figure("standing").tolist()}
    frames = [{"frame_id": at, "instances": [one] * count} for at, count in enumerate([2, 0, 1])]
    assert [p.frame for p in client.posture({"instance_info": frames}).people] == [0, 0, 2]
    unknown = {"keypoints": [None] * 17}
    people = client.posture({"people": [None, unknown, one]}).people
    assert [(p.frame, bool(p.posture)) for p in people] == [(None, False)] * 2 + [(None, True)]


def test_a_pose_reply_in_a_sensors_layout_is_not_read_upside_down(client):
    frames = filmed(perform(["clap"])[0], "kinect20").tolist()
    named = [
        [
            {"name": n, "x": x, "y": y, "score": 0.9}
            for n, (x, y) in zip(KINECT20.joints, frame, strict=True)
        ]
        for frame in frames
    ]
    for given_as in (frames, named):
        assert [g.label for g in client.gestures(given_as, fps=30).gestures] == ["clap"]


def test_nobody_is_an_empty_list(client):
    assert client.posture({"version": 1.3, "people": []}).people == client.posture([]).people == []


def test_mistakes_are_explained(client):
    with pytest.raises(InvalidRequestError, match="skeleton"):
        client.posture([1, 2, 3])
    with pytest.raises(NotFoundError, match="list of models"):
        client.posture(figure("standing"), model="absent")


def test_a_portrait_has_no_posture(client, photo):
    assert client.pose(photo).people[0].posture is None


@pytest.mark.parametrize("layout", [layout.name for layout in BODIES])
def test_a_pose_reply_has_postures_and_can_be_sent_back(client, test_data, layout):
    photo = test_data / "keypoint_files/openpose_v1.0_coco18/random.jpg"
    reply = client.pose(photo, skeleton=layout, max_people=1)
    [again] = client.posture(reply).people
    assert again.posture.label == reply.people[0].posture.label == "standing"
    # Human3.6M has no ears, so its nose stands in for the head, a few pixels away.
    tolerance = 0.01 if layout == "h36m17" else 2e-3
    assert scores(again) == pytest.approx(scores(reply.people[0]), abs=tolerance)
    # An ankle's angle goes by the heel, which only some layouts have.
    has_heels = any(joint.name == "left_heel" for joint in reply.people[0].keypoints)
    for name, angle in reply.people[0].angles.items():
        if has_heels or not name.endswith("ankle"):
            assert again.angles[name] == pytest.approx(angle, abs=0.2)


def test_real_openpose_and_alphapose_files_are_read(client, test_data):
    files = sorted((test_data / "keypoint_files").glob("*/*.json"))
    assert len(files) > 15
    for file in files:
        document = json.loads(file.read_text())
        people = client.posture(file).people
        assert len(people) == len(document if isinstance(document, list) else document["people"])
        if file.parent.name.endswith(("v1.2_coco18", "body25_one")):  # from the waist up
            assert people[0].posture is None
