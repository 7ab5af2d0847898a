"""The sweep's command, with the time to start and the memory of the whole stack."""

import statistics
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import click
import httpx
import psutil

from benchmarks.sweep.calls import GROUPS
from benchmarks.sweep.inputs import Inputs
from benchmarks.sweep.timing import Stopwatch, Times
from tools.stack import Stack, wait_for


def seconds_to_first_pose(photo: bytes) -> float:
    def is_answered() -> bool:
        with suppress(httpx.TransportError):
            return http.post(f"{stack.url}/v1/pose", content=photo).is_success
        return False

    with httpx.Client(trust_env=False) as http:
        stack, started = Stack(), time.perf_counter()
        stack.start()
        try:
            wait_for(is_answered, "a pose")
            return time.perf_counter() - started
        finally:
            stack.stop()


class MemoryWatch(threading.Thread):
    def __init__(self, stack: Stack) -> None:
        super().__init__(daemon=True)
        self._stack, self.peak = stack, 0

    def run(self) -> None:
        while True:
            with suppress(psutil.Error):
                self.peak = max(self.peak, self._stack.resident_bytes())
            time.sleep(0.5)


def cells(times: Times) -> str:
    return " | ".join(
        f"{1000 * seconds:,.{int(seconds < 0.01)}f}" if seconds else ""
        for seconds in (times.http, times.sdk, times.command)
    )


@click.command()
@click.argument("data", type=click.Path(True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice([group.__name__ for group in GROUPS]))
def main(data: Path, only: tuple[str, ...]) -> None:
    """Time every route on usual inputs and on ten times those, in milliseconds."""
    groups = [group for group in GROUPS if not only or group.__name__ in only]
    with Stack() as stack:
        stopwatch, memory = Stopwatch(stack.url), MemoryWatch(stack)
        memory.start()
        for times in (1, 10):
            for group in groups:
                with tempfile.TemporaryDirectory() as folder:
                    group(stopwatch, Inputs(data, Path(folder), times))
            now, peak = stack.resident_bytes() / 1e6, memory.peak / 1e6
            print(f"After inputs of {times}× the size: {now:.0f} MB, and at most {peak:.0f} MB")
    print("| Call | First | HTTP | SDK | Command | HTTP, 10× | SDK | Command |")
    print("|---|---|---|---|---|---|---|---|")
    for title, (usual, large) in stopwatch.rows.items():
        print(f"| {title} | {1000 * usual.first:,.0f} | {cells(usual)} | {cells(large)} |")
    if not only:
        photo = min(data.glob("coco/val2017/*.jpg")).read_bytes()
        start = statistics.median(seconds_to_first_pose(photo) for _ in range(3))
        helped = statistics.median(stopwatch.run("--help") for _ in range(5))
        print(f"The first pose comes {start:.1f} s after launch, and --help in {helped:.2f} s.")


if __name__ == "__main__":
    main()
