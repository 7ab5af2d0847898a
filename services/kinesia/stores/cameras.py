"""The lasting parts of the map: its cameras and its floor plan."""

import re
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from kinesia.contracts.cameras import MAX_CAMERAS, Calibration, Measurements, Placement
from kinesia.contracts.map import Plan
from kinesia.errors import ConflictError, InvalidError, NotFoundError
from kinesia.places.geometry import Optics
from kinesia.stores.database import Store, Table

_NAME = re.compile(r"\w[\w .-]{0,63}")
_OPTICS = msgspec.json.Decoder(Optics)


class CameraRow(Table):
    __tablename__ = "cameras"

    name: Mapped[str] = mapped_column(primary_key=True)
    optics: Mapped[str]  # as JSON

    def read(self) -> Optics:
        return _OPTICS.decode(self.optics)

    def write(self, optics: Optics) -> None:
        self.optics = msgspec.json.encode(optics).decode()


class PlanRow(Table):
    __tablename__ = "plans"

    id: Mapped[int] = mapped_column(primary_key=True)
    extent: Mapped[dict[str, Any]]
    png: Mapped[bytes]


class CameraStore(Store):
    def put(self, name: str, placement: Placement) -> Optics:
        if not _NAME.fullmatch(name):
            raise InvalidError(
                "A camera's name is up to 64 letters, digits, spaces, dots, hyphens and "
                "underscores, and starts with a letter or a digit."
            )
        with self.database.write(adds=True) as session:
            if row := session.get(CameraRow, name, with_for_update=True):
                optics = row.read()
                optics.move(_settled(placement, optics.placement.identify))
            elif session.scalars(select(func.count(CameraRow.name))).one() >= MAX_CAMERAS:
                raise ConflictError(f"{MAX_CAMERAS} cameras are the limit. Delete one first.")
            else:
                row, optics = CameraRow(name=name), Optics(_settled(placement, True))
            row.write(optics)
            session.add(row)
        return optics

    def calibrate(self, name: str, given: Measurements) -> Calibration:
        with self.database.write() as session:
            row = _find(session, name, lock=True)
            optics = row.read()
            calibration = optics.calibrate(given)
            row.write(optics)
        return calibration

    def get(self, name: str) -> Optics:
        with self.database.read() as session:
            return _find(session, name).read()

    def calibrated(self, name: str) -> Optics:
        optics = self.get(name)
        if not (optics.face or optics.floor):
            raise ConflictError(
                f"The camera {name} is not calibrated. Use `kinesia cameras calibrate`, or POST to "
                f"/v1/cameras/{name}/calibration an `image` of a face with its `distance`, or four "
                "floor `points`."
            )
        return optics

    def all(self) -> dict[str, Optics]:
        rows = self.database.fetch("SELECT name, optics FROM cameras")
        return {name: _OPTICS.decode(optics) for name, optics in sorted(rows)}

    def delete(self, name: str) -> None:
        with self.database.write() as session:
            session.delete(_find(session, name, lock=True))


class PlanStore(Store):
    def put(self, plan: Plan, png: bytes) -> None:
        with self.database.write(adds=True) as session:
            session.merge(PlanRow(id=1, extent=msgspec.to_builtins(plan), png=png))

    def get(self) -> tuple[Plan, bytes]:
        with self.database.read() as session:
            if (row := session.get(PlanRow, 1)) is None:
                raise NotFoundError("The map has no floor plan. PUT one at /v1/map/plan.")
        return Plan(**row.extent), row.png

    def extent(self) -> Plan | None:
        rows = self.database.fetch("SELECT CAST(extent AS TEXT) FROM plans")
        return msgspec.json.decode(rows[0][0], type=Plan) if rows else None

    def delete(self) -> None:
        with self.database.write() as session:
            session.execute(delete(PlanRow))


def _settled(placement: Placement, identify: bool | None) -> Placement:
    """A change that does not mention `identify` must not undo someone's choice to turn it off."""
    return placement if placement.identify is not None else replace(placement, identify=identify)


def _find(session: Session, name: str, *, lock: bool = False) -> CameraRow:
    row = _NAME.fullmatch(name) and session.get(CameraRow, name, with_for_update=lock or None)
    if not row:
        raise NotFoundError(
            f"There is no camera {name[:64]!r}. Add it with `kinesia cameras put` or "
            "PUT /v1/cameras/NAME, and calibrate it."
        )
    return row
