import numpy as np
import pytest

from kinesia.formats.skeletons import Skeleton
from kinesia_workers.pose.training import scoring

SKELETON = Skeleton("three", ("left_shoulder", "right_hip", "nose"))
UNKNOWN = [np.nan, np.nan]
# Torsos of 100 and 50 pixels, and a person without one.
LABELLED = np.array(
    [[[0, 0], [60, 80], [0, 0]], [[0, 0], [30, 40], UNKNOWN], [[0, 0], UNKNOWN, [0, 0]]]
)


def test_rmse_is_per_coordinate_and_skips_unlabelled_joints():
    predicted = np.nan_to_num(LABELLED, nan=1000) + np.array([6, 8])
    assert scoring.rmse(predicted, LABELLED) == pytest.approx(50**0.5)


def test_pcp_scales_with_each_torso_and_counts_a_missing_answer_wrong():
    predicted = LABELLED + np.array([9, 0])
    predicted[0, 1] = np.nan
    assert scoring.pcp(predicted, LABELLED, SKELETON) == {
        "left_shoulder": [0, 0.5, 0.5, 1, 1, 1],
        "right_hip": [0, 0, 0, 0.5, 0.5, 0.5],
        "nose": [0, 1, 1, 1, 1, 1],
    }


def test_joints_without_a_torso_get_no_curves():
    report = scoring.pose_report(LABELLED + 2, LABELLED, Skeleton("tail", ("a", "b", "c")))
    assert (report.metrics, report.charts) == ({"rmse": 2}, [])
