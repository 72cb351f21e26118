"""A file's sound, a few minutes at a time, on the clock of its playback."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from vidcap.errors import VidcapError

RATE = 16_000  # Samples a second, as Whisper takes them.
BLOCK_SECONDS = 600
GAP_SECONDS = 0.1  # A smaller jump in the time stamps is rounding.
MISSING_SECONDS = 2  # A file that ends this much before it says it does was cut short.


def sound_blocks(path: Path) -> Iterator[tuple[float, np.ndarray]]:
    """Mono float32 blocks with their start times, cut where it is quietest. A silent film has none."""
    held: list[np.ndarray] = []
    start, count = 0.0, 0
    try:
        for time, samples in _decoded(path):
            gap = time - (start + count / RATE)
            if gap > BLOCK_SECONDS:
                if count:
                    yield start, np.concatenate(held)
                start, held, count = time, [], 0
            elif gap > GAP_SECONDS:
                samples = np.pad(samples, (round(gap * RATE), 0))
            held.append(samples)
            count += len(samples)
            if count >= BLOCK_SECONDS * RATE:
                block = np.concatenate(held)
                cut = _quietest(block)
                yield start, block[:cut]
                start, held, count = start + cut / RATE, [block[cut:]], count - cut
    except (av.FFmpegError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise VidcapError(f"Cannot read the sound of {path}: {cause}. Check or replace the file.") from None
    if count:
        yield start, np.concatenate(held)


def _decoded(path: Path) -> Iterator[tuple[float, np.ndarray]]:
    with av.open(str(path.absolute()), metadata_errors="ignore") as container:
        if not container.streams.audio:
            return
        stream = container.streams.audio[0]
        origin = (container.start_time or 0) / av.time_base
        resampler = av.AudioResampler("flt", "mono", RATE)
        time = 0.0
        for frame in container.decode(stream):
            time = time if frame.time is None else frame.time - origin
            for part in resampler.resample(frame):
                yield time, part.to_ndarray()[0]
        promised = float((stream.duration or 0) * (stream.time_base or 0))
        if time < promised - MISSING_SECONDS:
            raise ValueError(f"it is cut short, at {time:.0f} of {promised:.0f} s")


def _quietest(block: np.ndarray) -> int:
    """The middle of the quietest quarter of a second in the block's last tenth."""
    step = RATE // 4
    tail = len(block) // 10 // step * step
    loudness = np.square(block[-tail:]).reshape(-1, step).sum(axis=1)
    return len(block) - tail + int(loudness.argmin()) * step + step // 2
