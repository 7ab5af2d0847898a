"""The key that started a job. For earlier jobs it is unknown, so they are the owner's alone."""

import sqlalchemy as sa
from alembic import op

revision = "jobs_1"
down_revision = "training_1"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("key_id", sa.String))
