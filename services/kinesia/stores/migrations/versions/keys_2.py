"""Naming people became a scope of its own. Keys that could do it until then keep it."""

import sqlalchemy as sa
from alembic import op

revision = "keys_2"
down_revision = "keys_1"


def upgrade() -> None:
    keys = sa.table("keys", sa.column("id", sa.String), sa.column("scopes", sa.JSON))
    connection = op.get_bind()
    for key_id, scopes in connection.execute(sa.select(keys.c.id, keys.c.scopes)).all():
        if "infer" in scopes:
            named = [*scopes, "names"]
            connection.execute(sa.update(keys).where(keys.c.id == key_id).values(scopes=named))
