"""The service's own state, and access to it."""

from typing import Annotated

from msgspec import Meta, Struct


class Health(Struct):
    """The service can answer. `workers` counts those that serve each queue."""

    status: str
    version: str
    workers: dict[str, int]


class TicketRequest(Struct, forbid_unknown_fields=True):
    path: Annotated[
        str, Meta(pattern="^/v1/", max_length=500, description="A socket, a feed or an artifact.")
    ]


class Ticket(Struct):
    """Stands in for the key on one path, as `?ticket=`, for `expires_in` seconds."""

    ticket: str
    expires_in: int
