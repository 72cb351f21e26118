"""Video captioning from speech and frames."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vidcap.captioning.video_captioner import VideoCaptioner

__version__ = "0.2.0"


def load(model: str | os.PathLike[str] | None = None) -> VideoCaptioner:
    """vidcap's own captioner, or the one in a folder that the workflow fitted."""
    from vidcap.captioning.video_captioner import VideoCaptioner

    return VideoCaptioner(model)
