"""The methods that results gain beside their fields: joints by name, as arrays, for supervision."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from supervision import KeyPoints

    from kinesia_client.types import Keypoint

Figures = Literal["people", "hands", "faces"]

# The service takes a joint that scores less for a guess: it gives no angle and is not drawn.
SEEN_SCORE = 0.3


class HasJoints:
    """A person, a hand or a face."""

    __slots__ = ()
    if TYPE_CHECKING:
        keypoints: list[Keypoint]

    @property
    def joints(self) -> "dict[str, Keypoint]":
        """Its joints by name, as in `person.joints["left_wrist"].x`."""
        return {joint.name: joint for joint in self.keypoints}

    def to_numpy(self) -> "NDArray[np.float32]":
        """A row of x, y, z and score for each of `keypoints`. What is unknown is NaN."""
        import numpy as np

        return np.array([(k.x, k.y, k.z, k.score) for k in self.keypoints], np.float32)


class HasFigures:
    """What was found in one image or frame."""

    __slots__ = ()

    def to_numpy(self, of: Figures | None = None) -> "NDArray[np.float32]":
        """Everyone's joints: (figures, joints, 4), as x, y, z and score. With nobody, (0, 0, 4).

        Args:
            of: `people`, `hands` or `faces`. By default, the first that this kind of result has.
        """
        import numpy as np

        arrays = [figure.to_numpy() for figure in self._figures(of)]
        return np.stack(arrays) if arrays else np.empty((0, 0, 4), np.float32)

    def to_supervision(self, of: Figures | None = None) -> "KeyPoints":
        """Everyone's joints for the supervision package, which must be installed.

        An unknown joint is at (0, 0), and neither it nor a guess is `visible`. `data` holds each
        box as `xyxy` and, from a stream or a video, each track as `tracker_id`.

        Args:
            of: `people`, `hands` or `faces`. By default, the first that this kind of result has.
        """
        import numpy as np
        from supervision import KeyPoints

        if not (figures := self._figures(of)):
            return KeyPoints.empty()
        joints, boxes = self.to_numpy(of), [figure.box for figure in figures]
        corners = [(box.x, box.y, box.x + box.width, box.y + box.height) for box in boxes]
        data: dict[str, Any] = {"xyxy": np.array(corners, np.float32)}
        if hasattr(figures[0], "track"):
            data["tracker_id"] = np.array([figure.track for figure in figures])
        return KeyPoints(
            xy=np.nan_to_num(joints[..., :2]),
            class_id=np.zeros(len(figures), int),
            keypoint_confidence=joints[..., 3],
            detection_confidence=np.array([figure.score for figure in figures], np.float32),
            visible=joints[..., 3] >= SEEN_SCORE,
            data=data,
        )

    def _figures(self, of: Figures | None) -> Sequence[Any]:
        name = of or next(name for name in ("people", "hands", "faces") if hasattr(self, name))
        figures: Sequence[Any] = getattr(self, name)
        return figures
