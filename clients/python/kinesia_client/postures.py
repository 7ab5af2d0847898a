"""Posture from joints."""

from collections.abc import Mapping
from typing import Any

import msgspec

from kinesia_client.files import file_bytes, is_file
from kinesia_client.references import ModelInput
from kinesia_client.transport import Calls, json_bytes
from kinesia_client.types import BodyLayout, PostureResult


class PostureCalls(Calls):
    def posture(
        self, joints: Any, *, skeleton: BodyLayout | None = None, model: ModelInput | None = None
    ) -> PostureResult:
        """The posture and the joint angles of people whose joints are known.

        `joints` is a keypoint file (or its parsed JSON), a result of `pose`, or numbers
        as a list or an array: one person's, or (people, joints, 2 or 3).
        """
        if is_file(joints):
            body = file_bytes(joints)
        else:
            plain = msgspec.to_builtins(joints, enc_hook=lambda array: array.tolist())
            body = json_bytes(_as_file(plain))
        query = {"skeleton": skeleton, "model": model}
        return self._transport.call(PostureResult, "POST", "/v1/posture", query, content=body)


def _as_file(given: Any) -> Any:
    if isinstance(given, Mapping):
        return given
    first = next((item for item in given if item is not None), None)
    if not given or (isinstance(first, Mapping) and "x" not in first):
        return given
    are_people = isinstance(first, list | tuple) and len(first) > 4
    return [{"keypoints": person} for person in given] if are_people else {"keypoints": given}
