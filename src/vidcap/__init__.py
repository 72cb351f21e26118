"""Video captioning from speech and frames."""

import os
from typing import TYPE_CHECKING

from vidcap._version import __version__
from vidcap.support import telemetry

if TYPE_CHECKING:
    from vidcap.captioning.video_captioner import VideoCaptioner

__all__ = ["__version__", "load"]

telemetry.opt_out()


def load(model: str | os.PathLike[str] | None = None) -> VideoCaptioner:
    """The step writer; the model called "picture" or "youcook2"; or a folder that the workflow fitted."""
    from vidcap.captioning.video_captioner import VideoCaptioner

    return VideoCaptioner(model)
