"""Jobs: watching them, stopping them, and fetching what they make."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import httpx
from tqdm import tqdm

from kinesia_client.errors import KinesiaError, UnavailableError, UnreachableError
from kinesia_client.transport import Calls, Transport, problem_in, segment
from kinesia_client.types import Job, Page

# A job outlives a restart of the service, so waiting for one does too.
_OUTAGE_SECONDS = 60
_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"


class JobError(KinesiaError):
    """A job failed, or was canceled."""

    def __init__(self, job: Job) -> None:
        super().__init__(job.error or f"The job was {job.state}.")
        self.job = job


class LiveJob(Job, dict=True):
    """A job as it was last read, with the calls that act on it."""

    @classmethod
    def call(cls, transport: Transport, method: str, path: str, *query: Any, **body: Any) -> Self:
        """Make a call that answers with a job."""
        job = transport.call(cls, method, path, *query, **body)
        vars(job)["transport"] = transport
        return job

    @property
    def _transport(self) -> Transport:
        transport: Transport = vars(self)["transport"]
        return transport

    def refresh(self) -> Self:
        return self._become(self._transport.call(Job, "GET", f"/v1/jobs/{self.id}"))

    def cancel(self) -> Self:
        return self._become(self._transport.call(Job, "POST", f"/v1/jobs/{self.id}/cancel"))

    def artifact(self, name: str) -> bytes:
        return self._transport.send("GET", f"/v1/jobs/{self.id}/artifacts/{segment(name)}").content

    def download(self, name: str, path: str | os.PathLike[str]) -> Path:
        """Save one artifact, however large. The file appears only once it is whole."""
        target = Path(path)
        partial = target.with_name(f".{target.name}.{self.id}")
        address = f"/v1/jobs/{self.id}/artifacts/{segment(name)}"
        try:
            with self._transport.http.stream("GET", address) as response:
                if not response.is_success:
                    raise problem_in(response)
                with partial.open("wb") as file:
                    file.writelines(response.iter_bytes())
            return partial.replace(target)
        except httpx.TransportError as error:
            raise UnreachableError(f"The download of {name} broke off ({error}).") from error
        finally:
            partial.unlink(missing_ok=True)

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Save every artifact in a folder."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        return [self.download(name, Path(folder, Path(name).name)) for name in self.artifacts]

    def _become(self, job: Job) -> Self:
        for name in job.__struct_fields__:
            setattr(self, name, getattr(job, name))
        return self

    def _finish(self, timeout: float | None, progress: bool | None) -> None:
        started = heard = time.monotonic()
        hidden = None if progress is None else not progress
        with tqdm(total=1, bar_format=_BAR, disable=hidden, leave=False) as bar:
            while self.state in ("queued", "running"):
                waited = time.monotonic() - started
                if timeout is not None and waited > timeout:
                    raise TimeoutError(f"The job {self.id} is still {self.state}. It goes on.")
                time.sleep(min(0.1 + waited / 50, 1))
                try:
                    self.refresh()
                    heard = time.monotonic()
                except (UnreachableError, UnavailableError):
                    if time.monotonic() - heard > _OUTAGE_SECONDS:
                        raise
                bar.n = self.progress
                bar.set_postfix(self.epochs[-1] if self.epochs else {}, refresh=False)
                bar.set_description_str(self.stage or self.state)
        if self.state != "succeeded":
            raise JobError(self)


class JobHandle(LiveJob):
    def wait(self, timeout: float | None = None, *, progress: bool | None = None) -> Self:
        """The job once it has succeeded, or a `JobError`. A terminal shows a progress bar."""
        self._finish(timeout, progress)
        return self


def id_of(thing: Any) -> str:
    """The id of a job or a dataset, or the id itself."""
    return thing if isinstance(thing, str) else str(thing.id)


class JobCalls(Calls):
    def get(self, job: Job | str) -> JobHandle:
        return JobHandle.call(self._transport, "GET", f"/v1/jobs/{segment(id_of(job))}")

    def list(self, *, state: str | None = None, kind: str | None = None) -> Iterator[Job]:
        """Every job, newest first."""
        return self._transport.list(Page[Job], "/v1/jobs", {"state": state, "kind": kind})

    def cancel(self, job: Job | str) -> Job:
        return self._transport.call(Job, "POST", f"/v1/jobs/{segment(id_of(job))}/cancel")

    def delete(self, job: Job | str) -> None:
        """Stop a job, and delete it with its artifacts."""
        self._transport.send("DELETE", f"/v1/jobs/{segment(id_of(job))}")
