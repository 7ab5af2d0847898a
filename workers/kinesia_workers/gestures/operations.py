"""What the workers do for `/v1/gestures`."""

import re
from codecs import BOM_UTF8
from dataclasses import replace

from kinesia.contracts.gestures import GESTURES, LONG_GESTURES, GesturesRequest, GesturesResult
from kinesia.formats.sequences import EncodedSequence, Recording, decode_sequence, read_sequence
from kinesia.formats.skeleton_logs import read_log
from kinesia_workers.gestures.model import gesture_model
from kinesia_workers.runtime.handlers import handles_each
from kinesia_workers.runtime.worker import Worker

_STARTS_AS_JSON = re.compile(rb"\s*[{\[]")


@handles_each(GESTURES)
@handles_each(LONG_GESTURES)
def find_gestures(worker: Worker, request: GesturesRequest) -> GesturesResult:
    model, recording = gesture_model(worker.settings, request.models), _read(request.body)
    if request.options.mirrored:
        recording = replace(recording, keypoints=recording.keypoints.sides_swapped())
    find = model.find if request.options.segment else model.name_whole
    return GesturesResult(find(recording))


def _read(body: bytes) -> Recording:
    """The bytes say which it is, since clients mislabel them."""
    body = body.removeprefix(BOM_UTF8)
    if _STARTS_AS_JSON.match(body):
        return read_sequence(decode_sequence(body, EncodedSequence))
    return read_log(body.decode(errors="replace"))
