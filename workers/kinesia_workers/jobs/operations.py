"""What a worker of the `jobs` queue does."""

import atexit
from functools import cache, partial
from typing import TYPE_CHECKING

from kinesia.contracts.jobs import START_JOB
from kinesia_workers.runtime.handlers import handles_each, on_start
from kinesia_workers.runtime.worker import Worker

if TYPE_CHECKING:
    from kinesia_workers.jobs.supervisor import Supervisor


@cache
def _supervisor(worker: Worker) -> "Supervisor":
    # Every worker imports this module, and the others must not pay for SQLAlchemy.
    from kinesia_workers.jobs.supervisor import Supervisor

    return Supervisor(worker.settings, worker.extras, partial(worker.post, START_JOB))


@on_start("jobs")
def supervise(worker: Worker) -> None:
    _supervisor(worker).start()
    atexit.register(_supervisor(worker).stop)


@handles_each(START_JOB)
def start_job(worker: Worker, job_id: str) -> bytes:
    _supervisor(worker).offer(job_id)
    return b""
