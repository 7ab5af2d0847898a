"""`python -m kinesia_workers QUEUE`: the process that `kinesia worker` starts and watches."""

import sys

import msgspec

from kinesia.contracts.operation import Queue
from kinesia.logs import configure_logging
from kinesia.settings import Settings
from kinesia_workers.app import run

if __name__ == "__main__":
    configure_logging()
    run(Settings.load(), msgspec.convert(sys.argv[1], Queue))
