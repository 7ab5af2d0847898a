"""A small closed-loop HTTP load. It shares the cores with the server, so it does little."""

import asyncio
import itertools
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit


@dataclass
class Run:
    seconds: float = 0.0
    latencies: list[float] = field(default_factory=list)
    failures: int = 0

    @property
    def rate(self) -> float:
        """Successful requests a second."""
        return len(self.latencies) / self.seconds

    @property
    def median_ms(self) -> float:
        return 1000 * statistics.median(self.latencies)


def run_load(
    url: str, bodies: Sequence[bytes], connections: int, seconds: float, limit: int = 10**6
) -> Run:
    """POST the bodies in turn until the time is up, or `limit` have been sent."""
    address = urlsplit(url)
    head = f"POST {address.path}?{address.query} HTTP/1.1\r\nHost: {address.netloc}\r\n"
    requests = [f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body for body in bodies]
    pending = itertools.islice(itertools.cycle(requests), limit)
    run = Run()
    start = time.perf_counter()

    async def connection() -> None:
        writer = None
        while (sent := time.perf_counter()) < start + seconds and (request := next(pending, None)):
            if writer is None:
                reader, writer = await asyncio.open_connection(address.hostname, address.port)
            writer.write(request)
            headers = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(int(headers.split(b"content-length:")[1].split()[0]))
            if headers.startswith(b"http/1.1 200"):
                run.latencies.append(time.perf_counter() - sent)
            else:
                run.failures += 1
            if b"connection: close" in headers:
                writer.close()
                writer = None
        if writer:
            writer.close()

    async def all_connections() -> None:
        await asyncio.gather(*(connection() for _ in range(connections)))

    asyncio.run(all_connections())
    run.seconds = time.perf_counter() - start
    return run


def interleave(
    urls: Mapping[str, str], measure: Callable[[str], Run], rounds: int = 5
) -> dict[str, list[Run]]:
    """Measure each service in turn, several times over, so that drift falls on all alike."""
    runs: dict[str, list[Run]] = {name: [] for name in urls}
    for _ in range(rounds):
        for name, url in urls.items():
            run = measure(url)
            if run.failures:
                raise RuntimeError(f"{name} failed {run.failures} requests.")
            runs[name].append(run)
    return runs
