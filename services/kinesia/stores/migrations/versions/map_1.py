"""Cameras, and the floor plan."""

import sqlalchemy as sa
from alembic import op

revision = "map_1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "cameras",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("optics", sa.String, nullable=False),
    )
    op.create_table(
        "plans",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("extent", sa.JSON, nullable=False),
        sa.Column("png", sa.LargeBinary, nullable=False),
    )
