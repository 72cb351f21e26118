"""Letting a run follow one that was killed, with no `--unlock` to type."""

import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path

LOCKS = Path(".snakemake", "locks")
PRESENCE = Path(".snakemake", "vidcap", "running")


def clear_after_killed_runs(results: Path) -> None:
    """If no run or job shows its presence, Snakemake's own locks are stale."""
    presence = _open_presence()
    # Either another run is alive, or this file system cannot say. Snakemake's locks then stand.
    with suppress(OSError):
        fcntl.flock(presence, fcntl.LOCK_EX | fcntl.LOCK_NB)
        stale = list(LOCKS.glob("*.lock"))
        for path in [*stale, *results.rglob(".partial-*")] if stale else ():
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    show_presence(presence)


def show_presence(presence: int | None = None) -> None:
    """By a shared lock, which lasts for as long as this process lives."""
    with suppress(OSError):
        fcntl.flock(presence or _open_presence(), fcntl.LOCK_SH)


def _open_presence() -> int:
    PRESENCE.parent.mkdir(parents=True, exist_ok=True)
    return os.open(PRESENCE, os.O_RDWR | os.O_CREAT, 0o666)
