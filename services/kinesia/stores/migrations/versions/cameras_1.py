"""A camera need not be on the map, so its optics become one part of its record."""

import json

import sqlalchemy as sa
from alembic import op

revision = "cameras_1"
down_revision = "map_1"


def upgrade() -> None:
    op.alter_column("cameras", "optics", new_column_name="record")
    cameras = sa.table("cameras", sa.column("name", sa.String), sa.column("record", sa.String))
    connection = op.get_bind()
    for name, stored in connection.execute(sa.select(cameras)).all():
        optics = json.loads(stored)
        placement = optics["placement"]
        placement["identify"] = placement.get("identify") is not False
        record = {
            "name": name,
            "optics": optics,
            "room": placement.get("room"),
            "identify": placement["identify"],
        }
        change = sa.update(cameras).where(cameras.c.name == name)
        connection.execute(change.values(record=json.dumps(record)))
