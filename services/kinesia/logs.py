"""How every process logs."""

import logging


def configure_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("kinesia").setLevel(logging.INFO)
    logging.getLogger("kinesia_workers").setLevel(logging.INFO)
