"""Files that no row holds."""

import sqlalchemy as sa
from alembic import op

revision = "files_1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "loose_files",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("due", sa.DateTime, nullable=False),
    )
