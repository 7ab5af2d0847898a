"""Making videos that beep, and hearing when they do."""

import io
from fractions import Fraction

import av
import numpy as np


def with_beeps(
    frames,
    beeps,
    container="matroska",
    codec="pcm_s16le",
    rate=48_000,
    layout="mono",
    *,
    pictures_from=0,
    sound_from=0,
    missing=(0, 0),
):
    """30 frames a second. All times are by the file's clock, and `missing` is a span unrecorded."""
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        pictures = output.add_stream("libx264", 30, {"bf": "0", "crf": "16"})
        pictures.width, pictures.height = frames[0].size
        sound = output.add_stream(codec, rate, layout=layout)
        for at, image in enumerate(frames):
            frame = av.VideoFrame.from_image(image)
            frame.pts, frame.time_base = round(30 * pictures_from) + at, Fraction(1, 30)
            output.mux(pictures.encode(frame))
        output.mux(pictures.encode(None))
        first, step = round(sound_from * rate), rate // 50
        for start in range(first, first + len(frames) * rate // 30, step):
            if missing[0] <= start / rate < missing[1]:
                continue
            times = np.arange(start, start + step) / rate
            is_on = sum((times >= beep) & (times < beep + 0.1) for beep in beeps)
            samples = np.tile(0.5 * is_on * np.sin(5000 * times), (sound.layout.nb_channels, 1))
            frame = av.AudioFrame.from_ndarray(samples.astype(np.float32), "fltp", layout)
            frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), start
            output.mux(sound.encode(frame))
        output.mux(sound.encode(None))
    return file.getvalue()


def beeps_in(path):
    """When each beep starts, in seconds."""
    with av.open(path) as container:
        loud = np.concatenate(
            [
                frame.time + np.flatnonzero(np.abs(frame.to_ndarray()[0]) > 0.2) / frame.sample_rate
                for frame in container.decode(audio=0)
            ]
        )
    return loud[np.diff(loud, prepend=-1) > 0.1].tolist()
