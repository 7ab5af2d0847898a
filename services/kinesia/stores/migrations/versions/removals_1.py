"""Who was erased, and which keys were revoked."""

import sqlalchemy as sa
from alembic import op

revision = "removals_1"
down_revision = None


def upgrade() -> None:
    op.create_table("removals", sa.Column("digest", sa.String, primary_key=True))
