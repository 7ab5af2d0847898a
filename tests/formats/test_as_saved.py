"""Files as programs and people really save them."""

import json
import math

import pytest

from kinesia.contracts.datasets import Rejection
from kinesia_client import InvalidRequestError
from tests.figures import figure, json_lines, zipped
from tests.fuzz.samples import SEQUENCES, read_dataset

ROW = ",".join(map(str, figure("standing").ravel())) + "\n"


def outcomes(kind, files):
    """The label of each example, or the reason for which it is left out."""
    found = read_dataset(kind, zipped(files))
    return [item.reason if isinstance(item, Rejection) else item.label for item in found]


@pytest.mark.parametrize("gap", ["NaN", "inf", "n/a", "#DIV/0!", "#N/A"])
def test_a_gap_among_labels_is_no_class(gap):
    found = outcomes("postures", {"X.csv": ROW * 3, "Y.csv": f"0\n{gap}\nnone\n"})
    assert found == ["0", f"Its label in Y.csv is {gap}. Fill it in.", "none"]


def test_a_stray_word_among_numbered_labels_is_no_class():
    files = {"X.csv": ROW * 3, "Y.csv": "0\nabout 0\nlie\n", "labels.txt": "sit\nlie\n"}
    assert outcomes("postures", files) == ["sit", "labels.txt names no class 'about 0'.", "lie"]


def test_a_label_may_hold_joiners():
    labels = ["🧘\N{ZWJ}♀️", "می\N{ZWNJ}نشیند"]
    lines = json_lines(dict.fromkeys(labels, "standing"), 1)
    assert outcomes("postures", {"a.jsonl": lines}) == labels


@pytest.mark.parametrize("indent", [None, 2])
def test_gestures_may_be_a_json_list(indent):
    clips = [SEQUENCES[2] | {"label": label} for label in "ab"]
    assert outcomes("gestures", {"a.json": json.dumps(clips, indent=indent)}) == ["a", "b"]


def test_an_empty_file_is_listed():
    assert outcomes("postures", {"a.jsonl": ""}) == ["It is empty. Export it again."]


@pytest.mark.parametrize("kind", ["postures", "hands", "gestures", "poses"])
@pytest.mark.parametrize("indent", [None, 2])
def test_the_nan_that_python_writes_is_named(kind, indent):
    [reason] = outcomes(kind, {"a.json": json.dumps({"a": [math.nan]}, indent=indent)})
    assert "Write null" in reason


def test_that_nan_is_named_in_a_request(client):
    for call in (client.posture, client.gestures):
        with pytest.raises(InvalidRequestError, match=r"'NaN.*Write null"):
            call(json.dumps({"a": [math.nan]}).encode())
