"""A place on the floor, and how well it is known in each direction.

The 2×2 algebra is written out, which is some twenty times faster than NumPy at this size.
"""

import math
from typing import NamedTuple, Self


class Estimate(NamedTuple):
    """Metres, and their covariance."""

    x: float
    y: float
    xx: float = 0
    xy: float = 0
    yy: float = 0

    @property
    def uncertainty(self) -> float:
        return math.sqrt(self.xx + self.yy)

    def doubted_along(self, dx: float, dy: float) -> Self:
        """With one more source of error, whose standard deviation is this vector."""
        return self._replace(xx=self.xx + dx * dx, xy=self.xy + dx * dy, yy=self.yy + dy * dy)

    def doubted(self, metres: float) -> Self:
        return self._replace(xx=self.xx + metres**2, yy=self.yy + metres**2)

    def distance(self, other: Self) -> float:
        return math.hypot(other.x - self.x, other.y - self.y)

    def surprise(self, other: Self) -> float:
        """How far apart the two are, in standard deviations."""
        xx, xy, yy = self._inverse_of_sum(other)
        dx, dy = other.x - self.x, other.y - self.y
        return math.sqrt(max(xx * dx * dx + 2 * xy * dx * dy + yy * dy * dy, 0))

    def fused(self, other: Self) -> "Estimate":
        """The likeliest place given both: each counts most in the direction that it knows best."""
        xx, xy, yy = self._inverse_of_sum(other)
        a, b = self.xx * xx + self.xy * xy, self.xx * xy + self.xy * yy  # the Kalman gain
        c, d = self.xy * xx + self.yy * xy, self.xy * xy + self.yy * yy
        dx, dy = other.x - self.x, other.y - self.y
        return Estimate(
            self.x + a * dx + b * dy,
            self.y + c * dx + d * dy,
            a * other.xx + b * other.xy,
            a * other.xy + b * other.yy,
            c * other.xy + d * other.yy,
        )

    def _inverse_of_sum(self, other: Self) -> tuple[float, float, float]:
        xx, xy, yy = self.xx + other.xx, self.xy + other.xy, self.yy + other.yy
        determinant = xx * yy - xy * xy
        return yy / determinant, -xy / determinant, xx / determinant
