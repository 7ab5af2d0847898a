"""Enrolled people, and the revision of the gallery that they make up."""

import time

import sqlalchemy as sa
from alembic import op

revision = "identities_1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "identities",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("consented_at", sa.DateTime, nullable=False),
        sa.Column("on_map", sa.Boolean, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False, index=True),
        sa.Column("network", sa.String, nullable=False),
        sa.Column("embeddings", sa.LargeBinary, nullable=False),
    )
    gallery = op.create_table(
        "gallery",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("era", sa.BigInteger, nullable=False),
    )
    start = time.time_ns() // 1000
    op.bulk_insert(gallery, [{"id": 1, "revision": start, "era": start}])
