"""API keys."""

import sqlalchemy as sa
from alembic import op

revision = "keys_1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "keys",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("scopes", sa.JSON, nullable=False),
        sa.Column("camera", sa.String),
        sa.Column("digest", sa.String, nullable=False, unique=True),
    )
