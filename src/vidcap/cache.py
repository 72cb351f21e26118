"""Work that is finer than a rule's output, and that must outlive a failed job."""

from pathlib import Path
from typing import Any

from vidcap.files import digest


def entry(cache: Path, stage: str, *key: Any, suffix: str = "") -> Path:
    """Where a piece of work is kept, by its input's identity, its settings and the stage's version."""
    name = digest(*key)[:32]
    return cache / stage / name[:2] / f"{name}{suffix}"


def shard_of(video: str, shards: int) -> int:
    return int(digest(video), 16) % shards
