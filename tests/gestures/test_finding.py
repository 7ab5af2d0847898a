"""/v1/gestures with the built-in model."""

import gzip
import json

import numpy as np
import pytest

from kinesia.formats.skeletons import COCO17, KINECT20
from kinesia_client import InvalidRequestError
from tests.performers import as_line, as_log, filmed, perform
from tools.gesture_sets import captured, public_set

SHOWN = ["clap", "flick_right", "clap"]
FRAMES, SEGMENTS = perform(SHOWN)


def labels(result):
    return [gesture.label for gesture in result.gestures if gesture.label]


def test_gestures_are_found_where_they_are_with_their_best_three_labels(client):
    gestures = client.gestures(FRAMES, fps=30).gestures
    for gesture, segment in zip(gestures, SEGMENTS, strict=True):
        assert gesture.label == gesture.alternatives[0].label == segment["label"]
        assert gesture.start == pytest.approx(segment["start"], abs=12)
        assert gesture.end == pytest.approx(segment["end"], abs=12)
        assert gesture.start_time == pytest.approx(gesture.start / 30, abs=0.04)
        first, second, third = (other.score for other in gesture.alternatives)
        assert gesture.score == first >= second >= third


@pytest.mark.parametrize("layout", ["blazepose33", "coco17", "openpose18", "body25"])
def test_a_webcam_in_any_layout_will_do(client, layout):
    assert labels(client.gestures(filmed(FRAMES, layout), fps=30)) == SHOWN


@pytest.mark.parametrize("fps", [10, 24, 120])
def test_any_frame_rate_will_do(client, fps):
    assert labels(client.gestures(perform(SHOWN, fps=fps)[0], fps=fps)) == SHOWN


def test_gestures_with_no_pause_between_them_are_split(client):
    assert labels(client.gestures(perform(SHOWN, pause=0)[0], fps=30)) == SHOWN


def test_flicks_are_named_by_direction_with_either_hand(client):
    frames, _ = perform(SHOWN, left_handed=True)
    assert labels(client.gestures(frames, fps=30)) == ["clap", "flick_left", "clap"]


def test_a_selfie_view_keeps_the_performers_own_directions(client):
    own_names = filmed(FRAMES, "coco17") * [-1, 1] + [1280, 0]
    assert labels(client.gestures(own_names, fps=30)) == SHOWN
    assert labels(client.gestures(own_names[:, COCO17.mirror], fps=30, mirrored=True)) == SHOWN


def test_punches_are_named_side_on_with_the_far_arm_hidden(client, test_data):
    """The model learnt these recordings, but they were all made from the front."""
    named = []
    for run in public_set(test_data, "precog"):
        for punch in (s for s in run["segments"] if s["label"].endswith("punch")):
            x, y, z = np.moveaxis(run["frames"][punch["start"] : punch["end"]], -1, 0)
            if not z.all():  # The sensor lost them.
                continue
            far, way = ("left", 1) if punch["label"] == "right_punch" else ("right", -1)
            frames = filmed(np.dstack([way * (z - z.mean()), y, 3 - way * x]), "coco17")
            frames[:, [COCO17.index[f"{far}_{part}"] for part in ("elbow", "wrist")]] = np.nan
            named += [client.gestures(frames, fps=run["fps"], segment=False).gestures[0].label]
    assert named.count("punch") > len(named) / 2


@pytest.mark.parametrize("shown", ["wave", "wave_both", "wave_overhead"])
def test_a_wave_is_a_wave_with_one_arm_or_both(client, shown):
    frames, _ = perform([shown])
    for seen in (frames, filmed(frames, "coco17")):
        assert labels(client.gestures(seen, fps=30)) == ["wave"]


def test_a_raised_hand_is_no_wave(client):
    frames, _ = perform(["reach"])
    for seen in (frames, filmed(frames, "coco17")):
        assert labels(client.gestures(seen, fps=30)) == []


def test_people_who_only_walk_make_no_gesture(client, test_data):
    walks = captured(test_data, ["subject_7", "walking"])
    assert [label for walk in walks for label in labels(client.gestures(walk))] == []


def test_legs_need_not_be_in_view(client):
    frames = filmed(FRAMES, "coco17")
    frames[:, COCO17.index["left_hip"] :] = np.nan
    assert labels(client.gestures(frames, fps=30)) == SHOWN


@pytest.mark.parametrize("seed", range(5))
def test_lost_frames_and_joints_and_a_gap_in_time_change_no_label(client, seed):
    rng, frames = np.random.default_rng(seed), FRAMES.copy()
    frames[rng.random(frames.shape[:2]) < 0.1] = 0
    rows = [None if at % 7 == 3 else frame for at, frame in enumerate(frames)]
    times = np.arange(len(rows)) / 30 + 1.7e9
    times[SEGMENTS[1]["start"] - 15 :] += 600
    assert labels(client.gestures(rows, times=times)) == SHOWN


@pytest.mark.parametrize("segment", [True, False])
def test_standing_still_and_unknown_movements_get_no_label(client, segment):
    still = FRAMES[0] + np.random.default_rng(0).normal(0, 0.01, (300, 20, 3))
    drifting = still + np.linspace([-1, 0, 0], [1, 0, 1], 300)[:, None]
    for frames in (still, drifting, perform(["squat"])[0]):
        assert labels(client.gestures(frames, fps=30, segment=segment)) == []


def test_a_sequence_can_be_taken_as_one_gesture(client):
    frames, _ = perform(["clap"], pause=5)
    (gesture,) = client.gestures(frames, fps=30, segment=False).gestures
    assert (gesture.label, gesture.start, gesture.end) == ("clap", 0, len(frames))


@pytest.mark.parametrize("segment", [True, False])
@pytest.mark.parametrize(
    "frames", [[], [None, []], np.zeros((40, 20, 3)), np.ones((40, 17, 2)), FRAMES[:1], FRAMES[:3]]
)
def test_next_to_nothing_is_ordinary_input(client, frames, segment):
    assert labels(client.gestures(frames, fps=30, segment=segment)) == []


@pytest.mark.parametrize("media", ["text/plain", "application/x-www-form-urlencoded"])
def test_a_kinect_log_gives_what_its_sequence_gives(http, media):
    from_log, from_json = (
        http.post("/v1/gestures", content=body, headers={"Content-Type": media}).json()["gestures"]
        for body in (as_log(FRAMES), as_line(FRAMES))
    )
    assert [gesture["label"] for gesture in from_log] == SHOWN
    for one, other in zip(from_log, from_json, strict=True):
        assert one["start"] == pytest.approx(other["start"], abs=1)


def test_people_from_pose_can_be_sent_as_they_are(client, photo):
    (person,) = client.pose(photo, max_people=1).people
    (gesture,) = client.gestures([person] * 20 + [None], fps=15, segment=False).gestures
    assert (gesture.label, gesture.end) == (None, 21)


def test_a_long_sequence_gives_every_gesture(client):
    assert labels(client.gestures(np.tile(FRAMES, (20, 1, 1)), fps=30)) == SHOWN * 20


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "no frames"),
        (b"\xff\xd8\xff\xe0 a photo", "no frames"),
        (b'{"fps": 30, "frames": [', "not one JSON object"),
        (b'{"take": 3}', "no joints"),
        (b'{"fps": 0, "frames": []}', "fps"),
        (b'{"frames": []}', "`fps`, or `times`"),
        (b'{"fps": 30, "frames": [[[1, 2]]]}', "has 1 joints"),
        (b'{"fps": 30, "frames": [[["a", 2]]]}', r"frames\[0\]: A joint holds 'a'"),
        (
            as_line(FRAMES[:9] * np.c_[[1, 1e300, *[1] * 7]][..., None]),
            r"frames\[1\] .* out of range",
        ),
        (b'{"fps": 30, "skeleton": "hand21", "frames": []}', "hand21"),
        (as_line(FRAMES[:9], times=[0]), "1 times for 9 frames"),
        (as_line(FRAMES[:9], times=[*range(0, 297, 33)]), "not milliseconds"),
        (as_line(FRAMES[:9], skeleton="coco17"), "coco17 has 17 joints"),
        (as_line(FRAMES[:9], scores=[[1] * len(KINECT20)]), "each of the 9 frames"),
        (as_line(np.ones((2, 17, 5))), "Every joint must be"),
        (as_line(FRAMES[:9], fps=None, times=[*range(9)]), "frame numbers"),
        (json.dumps({"fps": 30, "frames": [None] * 500_001}), "over the limit"),
        (json.dumps({"fps": 1, "frames": [None] * 30_000}), "over 6 hours"),
    ],
    ids=lambda value: value if len(value) < 40 else "body",
)
def test_bad_input_is_refused_with_its_cause(client, body, cause):
    with pytest.raises(InvalidRequestError, match=cause):
        client.gestures(body.encode() if isinstance(body, str) else body)


def test_the_command_reads_files_and_goes_on_past_a_bad_one(cli, tmp_path):
    files = [tmp_path / name for name in ("bad.log", "take.log", "take.json.gz")]
    files[0].write_text("1 2 3\n")
    files[1].write_text(as_log(FRAMES))
    files[2].write_bytes(gzip.compress(as_line(FRAMES).encode()))
    run = cli("gestures", *files)
    results = [json.loads(line)["gestures"] for line in run.stdout.splitlines()]
    assert [[gesture["label"] for gesture in result] for result in results] == [SHOWN, SHOWN]
    assert run.returncode == 1
    assert "bad.log: Line 1 has 3 values" in run.stderr
    assert "3 gestures" in cli("gestures", "--text", files[1]).stdout
