"""Alert rules, and what they have to send."""

import sqlalchemy as sa
from alembic import op

revision = "alerts_1"
down_revision = None
depends_on = "identities_1"


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("condition", sa.JSON, nullable=False),
        sa.Column("address", sa.String, nullable=False),
        sa.Column("secret", sa.String, nullable=False),
        sa.Column("cooldown", sa.Double, nullable=False),
        sa.Column("discovery", sa.Boolean, nullable=False),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("rule_id", sa.String, nullable=False, index=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("state", sa.String, nullable=False, index=True),
        sa.Column("due", sa.DateTime, nullable=False),
        sa.Column("leased_until", sa.DateTime),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("error", sa.String),
        sa.Column("finished", sa.DateTime),
        sa.Column("event", sa.JSON),
        sa.Column("subject", sa.String, index=True),
        sa.Column("identity_id", sa.String, sa.ForeignKey("identities.id", ondelete="SET NULL")),
        sa.Column("broker", sa.String),
    )
