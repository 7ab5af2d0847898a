"""The Python SDK for Kinesia. The types of its results are in `kinesia_client.types`."""

from kinesia_client.batches import imap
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
from kinesia_client.evaluations import Evaluation
from kinesia_client.exports import Exporter
from kinesia_client.jobs import JobError, JobHandle
from kinesia_client.sockets import Socket
from kinesia_client.streams import OpenStream
from kinesia_client.trainings import Training
from kinesia_client.videos import VideoJob

__all__ = [
    "AccessError",
    "ApiError",
    "ConflictError",
    "Evaluation",
    "Exporter",
    "InvalidRequestError",
    "JobError",
    "JobHandle",
    "Kinesia",
    "KinesiaError",
    "NotFoundError",
    "OpenStream",
    "Socket",
    "TooLargeError",
    "Training",
    "UnavailableError",
    "UnreachableError",
    "VideoJob",
    "imap",
]
