from collections.abc import Sequence
from pathlib import Path

from vidcap.segments import Segment


def attach_frames(segments: Sequence[Segment], path: Path) -> list[Segment]:
    raise NotImplementedError


def frame_coverage(path: Path) -> tuple[dict[str, str], str]:
    raise NotImplementedError
