"""Erasures that a kill cannot leave half done, and that PostgreSQL's planner cannot outlive."""

import sqlalchemy as sa
from alembic import op

revision = "identities_2"
down_revision = "identities_1"


def upgrade() -> None:
    op.add_column("gallery", sa.Column("unscrubbed", sa.String))
    if op.get_bind().dialect.name == "postgresql":  # The planner would keep samples of them.
        op.execute(
            "ALTER TABLE identities ALTER name SET STATISTICS 0, ALTER embeddings SET STATISTICS 0"
        )
