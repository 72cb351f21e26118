"""One vector for a whole clip or image."""

import numpy as np

from vidcap.errors import VidcapError
from vidcap.segments import Segment


def frames_of(segment: Segment) -> np.ndarray:
    if segment.frames is None or not len(segment.frames):
        raise VidcapError(f"{segment.id!r} has no frame features. Give this model `inputs: [frames]`.")
    return segment.frames


def mean_frame(segment: Segment) -> np.ndarray:
    """An image's vector is not copied: COCO's would take 2 GB."""
    frames = frames_of(segment)
    return frames[0] if len(frames) == 1 else frames.mean(axis=0, dtype=np.float32)
