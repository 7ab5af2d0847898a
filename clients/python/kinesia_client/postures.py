"""Posture from joints."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from kinesia_client.pose import BodyLayout
from kinesia_client.transport import Calls
from kinesia_client.types import PostureResult


class PostureCalls(Calls):
    def posture(
        self, joints: Any, *, skeleton: BodyLayout | None = None, model: str | None = None
    ) -> PostureResult:
        """The posture and the joint angles of people whose joints are known.

        `joints` is a keypoint file (its path, bytes or parsed JSON), a result of `pose`, or numbers
        as a list or an array: one person's, or (people, joints, 2 or 3).
        """
        if isinstance(joints, str | os.PathLike):
            joints = Path(joints).read_bytes()
        if not isinstance(joints, bytes):
            plain = msgspec.to_builtins(joints, enc_hook=lambda array: array.tolist())
            joints = msgspec.json.encode(_as_file(plain))
        query = {"skeleton": skeleton, "model": model}
        return self._transport.call(PostureResult, "POST", "/v1/posture", query, content=joints)


def _as_file(given: Any) -> Any:
    if isinstance(given, Mapping):
        return given
    first = next((item for item in given if item is not None), None)
    if not given or (isinstance(first, Mapping) and "x" not in first):
        return given
    are_people = isinstance(first, list | tuple) and len(first) > 4
    return [{"keypoints": person} for person in given] if are_people else {"keypoints": given}
