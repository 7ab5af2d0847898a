"""Body gestures."""

from typing import Unpack

from kinesia_client.references import ModelInput
from kinesia_client.sequences import SequenceFields, SequenceInput, sequence_bytes
from kinesia_client.transport import Calls
from kinesia_client.types import GesturesResult


class GestureCalls(Calls):
    def gestures(
        self,
        sequence: SequenceInput,
        *,
        segment: bool = True,
        mirrored: bool = False,
        model: ModelInput | None = None,
        **fields: Unpack[SequenceFields],
    ) -> GesturesResult:
        """The gestures in one person's movement, in order.

        `sequence` is a JSON or Kinect .log file, a mapping, or just the frames, with `fps` or
        `times`: an array of frames × joints × 2 or 3, or a person from `pose` (or None) for each.
        """
        query = {"segment": segment, "mirrored": mirrored, "model": model}
        body = sequence_bytes(sequence, fields)
        return self._transport.call(GesturesResult, "POST", "/v1/gestures", query, content=body)
