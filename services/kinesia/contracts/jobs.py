"""Jobs: anything that takes too long for one request."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from kinesia.contracts.common import PageQuery, Time
from kinesia.contracts.operation import Operation

JobState = Literal["queued", "running", "succeeded", "failed", "canceled"]


class Job(Struct, kw_only=True):
    """Long work, such as a training. Read it again until it is neither queued nor running."""

    id: str
    kind: str
    name: Annotated[
        str | None, Meta(description="Of the model that it makes, or the video file that it reads.")
    ] = None
    state: JobState
    progress: Annotated[float, Meta(description="From 0 to 1.")]
    stage: Annotated[str | None, Meta(description="What it is doing now, in words.")]
    epochs: Annotated[list[dict[str, float]], Meta(description="The metrics of each epoch so far.")]
    attempt: Annotated[int, Meta(description="How many times a worker has started it.")]
    result: Annotated[dict[str, Any] | None, Meta(description="What it yields, by its `kind`.")]
    error: Annotated[str | None, Meta(description="Why it failed, and the cure.")]
    artifacts: Annotated[list[str], Meta(description="Names under /v1/jobs/{id}/artifacts/.")]
    created: Time
    finished: Time | None
    expires: Annotated[Time | None, Meta(description="When it and its artifacts are deleted.")]


class JobQuery(PageQuery, kw_only=True):
    state: JobState | None = None
    kind: Annotated[str, Meta(pattern=r"^[a-z_-]{1,40}$")] | None = None


# It only wakes a worker: it holds a job's id, and the job's row says the rest.
START_JOB = Operation("start_job", "jobs", str, bytes)
