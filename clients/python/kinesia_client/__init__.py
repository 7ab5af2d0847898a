"""The Python SDK for Kinesia. The types of its results are in `kinesia_client.types`."""

from kinesia_client.client import Kinesia
from kinesia_client.errors import (
    AccessError,
    ApiError,
    ConflictError,
    InvalidRequestError,
    KinesiaError,
    NotFoundError,
    TooLargeError,
    UnavailableError,
    UnreachableError,
)
from kinesia_client.jobs import JobError

__all__ = [
    "AccessError",
    "ApiError",
    "ConflictError",
    "InvalidRequestError",
    "JobError",
    "Kinesia",
    "KinesiaError",
    "NotFoundError",
    "TooLargeError",
    "UnavailableError",
    "UnreachableError",
]
