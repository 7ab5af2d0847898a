from typing import Annotated

from kinesia.api.adapter.bodies import JSON, RAW, RawBody
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.models import choose_models
from kinesia.contracts.gestures import (
    GESTURE_SETS,
    GESTURES,
    LONG_GESTURES,
    GesturesOptions,
    GesturesRequest,
    GesturesResult,
)
from kinesia.contracts.operation import Reply
from kinesia.contracts.sequences import Sequence
from kinesia.contracts.uploads import Upload

resource = Resource("gestures", "infer")

_QUICK_BYTES = 512 * 1024

SequenceOrLog = Annotated[bytes, RawBody(((JSON, Sequence), (RAW, Upload)))]


@resource.post("/v1/gestures")
def find_gestures(sequence: SequenceOrLog, query: GesturesOptions) -> Reply[GesturesResult]:
    """Cut a sequence of one person's joints into gestures, and name each.

    It may also be another tool's results, a table, or a TRC, NTU or Kinect .log file. The bytes say
    which it is, whatever the content type.
    """
    models = choose_models(query.model, GESTURE_SETS.name)
    operation = GESTURES if len(sequence) <= _QUICK_BYTES else LONG_GESTURES
    return service().dispatcher.call(operation, GesturesRequest(sequence, query, models))
