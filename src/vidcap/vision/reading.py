"""The chosen frames of a video, a still image or a folder of frames."""

from pathlib import Path

import numpy as np
from PIL import Image

from vidcap.errors import VidcapError
from vidcap.vision.decord_video import read_with_decord
from vidcap.vision.pictures import Unreadable, frame_files, is_still, read_image
from vidcap.vision.sampling import Sampling, nearest
from vidcap.vision.video import Alive, Reading, read_video

DECODERS = {"pyav": read_video, "decord": read_with_decord}


def read(path: Path, sampling: Sampling, decoder: str, alive: Alive, threads: int = 1) -> Reading:
    """A folder of frames is timed at one a second if its rate is not known."""
    if path.is_dir():
        if sampling.fps and not sampling.folder_fps:
            raise Unreadable("a folder of frames has no times. Give its rate as `folder_fps`")
        files = frame_files(path)
        times = np.arange(len(files)) / (sampling.folder_fps or 1)
        chosen = sampling.choose(times)
        yield times[chosen]
        yield from (read_image(files[place]) for place in np.unique(chosen))
    elif is_still(path):
        yield np.zeros(1)
        yield read_image(path)
    else:
        yield from DECODERS[decoder](path, sampling.choose, alive, threads)


def frame_at(path: Path, seconds: float) -> np.ndarray:
    """The frame nearest to a time (height x width x RGB, uint8). Of a folder of frames, the middle one."""
    try:
        if path.is_dir() or is_still(path):
            reading = read(path, Sampling(frames=1), "pyav", lambda: None)
        else:
            reading = read_video(path, lambda times: nearest(times, np.array([seconds])), lambda: None)
        return np.array([each for each in reading if isinstance(each, Image.Image)][-1])
    except Unreadable as error:
        raise VidcapError(f"Cannot read {path}: {error}.") from None
