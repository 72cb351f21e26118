"""`vidcap cache`: the size of each stage's cached work, and clearing one."""

import argparse
import shutil
from pathlib import Path

from vidcap.errors import VidcapError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--folder", type=Path, default=Path("cache"), help="the `cache` setting (default: cache)"
    )
    parser.add_argument("--clear", metavar="STAGE", help="delete this stage's entries")


def run(arguments: argparse.Namespace) -> None:
    stages = _stages(arguments.folder)
    if arguments.clear is not None:
        if arguments.clear not in stages:
            held = ", ".join(stages) or "none"
            raise VidcapError(f"{arguments.folder} has no stage {arguments.clear!r}. Its stages: {held}.")
        shutil.rmtree(stages.pop(arguments.clear))
        print(f"Cleared {arguments.clear}.")
    for name, folder in stages.items():
        sizes = [path.stat().st_size for path in folder.rglob("*") if path.is_file()]
        print(f"{name:<16}{len(sizes):>9,} files{sum(sizes) / 1e6:>12,.1f} MB")
    if not stages:
        print(f"{arguments.folder} holds no cached work.")


def _stages(cache: Path) -> dict[str, Path]:
    """Only folders laid out by `cache.entry`, so that a mistyped --folder cannot lose other files."""
    return {
        folder.name: folder
        for folder in sorted(cache.glob("*/"))
        if any(folder.glob("[0-9a-f]" * 2 + "/" + "[0-9a-f]" * 32 + "*"))
    }
