"""The process in which one attempt runs: `python -m` this, with a job id, an attempt and a folder.

It can be killed at any moment, and its memory then goes back to the system.
"""

import os
import shutil
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

from kinesia.logs import configure_logging
from kinesia.settings import Settings


def _die_with_supervisor(folder: Path) -> None:
    os.read(sys.stdin.fileno(), 1)  # The supervisor holds this pipe's other end, and never writes.
    shutil.rmtree(folder, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def main(job_id: str, attempt: str, folder: str) -> None:
    configure_logging()
    settings = Settings.load()
    os.nice(settings.job_niceness)
    threading.Thread(target=_die_with_supervisor, args=(Path(folder),), daemon=True).start()

    # These take a second to import, which must not be taken from requests either.
    from kinesia.stores.jobs import Claim, LostClaimError
    from kinesia_workers.training.job import RunningJob

    with suppress(LostClaimError):
        RunningJob(settings, Claim(job_id, int(attempt)), Path(folder)).run()


if __name__ == "__main__":
    main(*sys.argv[1:])
