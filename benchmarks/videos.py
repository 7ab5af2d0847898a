"""Pose over a video, against a MediaPipe loop: `python -m benchmarks.videos FILE`.

Kinesia's time runs from the upload to the job's end. The peer's is its loop alone, once it has
loaded. Both may use every core. The very first job also starts the process that the rest reuse.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import av

from benchmarks.peers import MEDIAPIPE, peer_python
from kinesia_client import Kinesia
from tools.stack import Stack

PEER = Path(__file__).parent / "peers" / "mediapipe_video.py"


def repeated(video: Path, times: int, target: Path) -> Path:
    """The same packets, several times over."""
    with av.open(video) as source, av.open(target, "w") as output:
        stream = source.streams.video[0]
        copy = output.add_stream_from_template(stream)
        for lap in range(times):
            source.seek(0)
            for packet in source.demux(stream):
                if packet.pts is not None and packet.dts is not None:
                    shift = lap * (stream.duration or 0)
                    packet.pts, packet.dts, packet.stream = (
                        packet.pts + shift,
                        packet.dts + shift,
                        copy,
                    )
                    output.mux(packet)
    return target


def peer_rate(video: Path) -> float:
    command: list[str | Path] = [peer_python(MEDIAPIPE), "-I", PEER, video]
    frames, seconds = subprocess.check_output(command, stderr=subprocess.DEVNULL).split()
    return int(frames) / float(seconds)


def own_rate(client: Kinesia, video: Path, *, overlay: bool) -> float:
    started = time.perf_counter()
    frames = client.videos.create(video, overlay=overlay).wait(progress=False).summary.frames
    return frames / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path, help="an MP4 of one person")
    parser.add_argument("--repeat", type=int, nargs="+", default=[1, 6], help="lengths to try")
    arguments = parser.parse_args()
    with Stack() as stack, Kinesia(stack.url) as client, tempfile.TemporaryDirectory() as folder:
        for times in arguments.repeat:
            video = repeated(arguments.video, times, Path(folder, "video.mp4"))
            rates = []
            for overlay in (False, True):
                time.sleep(3)  # as between two uploads
                rates.append(own_rate(client, video, overlay=overlay))
            time.sleep(3)
            peer = peer_rate(video)
            print(
                f"×{times}: MediaPipe {peer:.0f} frames a second; Kinesia {rates[0]:.0f} "
                f"({rates[0] / peer:.2f}×), with an overlay {rates[1]:.0f} ({rates[1] / peer:.2f}×)"
            )


if __name__ == "__main__":
    main()
