"""A row for each example. A dataset that is already stored gets its rows when it is next used."""

import sqlalchemy as sa
from alembic import op

revision = "datasets_1"
down_revision = None
depends_on = "training_1"


def upgrade() -> None:
    op.add_column(
        "datasets", sa.Column("is_indexed", sa.Boolean, nullable=False, server_default=sa.false())
    )
    for count in ("flagged", "unchecked"):
        op.add_column("datasets", sa.Column(count, sa.Integer, nullable=False, server_default="0"))
    op.create_table(
        "dataset_parts",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("dataset_id", sa.String, index=True),
        sa.Column("key", sa.String, nullable=False),
        sa.Column("layouts", sa.JSON, nullable=False),
        sa.Column("unerased", sa.JSON, nullable=False),
        sa.Column("due", sa.DateTime, index=True),
    )
    op.create_table(
        "dataset_items",
        sa.Column("part_id", sa.String, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("label", sa.String),
        sa.Column("uploaded_label", sa.String),
        sa.Column("person", sa.String),
        sa.Column("held_out", sa.Boolean, nullable=False),
        sa.Column("media", sa.String, nullable=False),
        sa.Column("checked", sa.Boolean, nullable=False),
        sa.Column("flag", sa.String),
        sa.Column("fingerprint", sa.LargeBinary, nullable=False, index=True),
        sa.Column("suffix", sa.String, nullable=False),
        sa.Column("extents", sa.JSON, nullable=False),
        sa.Column("layout", sa.Integer),
        sa.Column("joints", sa.LargeBinary),
    )
