"""The manifest stage: every annotated video, from a local folder or else from YouTube."""

import logging
from collections import Counter
from pathlib import Path

from vidcap.download.folders import find_media
from vidcap.manifest import Video, save_manifest
from vidcap.segments import load_segments

log = logging.getLogger(__name__)


def write_manifest(annotations: Path, manifest: Path, cache: Path, folders: list[Path]) -> None:
    names = dict.fromkeys(segment.video for segment in load_segments(annotations))
    found = find_media(folders, names, cache)
    absent = Video("absent", "no file of this name is in a local folder")
    videos = {name: Video("ok", "", *found[name]) if name in found else absent for name in names}
    save_manifest(manifest, videos)
    states = Counter(video.state for video in videos.values())
    log.info("Of %d: %s", len(videos), ", ".join(f"{count} {state}" for state, count in states.items()))
